"""Text and ids as spreadsheets and exporters leave them."""

import html
import re
import unicodedata
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from django.utils.translation import gettext as _

from shop.importing.problems import BadValue, quoted

# XLSX and JSON know a number or a date from text, and those need no interpreting.
Cell = str | Decimal | datetime

EXCEL_DIGITS = 15
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff]")
KEPT_AS_TEXT = re.compile(r"""="(.*)"|['`]([-+=@#\d].*)""")
NOTHING = frozenset(["null", "none", "nil", "nan", "nat", "n/a", "#n/a", "-", "--", "—", "–", "\\n", "无"])
SPREADSHEET_ERRORS = frozenset(["#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"])
ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+|\d[.,]\d+[Ee]\d+")
INLINE_MARKUP = re.compile(r"(?i)</?(?:a|b|em|i|span|strong|u)\b[^<>]*>")
MARKUP = re.compile(r"(?i)<(?:script|style)\b[^<]*|<[/!a-z][^<>]*>|\\n")
GROUPED = re.compile(r"\d{1,3}(?:[,.' ]\d{3})+(?:[.,]0+)?")


def clean(text: str) -> str:
    """Without padding, invisible marks or the wrappers that keep Excel from reading text as a number."""
    text = " ".join(INVISIBLE.sub("", text).split())
    if wrapped := KEPT_AS_TEXT.fullmatch(text):
        text = (wrapped[1] or wrapped[2] or "").strip()
    return "" if text.casefold() in NOTHING else unicodedata.normalize("NFC", text)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A header or status word, with case, width, spaces and punctuation ignored."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).replace("#", "number")).casefold()


def read_text(cell: Cell, longest: int) -> str:
    text = str(cell)
    if text in SPREADSHEET_ERRORS or (len(text) > 2 and not text.strip("#")):
        raise BadValue(_("%s is a spreadsheet's error, not a value. Correct the cell.") % quoted(text))
    if len(text) > longest:
        raise BadValue(_("This is longer than %s characters. Shorten it, or check the column mapping.") % longest)
    return text


def without_markup(text: str) -> str:
    """A product's description, which shops keep as HTML. WooCommerce's CSV writes a line break as \\n."""
    return " ".join(html.unescape(MARKUP.sub(" ", INLINE_MARKUP.sub("", text))).split())


def read_id(cell: Cell, longest: int) -> str:
    text = unicodedata.normalize("NFKC", read_text(cell, longest)) if isinstance(cell, str) else str(cell)
    if ROUNDED.fullmatch(text) or isinstance(cell, datetime):
        raise damaged_id(cell)
    return read_text(re.sub(r"^(\d+)\.00?$", r"\1", text), longest)


def looks_rounded(number: str) -> bool:
    """Excel keeps 15 digits of a number and writes zeros for the rest."""
    return number.isdecimal() and len(number) >= EXCEL_DIGITS + 3 and not number[EXCEL_DIGITS:].strip("0")


def damaged_id(cell: Cell) -> BadValue:
    return BadValue(
        _("%s is an id that a spreadsheet has reformatted. Export the file again, and do not save it in Excel.")
        % quoted(cell)
    )
