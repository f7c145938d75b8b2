"""A sum of money in a few words, such as "$100 max" or 三百以内."""

import re
from decimal import Decimal

from language.data import fold

DIGITS = dict(zip("零一二两三四五六七八九", (0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10_000, "k": 1000}
AMOUNT = re.compile(
    r"(\d[\d,]*(?:\.\d+)?) ?([k千万](?![a-z]))?|([一二两三四五六七八九十][零一二两三四五六七八九十百千万]+)"
)


def amount_in(text: str) -> Decimal | None:
    """The largest, so that a range gives its upper end."""
    amounts = [
        Decimal(digits.replace(",", "")) * UNITS.get(unit, 1) if digits else Decimal(chinese_number(written))
        for digits, unit, written in AMOUNT.findall(fold(text))
    ]
    return max(amounts, default=None)


def chinese_numbers(text: str) -> list[int]:
    return [chinese_number(written) for *_, written in AMOUNT.findall(fold(text)) if written]


def chinese_number(written: str) -> int:
    """A last digit with no unit counts one step down: 一千五 is 1,500."""
    total, digit, unit = 0, 0, 10
    for character in written:
        if character in DIGITS:
            digit, unit = DIGITS[character], 10 if character == "零" else unit
        else:
            unit = UNITS[character]
            total, digit = (total + digit) * unit if character == "万" else total + (digit or 1) * unit, 0
    return total + digit * unit // 10
