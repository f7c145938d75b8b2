"""Read help pages, whatever they were written in, as articles: one for each heading, question or row."""

from collections.abc import Callable
from pathlib import PurePath

from django.utils.translation import gettext as _

from language.decoding import DecodingError, decode
from shop.articles.formats import markup, plain, records
from shop.articles.formats.drafts import Draft, Unreadable
from shop.articles.models import BODY_LENGTH, TITLE_LENGTH

__all__ = ["MAX_BYTES", "READERS", "Draft", "Unreadable", "read"]

MAX_BYTES = 5 * 2**20
MAX_ARTICLES = 5000

# Each takes the text, and a title for whatever comes before the first heading.
READERS: dict[str, Callable[[str, str], list[Draft]]] = {
    ".md": markup.read_markdown,
    ".markdown": markup.read_markdown,
    ".html": markup.read_html,
    ".htm": markup.read_html,
    ".txt": plain.read,
    ".csv": records.read_csv,
    ".tsv": records.read_csv,
    ".json": records.read_json,
    ".jsonl": records.read_json,
}


def read(name: str, data: bytes, encoding: str = "") -> list[Draft]:
    try:
        return _checked(_parse(PurePath(name), data, encoding))
    except (Unreadable, DecodingError) as error:
        raise Unreadable(f"{name}: {error}") from None


def _parse(path: PurePath, data: bytes, encoding: str) -> list[Draft]:
    if (reader := READERS.get(path.suffix.lower())) is None:
        raise Unreadable(_("Save it as one of these kinds of file: %s.") % ", ".join(READERS))
    if len(data) > MAX_BYTES:
        raise Unreadable(_("It is over the limit of %d MB. Split it into smaller files.") % (MAX_BYTES // 2**20))
    try:
        return reader(decode(data, encoding).replace("\r\n", "\n").replace("\r", "\n"), path.stem)
    except RecursionError:
        raise Unreadable(_("It is nested too deeply to be a help page.")) from None


def _checked(drafts: list[Draft]) -> list[Draft]:
    if not drafts:
        raise Unreadable(_("It holds no article. Each needs a heading or question, and some text."))
    if len(drafts) > MAX_ARTICLES:
        raise Unreadable(_("It holds more than %d articles. Split it into smaller files.") % MAX_ARTICLES)
    for draft in drafts:
        if len(draft.title) > TITLE_LENGTH or len(draft.body) > BODY_LENGTH:
            limits = {"start": draft.title[:40], "title": TITLE_LENGTH, "body": BODY_LENGTH}
            raise Unreadable(
                _("“%(start)s” is too long: a title may have %(title)d characters, and an answer %(body)d.") % limits
            )
    return drafts
