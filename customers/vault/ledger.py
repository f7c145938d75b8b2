"""Who has been erased, as keyed hashes in a file outside the database, so that a restore cannot undo it."""

import os
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from customers.vault import crypto, keys


def record(external_id: str) -> None:
    file = _path()
    file.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "w") as ledger:
        # The line break comes first, so that a line cut short by a crash cannot spoil the next one.
        ledger.write(f"\n{_digest(external_id)} {timezone.now().isoformat()}")
        ledger.flush()
        os.fsync(ledger.fileno())


def erased_at(external_id: str) -> datetime | None:
    """When this person was last erased. What they have done since, of their own accord, may be kept."""
    known = entries()
    return known.get(_digest(external_id)) if known else None


def was_erased(external_id: str) -> bool:
    return erased_at(external_id) is not None


def entries() -> dict[str, datetime]:
    file = _path()
    try:
        return _read(file, file.stat().st_size)
    except FileNotFoundError:
        return {}


def _path() -> Path:
    return keys.located(settings.ERASURE_LEDGER, settings.DATA_DIR, "erasure-ledger.txt")


def _digest(external_id: str) -> str:
    return crypto.keyed_hash("erased", external_id)


@lru_cache(maxsize=1)
def _read(file: Path, _size: int) -> dict[str, datetime]:
    found = {}
    for line in file.read_text().splitlines():
        digest, _, written = line.partition(" ")
        if written.endswith("+00:00"):  # else it was cut short, and that erasure never began
            found[digest] = datetime.fromisoformat(written)
    return found
