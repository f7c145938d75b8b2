"""Model-written help pages of the demo shop, in Chinese and English. They describe the default shop rules."""

from pathlib import Path

from shop.articles import importing
from shop.articles.models import Article

PAGES = Path(__file__).parent / "demo_pages"


def load() -> None:
    """Only into an empty library, so that a restart undoes nobody's edits."""
    if not Article.objects.exists():
        importing.store({f"demo/{name}": drafts for name, drafts in importing.read_path(PAGES).items()})
