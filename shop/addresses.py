"""A new address arrives as one line, which may also hold a recipient and a phone number."""

import re

from language import pii

SEPARATORS = " ,，;；、"
LABEL = re.compile(r"(?i)(?:\b(?:tel|phone|mobile)|联系电话|电话|手机号?)[.:：]? ?$")


def without_phone(line: str) -> tuple[str, str]:
    """The line without its phone number, and that number."""
    span = next((span for span in pii.find(line) if span.kind == pii.Kind.PHONE), None)
    if span is None:
        return line, ""
    around = (LABEL.sub("", line[: span.start]).strip(SEPARATORS), line[span.end :].strip(SEPARATORS))
    return ", ".join(filter(None, around)), line[span.start : span.end]


def is_only_a_place(line: str) -> bool:
    """False if any words stand outside the street address. "Rose Cottage" and "Rose Carter" cannot be told apart."""
    rest = line
    for span in reversed(pii.find(line)):
        if span.kind == pii.Kind.ADDRESS:
            rest = rest[: span.start] + rest[span.end :]
    return not any(character.isalpha() for character in rest)
