"""CSV and JSON: an article for each row or object that has a question and an answer."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from django.utils.translation import gettext as _

from language.lexical import normalise
from shop.articles.formats.drafts import Draft, Unreadable
from shop.articles.formats.markup import as_text

# In order of preference, where a file has several.
TITLES = ["question", "questions", "q", "问题", "标准问题", "问", "title", "标题", "subject", "heading", "name"]
BODIES = ["answer", "answers", "a", "答案", "回答", "答", "acceptedanswer", "body", "bodyhtml", "content", "内容"]
BODIES += ["正文", "回复", "response", "text"]
HEADER_WITHIN = 20
_NOT_SPACE = re.compile(r"\S")


def read_csv(text: str, name: str) -> list[Draft]:
    for delimiter in ",;\t|":
        top = csv.reader(text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN], delimiter=delimiter, skipinitialspace=True)
        try:
            if any(map(_fields, top)):
                return list(_rows(text, delimiter))
        except csv.Error:
            continue
    raise Unreadable(_("Add a header row that names the columns “question” and “answer”, or “title” and “body”."))


def read_json(text: str, name: str) -> list[Draft]:
    drafts: list[Draft] = []
    decoder, position = json.JSONDecoder(strict=False), 0
    while start := _NOT_SPACE.search(text, position):  # One document, or one on each line.
        try:
            document, position = decoder.raw_decode(text, start.start())
        except ValueError as error:
            raise Unreadable(_("It is not valid JSON: %s.") % error) from None
        drafts += _objects(document, "$")
    return drafts


def _rows(text: str, delimiter: str) -> Iterator[Draft]:
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header = next((row for row in rows if _fields(row)), [])
        title, body = _fields(header) or ("", "")
        for row in rows:
            place = _("Line %d") % rows.line_num
            if any(cell.strip() for cell in row[len(header) :]):
                raise Unreadable(_("%s has more cells than the header. Put quotes round its answer.") % place)
            if any(cell.strip() for cell in row) and row != header:
                cells = dict(zip(header, row, strict=False))
                yield _draft(cells.get(title), cells.get(body), place)
    except csv.Error:
        raise Unreadable(_("A quote is unclosed or misplaced, on or before line %d.") % rows.line_num) from None


def _objects(value: Any, place: str) -> Iterator[Draft]:
    if isinstance(value, list):
        yield from _list(value, place)
    elif isinstance(value, dict):
        nested = [draft for key, inner in value.items() for draft in _objects(inner, f"{place}.{key}")]
        title, body = _field(value, TITLES), _field(value, BODIES)
        if title and body and _string(value[title]).strip() and _string(value[body]).strip():
            yield _draft(value[title], value[body], place)
        elif not nested and ((title and body) or _field(value, ["question", "answer", "问题", "答案"])):
            raise _incomplete(place)
        yield from nested


def _list(items: list[Any], place: str) -> Iterator[Draft]:
    """Among articles, an object that gives none has lost a field, unless it is an empty group of them."""
    of_articles = any(isinstance(item, dict) and _fields(item) for item in items)
    for number, item in enumerate(items):
        drafts = list(_objects(item, f"{place}[{number}]"))
        if of_articles and not drafts and item and isinstance(item, dict) and [] not in item.values():
            raise _incomplete(f"{place}[{number}]")
        yield from drafts


def _fields(names: Collection[str]) -> tuple[str, str] | None:
    """Which of these names stand for the title and the body."""
    title, body = _field(names, TITLES), _field(names, BODIES)
    return (title, body) if title and body else None


def _field(names: Collection[str], known: list[str]) -> str | None:
    spelt = {re.sub(r"[\W_]", "", normalise(name)): name for name in names}
    return next((spelt[name] for name in known if name in spelt), None)


def _draft(title: Any, body: Any, place: str) -> Draft:
    draft = Draft.tidied(as_text(_string(title)), as_text(_string(body)))
    if not draft.title or not draft.body:
        raise _incomplete(place)
    return draft


def _incomplete(place: str) -> Unreadable:
    return Unreadable(_("%s needs both a question and an answer. Complete it or remove it.") % place)


def _string(value: Any) -> str:
    if isinstance(value, dict):  # As schema.org and WordPress wrap their text.
        return _string(value.get("text") or value.get("rendered"))
    if isinstance(value, list):
        return "\n".join(map(_string, value))
    return "" if value is None else str(value)
