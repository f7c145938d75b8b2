"""How often two shops' help pages answer a question rightly, wrongly or not at all: python -m benchmarks.articles

With --misses it lists the tuning questions that go wrong. Those held out are only ever counted.
"""

import os
import sys
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.core.management import call_command  # noqa: E402
from django.utils import timezone  # noqa: E402

from chat.readers.builtin.questions import about_the_shop  # noqa: E402
from chat.view import View  # noqa: E402
from customers.models import Customer  # noqa: E402
from language import embeddings  # noqa: E402
from sessions_app.models import Session  # noqa: E402
from sessions_app.state import State  # noqa: E402
from shop.articles import demo, importing, tasks  # noqa: E402
from shop.articles.models import Article  # noqa: E402

QUESTIONS = tomllib.loads(Path(__file__).with_name("article_questions.toml").read_text("utf-8"))
SHOPS = {"demo": demo.PAGES, "furniture": Path(__file__).with_name("article_pages")}


def quoted(questions: list[str]) -> str:
    """The title of the article that answers the last of these, asked one after another."""
    state = State()
    for question in questions:
        answer = about_the_shop(question, View(Customer(), Session(), state, timezone.now()))
        state = State(intent="policy", topic=answer.question)
    return answer.article.title if answer.article else ""


def score(shop: str, mode: str, tallies: dict[tuple[str, str, str], Counter[str]]) -> None:
    for half, shops in QUESTIONS.items():
        for asked, expected in shops[shop].items():
            title = quoted(asked.split(" > "))
            kind = "covered by none" if not expected else "follow-ups" if " > " in asked else "covered"
            outcome = "nothing" if not title else "right" if expected and expected in title else "wrong"
            tallies[mode, half, kind][outcome] += 1
            if "--misses" in sys.argv and half == "tuning" and outcome != ("right" if expected else "nothing"):
                print(f"{mode}: {asked} -> {title or 'nothing'}")


if __name__ == "__main__":
    if not embeddings.prepare():
        sys.exit("There is no embedding model.")
    call_command("migrate", verbosity=0)
    tallies: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for shop, pages in SHOPS.items():
        Article.objects.all().delete()
        importing.store(importing.read_path(pages))
        score(shop, "words alone", tallies)
        tasks.embed_passages.run("")
        score(shop, "words and meaning", tallies)
    for row, tally in sorted(tallies.items()):
        print(*(f"{each:18}" for each in row), *(f"{name} {tally[name]:3} " for name in ("right", "wrong", "nothing")))
