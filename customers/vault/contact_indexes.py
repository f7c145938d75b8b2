"""Keyed hashes of an e-mail address or phone number, the same however it was typed, in an order or in a chat."""

import re

from customers.vault.crypto import canonical, keyed_hash
from language.pii.folding import fold

# The last nine digits are the same with and without any country's code. That is too loose for a reference, which must
# never take one number for another, but a guest has to know the order number as well.
PHONE_DIGITS = 9
SHORTEST_PHONE = 7
ENDING_DIGITS = 4


def email_index(text: str) -> str:
    email = canonical("EMAIL", text)
    return keyed_hash("order-email", email) if "@" in email else ""


def phone_index(text: str) -> str:
    digits = canonical("PHONE", text)
    if len(digits) < SHORTEST_PHONE or "@" in text or "*" in text:
        return ""
    return keyed_hash("order-phone", digits[-PHONE_DIGITS:])


def phone_ending_index(text: str) -> str:
    """Of the last four digits, which a number that is shown as 138****5678 has too."""
    ending = re.sub(r"[^0-9]", "", fold(text))[-ENDING_DIGITS:]
    return keyed_hash("phone-ending", ending) if len(ending) == ENDING_DIGITS and not text.endswith("*") else ""


def of(kind: str, value: str) -> dict[str, str]:
    """The columns by which a vault entry is searched for."""
    if kind == "PHONE":
        return {"contact_index": phone_index(value), "ending_index": phone_ending_index(value)}
    return {"contact_index": email_index(value) if kind == "EMAIL" else "", "ending_index": ""}
