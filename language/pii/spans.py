"""The kinds of personal data, and the marks that stand for them in masked text."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    PHONE = "PHONE"
    EMAIL = "EMAIL"
    ADDRESS = "ADDRESS"
    ID = "ID"
    BANK = "BANK"
    CARD = "CARD"
    PASSWORD = "PASSWORD"
    CODE = "CODE"


# A shop has no use for a customer's secrets, so they are never stored, not even encrypted.
DROPPED = frozenset({Kind.CARD, Kind.PASSWORD, Kind.CODE})

# `[PHONE:kdfm]` for a value in the vault, `[CARD]` for one that was dropped.
REFERENCE = re.compile(rf"\[(?P<kind>{'|'.join(Kind)})(?::(?P<code>[a-z0-9]{{4,16}}))?\]")


@dataclass(frozen=True)
class Span:
    kind: Kind
    start: int
    end: int
