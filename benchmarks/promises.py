"""How well promises are told from staff's other replies, with the embedding model and without.

python -m benchmarks.promises FILE    a TOML file with two lists of replies, `promises` and `others`
"""

import argparse
import os
import tomllib
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.conf import settings  # noqa: E402
from django.utils import timezone  # noqa: E402

from language import embeddings  # noqa: E402
from memory import promises  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    replies = tomllib.loads(parser.parse_args().file.read_text("utf-8"))
    if not embeddings.prepare():
        parser.error("there is no embedding model")
    for model in (settings.EMBEDDING_MODEL, "none"):
        settings.EMBEDDING_MODEL = model
        print(f"embedding model: {model}")
        for kind in ("promises", "others"):
            found = sum(promises.undertaking(text, timezone.now()) is not None for text in replies[kind])
            print(f"  {kind} read as a promise: {found} of {len(replies[kind])}")


if __name__ == "__main__":
    main()
