"""Reads a request's JSON, refusing what a database could not store."""

import re
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.parsers import JSONParser

MAX_DEPTH = 20
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class StorableJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            data = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise _too_deep() from None
        _check(data, "body", 0)
        return data


def _check(value: Any, field: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise _too_deep()
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise ValidationError({field: ["Holds a NUL character or half of a surrogate pair."]})
    if isinstance(value, dict):
        for key, inner in value.items():
            _check(key, field, depth)
            _check(inner, key, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            _check(inner, field, depth + 1)


def _too_deep() -> ParseError:
    return ParseError(f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels.")
