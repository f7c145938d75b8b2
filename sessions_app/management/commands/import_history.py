import io
import json
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from rest_framework.exceptions import APIException
from tqdm import tqdm

from customers import identity
from customers.api import ID_CHARACTERS, Text
from customers.json_input import StorableJSONParser
from customers.vault.ledger import was_erased
from language import decoding
from sessions_app.history import PastChatsSerializer, import_history


class LineSerializer(PastChatsSerializer):
    customer_id = Text(max_length=ID_CHARACTERS)


class Command(BaseCommand):
    help = 'Imports old chats from a JSON Lines file. Each line is {"customer_id": ..., "sessions": [...]}.'

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="check the file and store nothing")
        parser.add_argument(
            "--encoding", default="", metavar="NAME", help="such as gb18030, if the one detected is wrong"
        )

    def handle(self, *, file: Path, dry_run: bool, encoding: str, **options: Any) -> None:
        with _opened(file, encoding) as text:
            self.stdout.write(f"Encoding: {text.encoding}")
            total = sum(1 for _ in _lines(text))  # a first pass, so that a bad line stops the import before it begins
        if dry_run:
            self.stdout.write(f"{total} lines can be imported.")
            return
        with _opened(file, encoding) as text:
            self.store(text, total)

    def store(self, text: io.TextIOWrapper, total: int) -> None:
        counts: Counter[str] = Counter()
        for line in tqdm(_lines(text), total=total, unit=" lines", disable=None):
            if was_erased(line["customer_id"]):
                counts["erased"] += 1
                continue
            imported = import_history(identity.enrol(line["customer_id"]), line["sessions"])
            counts.update(stored=imported.stored, known=imported.already_known)
        self.stdout.write(
            f"Stored {counts['stored']} messages; {counts['known']} were already there; "
            f"skipped {counts['erased']} lines about erased customers."
        )


@contextmanager
def _opened(file: Path, encoding: str) -> Iterator[io.TextIOWrapper]:
    try:
        with file.open("rb") as raw:
            yield decoding.open_text(raw, encoding)
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
    except decoding.DecodingError as error:
        raise CommandError(f"{file}: {error}") from None


def _lines(text: io.TextIOWrapper) -> Iterator[dict[str, Any]]:
    return (_validated(line, number) for number, line in enumerate(text, 1) if line.strip())


def _validated(text: str, number: int) -> dict[str, Any]:
    try:
        line = LineSerializer(data=StorableJSONParser().parse(io.BytesIO(text.encode())))
        line.is_valid(raise_exception=True)
    except APIException as error:
        raise CommandError(f"Line {number}: {json.dumps(error.detail, ensure_ascii=False)}") from None
    return line.validated_data
