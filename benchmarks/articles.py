"""How often the demo's help pages answer a question rightly, wrongly or not at all: python -m benchmarks.articles"""

import os
import sys
import tomllib
from collections import Counter
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402

from language import embeddings, lexical  # noqa: E402
from shop.articles import demo, tasks  # noqa: E402
from shop.articles.search import search  # noqa: E402

QUESTIONS = tomllib.loads(Path(__file__).with_name("article_questions.toml").read_text("utf-8"))


def outcome(question: str, expected: str | None) -> str:
    hits = search(question, language=lexical.language_of(question) or "en")
    if not hits:
        return "nothing"
    return "right" if expected and expected in hits[0].title else "wrong"


def report(mode: str) -> None:
    covered = Counter(outcome(question, title) for question, title in QUESTIONS["answered"].items())
    uncovered = Counter(outcome(question, None) for question in QUESTIONS["unanswered"])
    print(f"{mode}\n  covered by an article: {dict(covered)}\n  covered by none: {dict(uncovered)}")


if __name__ == "__main__":
    if not embeddings.prepare():
        sys.exit("There is no embedding model.")
    call_command("migrate", verbosity=0)
    demo.load()
    report("words alone")
    tasks.embed_passages.run("")
    report("words and meaning")
