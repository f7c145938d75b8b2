"""Bring help pages into the library. The command, the admin's upload and the demo all come through here."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from customers import audit
from jobs import queue
from shop.articles import formats, indexing
from shop.articles.formats import Draft, Unreadable
from shop.articles.models import SOURCE_LENGTH, Article

Pages = Mapping[str, list[Draft]]
BATCH = 50


@dataclass
class Tally:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    missing: int = 0
    deleted: int = 0

    def __str__(self) -> str:
        summary = _("Articles: %(added)d added, %(updated)d updated, %(unchanged)d unchanged, %(deleted)d deleted.")
        missing = _("Kept %(missing)d that an earlier import of the same file name had and this one lacks.")
        return (f"{summary} {missing}" if self.missing else summary) % asdict(self)


def files_in(folder: Path) -> list[Path]:
    """All the way down, but for hidden files and the lock files of Office."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )


def read_path(path: Path, encoding: str = "") -> Pages:
    """The articles of a file, or of every file of a known kind in a folder, by file name."""
    if not path.is_dir():
        return {path.name: _read_file(path, path.name, encoding)}
    files = [file for file in files_in(path) if file.suffix.lower() in formats.READERS]
    if not files:
        raise Unreadable(
            _("%(folder)s holds no %(kinds)s file.") % {"folder": path, "kinds": ", ".join(formats.READERS)}
        )
    names = [file.relative_to(path).as_posix() for file in files]
    return {name: _read_file(path / name, name, encoding) for name in names}


def store(pages: Pages, *, prune: bool = False, actor: audit.Actor = None) -> Tally:
    """An article is known by its file's name and its title, so importing again updates it in place.

    Each few articles have their own transaction, so that chats go on meanwhile. If it is cut off, run it again.
    """
    tally = Tally()
    with queue.in_bulk():
        for source, drafts in pages.items():
            missing = _store_page(source[-SOURCE_LENGTH:], drafts, tally)
            if prune:
                tally.deleted += len(missing)
                for at in range(0, len(missing), BATCH):
                    Article.objects.filter(pk__in=[article.pk for article in missing[at : at + BATCH]]).delete()
            else:
                tally.missing += len(missing)
    audit.record("articles.imported", actor=actor, **asdict(tally))
    return tally


def _read_file(path: Path, name: str, encoding: str) -> list[Draft]:
    try:
        with path.open("rb") as file:
            return formats.read(name, file.read(formats.MAX_BYTES + 1), encoding)
    except OSError as error:
        raise Unreadable(f"{path}: {error.strerror}.") from None


def _store_page(source: str, drafts: list[Draft], tally: Tally) -> list[Article]:
    """Returns the articles of an earlier import that these drafts no longer hold."""
    earlier: dict[str, list[Article]] = defaultdict(list)
    for article in Article.objects.filter(source=source).order_by("pk"):
        earlier[article.title].append(article)
    distinct = list(dict.fromkeys(drafts))
    for at in range(0, len(distinct), BATCH):
        new = []
        with transaction.atomic():
            for draft in distinct[at : at + BATCH]:
                known = earlier[draft.title].pop(0) if earlier[draft.title] else None
                if known is None:
                    new.append(draft)
                elif known.body == draft.body:
                    tally.unchanged += 1
                else:
                    known.body = draft.body
                    known.save()
                    tally.updated += 1
            if new:
                _add(source, new, tally)
    return [article for articles in earlier.values() for article in articles]


def _add(source: str, drafts: list[Draft], tally: Tally) -> None:
    """But for those that another file already gave."""
    alike = Article.objects.filter(title__in=[each.title for each in drafts], body__in=[each.body for each in drafts])
    held = set(alike.values_list("title", "body"))
    articles = [
        Article(source=source, title=each.title, body=each.body)
        for each in drafts
        if (each.title, each.body) not in held
    ]
    for article in articles:
        indexing.complete(article)
    indexing.add_passages(Article.objects.bulk_create(articles))
    tally.added += len(articles)
    tally.unchanged += len(drafts) - len(articles)
