import io
import json
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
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

    def handle(self, *, file: Path, dry_run: bool, **options: Any) -> None:
        total = sum(1 for _ in _lines(file))  # a first pass, so that a bad line stops the import before it begins
        if dry_run:
            self.stdout.write(f"{total} lines can be imported.")
            return
        counts: Counter[str] = Counter()
        for line in tqdm(_lines(file), total=total, unit=" lines", disable=None):
            if was_erased(line["customer_id"]):
                counts["erased"] += 1
                continue
            imported = import_history(identity.enrol(line["customer_id"]), line["sessions"])
            counts.update(stored=imported.stored, known=imported.already_known)
        self.stdout.write(
            f"Stored {counts['stored']} messages; {counts['known']} were already there; "
            f"skipped {counts['erased']} lines about erased customers."
        )


def _lines(file: Path) -> Iterator[dict[str, Any]]:
    try:
        with file.open("rb") as raw:
            for number, text in enumerate(decoding.open_text(raw), 1):
                if text.strip():
                    yield _validated(text, number)
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
    except decoding.DecodingError as error:
        raise CommandError(f"{file}: {error}") from None


def _validated(text: str, number: int) -> dict[str, Any]:
    try:
        line = LineSerializer(data=StorableJSONParser().parse(io.BytesIO(text.encode())))
        line.is_valid(raise_exception=True)
    except APIException as error:
        raise CommandError(f"Line {number}: {json.dumps(error.detail, ensure_ascii=False)}") from None
    return line.validated_data
