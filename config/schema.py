from typing import Any

ERRORS = {
    "400": "Bad input. The answer names the field and the limit.",
    "401": "The token is missing, unknown, expired or revoked.",
    "403": "The token has the wrong role.",
    "404": "There is no such object, or it is another customer's.",
    "408": "The request's body stalled.",
    "409": "The session has ended, or the customer was erased or is under a legal hold.",
    "413": "The request is too large.",
    "429": "Too many requests from this customer.",
    "503": "The database is unavailable or full. Send the same request again.",
}


def add_shared_errors(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """All routes fail in the same ways, so the schema says it once."""
    result["components"]["responses"] = {code: {"description": text} for code, text in ERRORS.items()}
    for operation in (operation for path in result["paths"].values() for operation in path.values()):
        for code in ERRORS:
            operation["responses"].setdefault(code, {"$ref": f"#/components/responses/{code}"})
    return result
