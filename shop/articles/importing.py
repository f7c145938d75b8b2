"""Bring help pages into the library. The command, the admin's upload and the demo all come through here."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from customers import audit
from shop.articles import formats
from shop.articles.formats import Draft, Unreadable
from shop.articles.models import SOURCE_LENGTH, Article

Pages = Mapping[str, list[Draft]]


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


def read_path(path: Path) -> Pages:
    """The articles of a file, or of every file of a known kind in a folder, by file name."""
    if not path.is_dir():
        return {path.name: _read_file(path, path.name)}
    files = [file for file in files_in(path) if file.suffix.lower() in formats.READERS]
    if not files:
        raise Unreadable(
            _("%(folder)s holds no %(kinds)s file.") % {"folder": path, "kinds": ", ".join(formats.READERS)}
        )
    names = [file.relative_to(path).as_posix() for file in files]
    return {name: _read_file(path / name, name) for name in names}


@transaction.atomic
def store(pages: Pages, *, prune: bool = False, actor: audit.Actor = None) -> Tally:
    """An article is known by its file's name and its title, so importing again updates it in place."""
    tally = Tally()
    for source, drafts in pages.items():
        missing = _store_page(source[-SOURCE_LENGTH:], drafts, tally)
        if prune:
            tally.deleted += len(missing)
            for article in missing:
                article.delete()
        else:
            tally.missing += len(missing)
    audit.record("articles.imported", actor=actor, **asdict(tally))
    return tally


def _read_file(path: Path, name: str) -> list[Draft]:
    try:
        with path.open("rb") as file:
            return formats.read(name, file.read(formats.MAX_BYTES + 1))
    except OSError as error:
        raise Unreadable(f"{path}: {error.strerror}.") from None


def _store_page(source: str, drafts: list[Draft], tally: Tally) -> list[Article]:
    """Returns the articles of an earlier import that these drafts no longer hold."""
    earlier: dict[str, list[Article]] = defaultdict(list)
    for article in Article.objects.filter(source=source).order_by("pk"):
        earlier[article.title].append(article)
    for draft in dict.fromkeys(drafts):
        known = earlier[draft.title].pop(0) if earlier[draft.title] else None
        if known and known.body != draft.body:
            known.body = draft.body
            known.save()
            tally.updated += 1
        elif known or Article.objects.filter(title=draft.title, body=draft.body).exists():
            tally.unchanged += 1
        else:
            Article.objects.create(source=source, title=draft.title, body=draft.body)
            tally.added += 1
    return [article for articles in earlier.values() for article in articles]
