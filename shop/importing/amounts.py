"""Amounts with any grouping, decimal mark and currency sign."""

import re
import unicodedata
from decimal import Decimal

from django.utils.translation import gettext as _

from shop.importing.cells import Cell
from shop.importing.problems import BadValue, quoted

CENT = Decimal("0.01")
LARGEST = 10**12
# $ and ¥ are missing because each stands for several currencies.
SIGNS = {"€": "EUR", "£": "GBP", "元": "CNY", "RMB": "CNY", "人民币": "CNY", "美元": "USD", "US$": "USD", "円": "JPY"}
SIGNS |= {"HK$": "HKD", "NT$": "TWD", "A$": "AUD", "C$": "CAD", "R$": "BRL", "₹": "INR", "₩": "KRW", "ZŁ": "PLN"}
SIGN = r"(?:[A-Z]{3}|[A-Z]{0,2}[$€£¥₹₩₽₺₫฿]|[美日港欧]?元|人民币|円|ZŁ|KR\.?|FR\.?)"
AMOUNT = re.compile(rf"(?:({SIGN}) ?)?\+?([\d.,' ]*\d(?:[.,]-?)?) ?({SIGN})?")
EXPONENT = re.compile(r"\d(?:\.(\d+))?[Ee]([+-]?\d\d?)")
NUMBER = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*)-?)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d*)-?)?"),
}


def decimal_marks(cell: Cell) -> set[str]:
    """The decimal marks under which this cell is a number. Across a file, they usually leave only one."""
    return set(_readings(cell)) if isinstance(cell, str) else set()


def read_signed(cell: Cell, marks: set[str]) -> Decimal:
    if isinstance(cell, Decimal):
        return read_amount(abs(cell), marks).copy_sign(cell)
    text = str(cell)
    return -read_amount(text[1:], marks) if text.startswith(("-", "−")) else read_amount(cell, marks)


def read_amount(cell: Cell, marks: set[str]) -> Decimal:
    value = _read_number(cell, marks)
    if not 0 <= value < LARGEST - 1:
        raise BadValue(_("%s is negative or too large. Correct the cell.") % quoted(cell))
    return value


def read_total(cell: Cell, marks: set[str]) -> Decimal:
    value = read_amount(cell, marks)
    # Anything smaller is the noise of floating point, such as 29.349999999999998.
    if abs(value - value.quantize(CENT)) > Decimal("1e-6"):
        raise BadValue(_("%s has more than two decimals. Round it, or check the decimal mark.") % quoted(cell))
    return value.quantize(CENT)


def read_quantity(cell: Cell, marks: set[str]) -> int:
    value = read_amount(cell, marks)
    if value != int(value) or value > 1_000_000:
        raise BadValue(_("%s is not a whole number of items. Correct the cell.") % quoted(cell))
    return int(value)


def currency_of(cell: Cell) -> str:
    """The currency that a sign or code names, alone or beside an amount, or "" if it names none or several."""
    text = _fold(str(cell))
    sign = (found[1] or found[3] or "") if (found := AMOUNT.fullmatch(text)) else text
    return SIGNS.get(sign) or (sign if re.fullmatch("[A-Z]{3}", sign) else "")


def _read_number(cell: Cell, marks: set[str]) -> Decimal:
    if isinstance(cell, Decimal) and cell.is_finite():
        return cell
    if found := EXPONENT.fullmatch(str(cell)):
        if len(found[1] or "") < int(found[2]) + 2:
            raise BadValue(_("%s may have lost its last digits. Write the whole number.") % quoted(cell))
        return Decimal(found[0])
    readings = _readings(str(cell))
    if not readings:
        raise BadValue(_("%s is not an amount. Write it like 1299.00, with no minus sign.") % quoted(cell))
    values = {value for mark, value in readings.items() if mark in marks} or set(readings.values())
    if len(values) > 1:
        raise BadValue(
            _("%s could have a decimal mark or a thousands separator. Say which mark the file uses (--decimal).")
            % quoted(cell)
        )
    return values.pop()


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper().replace("’", "'")


def _readings(text: str) -> dict[str, Decimal]:
    amount = AMOUNT.fullmatch(_fold(text)) if len(text) <= 40 else None
    matches = {mark: pattern.fullmatch(amount[2].strip()) for mark, pattern in NUMBER.items()} if amount else {}
    return {mark: Decimal(re.sub(r"\D", "", m[1]) + "." + (m[2] or "0")) for mark, m in matches.items() if m}
