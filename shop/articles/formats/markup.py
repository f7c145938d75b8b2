"""HTML and Markdown: an article for each heading, with its text laid out for a chat."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import BeautifulSoup, NavigableString, Tag
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from shop.articles.formats import plain
from shop.articles.formats.drafts import Draft, Unreadable, is_question, tidy, under

MAX_TAGS = 50_000
MAX_MARKDOWN = 250_000

_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"summary": 7, "dt": 7}
_PARAGRAPHS = {"p", "blockquote", "pre", "ul", "ol", "dl", "dd", "table", "section", "article", "details", "hr"}
_NOT_CONTENT = "head, title, script, style, template, noscript, svg, iframe, select, nav, aside, footer, body > header"
_FRONT_MATTER = re.compile(r"\A\s*---\n(?=\w+:)(.*?)\n---\n", re.DOTALL)
_TAG = re.compile(r"</(?:p|div|span|a|b|i|em|strong|li|td|h\d)>|<br ?/?>", re.IGNORECASE)


@dataclass(frozen=True)
class _Heading:
    level: int
    text: str


def read_markdown(text: str, name: str) -> list[Draft]:
    if len(text) > MAX_MARKDOWN:
        raise Unreadable(_("It has more than %d characters. Split it into smaller files.") % MAX_MARKDOWN)
    text = re.sub("[\xa0\u3000]", " ", text)  # After # or -, Markdown knows only the plain space.
    if front := _FRONT_MATTER.match(text):
        title = re.search(r"^title:(.+)", front[1], re.MULTILINE)
        text, name = text[front.end() :], title[1].strip(" \"'") if title else name
    text = re.sub(
        r"^(#{2,6}|#(?=[^\0-\x7f]))(?=[^#\s])", r"\1 ", text, flags=re.MULTILINE
    )  # ##Heading, typed closed up
    return read_html(MarkdownIt("commonmark", {"breaks": True}).enable("table").render(text), name)


def read_html(text: str, name: str) -> list[Draft]:
    page = _parse(text)
    name = tidy(page.title.get_text()) or name if page.title else name
    for element in page.select(_NOT_CONTENT):
        element.extract()
    trail: list[_Heading] = []
    sections: list[tuple[str, list[str]]] = [(name, [])]
    for piece in _pieces(page.main or page):
        if isinstance(piece, _Heading):
            trail = [above for above in trail if above.level < piece.level]
            sections.append((under(trail[-1].text if trail else "", piece.text), []))
            trail.append(piece)
        else:
            sections[-1][1].append(piece)
    if len(sections) == 1:
        return plain.read("".join(sections[0][1]), name)
    return [draft for title, pieces in sections for draft in _articles(title, tidy("".join(pieces)))]


def as_text(value: str) -> str:
    """A cell or a JSON string, which help desks export as HTML."""
    if not _TAG.search(value):
        return value
    fragment = _parse(value)
    for element in fragment.select(_NOT_CONTENT):
        element.extract()
    return _text(fragment)


def _parse(html: str) -> BeautifulSoup:
    if html.count("<") > MAX_TAGS:
        raise Unreadable(_("It has more than %d tags. Split it into smaller files.") % MAX_TAGS)
    # The comment keeps BeautifulSoup from warning that the text looks like XML or a file name.
    page = BeautifulSoup(f"<!---->{html}", "lxml")
    for steps in page.find_all("ol"):
        start = re.fullmatch(r"\d{1,4}", str(steps.get("start")))
        for number, step in enumerate(steps.find_all("li", recursive=False), int(start[0]) if start else 1):
            step["value"] = str(number)
    return page


def _articles(title: str, body: str) -> list[Draft]:
    if not body:
        return []
    return plain.pairs(title, body.split("\n")) or [Draft.tidied(title, plain.without_answer_label(body))]


def _pieces(parent: Tag) -> Iterator[str | _Heading]:
    for node in parent.children:
        if isinstance(node, Tag):
            yield from _element(node)
        elif type(node) is NavigableString:  # Its subclasses are comments and declarations.
            yield str(node) if parent.name in ("pre", "code") else re.sub(r"\s+", " ", node)


def _element(tag: Tag) -> Iterator[str | _Heading]:
    if level := _HEADINGS.get(tag.name) or (7 if _is_bold_question(tag) else None):
        if text := plain.without_label(" ".join(tag.get_text().split()).rstrip("¶ ")):
            yield _Heading(level, text)
    elif tag.name == "table" and not tag.find([*_HEADINGS, "table"]):
        yield f"\n\n{_table(tag)}\n\n"
    else:
        before, after = _surroundings(tag)
        yield before
        yield from _pieces(tag)
        yield after


def _surroundings(tag: Tag) -> tuple[str, str]:
    if tag.name == "li":
        return f"\n{tag['value']}. " if tag.has_attr("value") else "\n- ", ""
    if tag.name == "p" and tag.parent and tag.parent.name == "li":
        return "", " "
    if tag.name == "a" and (address := str(tag.get("href"))).startswith("http") and address not in tag.get_text():
        return "", f" ({address})"
    if tag.name in _PARAGRAPHS:
        return "\n\n", "\n\n"
    return {"br": ("\n", ""), "div": ("\n", "\n"), "tr": ("\n", ""), "td": (" ", "")}.get(tag.name, ("", ""))


def _is_bold_question(tag: Tag) -> bool:
    bold = tag.find(["strong", "b"], recursive=False) if tag.name == "p" else None
    text = tag.get_text().strip() if bold else ""
    return bold is not None and bold.get_text().strip() == text and is_question(text)


def _table(table: Tag) -> str:
    """A line for each row, with the columns' names repeated so that the line can be quoted alone."""
    rows = [row.find_all(["th", "td"]) for row in table.find_all("tr")]
    cells = [[" ".join(_text(cell).split()) for cell in row] for row in rows]
    names = cells.pop(0) if len(rows) > 1 and all(cell.name == "th" for cell in rows[0]) else []
    lines = []
    for row in cells:
        labels = names if len(names) == len(row) else [""] * len(row)
        lines.append("; ".join(f"{n}: {value}" if n else value for n, value in zip(labels, row, strict=True) if value))
    return "\n".join([_text(table.caption), *lines] if table.caption else lines)


def _text(tag: Tag) -> str:
    return "".join(f"\n\n{piece.text}\n" if isinstance(piece, _Heading) else piece for piece in _pieces(tag))
