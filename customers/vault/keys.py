"""The vault's key file.

It holds the cipher keys, newest first, and one index key. The index key is never rotated: the erasure ledger
holds hashes of ids that no longer exist anywhere, so they could not be made again.
"""

import json
import os
import secrets
import tempfile
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from cryptography.fernet import Fernet, MultiFernet
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured


class VaultKeyError(ImproperlyConfigured):
    """The key file is missing, damaged, or not the one that this database was encrypted with."""


@dataclass(frozen=True)
class Keys:
    index: str
    ciphers: list[str]

    @cached_property
    def cipher(self) -> MultiFernet:
        return MultiFernet([Fernet(key) for key in self.ciphers])


def path() -> Path:
    return located(settings.VAULT_KEY_FILE, settings.DATA_DIR, "keys/vault.json")


@lru_cache
def located(chosen: str, data_dir: Path, usual: str) -> Path:
    """Cached, because building a path costs more than the hash that it is needed for."""
    return Path(chosen or Path(data_dir) / usual)


def load() -> Keys:
    """The keys as they are on disk now, so that a running process follows a rotation. Made on first use."""
    file = path()
    try:
        status = file.stat()
    except FileNotFoundError:
        _create(file)
        status = file.stat()
    return _read(file, (status.st_ino, status.st_mtime_ns, status.st_size))


def add_cipher() -> None:
    keys = load()
    _draft(Keys(keys.index, [Fernet.generate_key().decode(), *keys.ciphers])).replace(path())


def retire_old_ciphers() -> None:
    keys = load()
    _draft(Keys(keys.index, keys.ciphers[:1])).replace(path())


@lru_cache(maxsize=1)
def _read(file: Path, _version: tuple[int, ...]) -> Keys:
    try:
        keys = Keys(**json.loads(file.read_text()))
        keys.cipher.encrypt(keys.index.encode())
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise VaultKeyError(f"The vault's key file {file} cannot be read. Restore it from a backup.") from error
    return keys


def _create(file: Path) -> None:
    if apps.get_model("vault", "KeyCheck").objects.exists():
        raise VaultKeyError(
            f"The vault's key file {file} is missing, and this database was encrypted with it. "
            "Restore it from a backup, or point VAULT_KEY_FILE at it."
        )
    draft = _draft(Keys(secrets.token_urlsafe(32), [Fernet.generate_key().decode()]))
    try:
        file.hardlink_to(draft)
    except FileExistsError:
        pass  # Another process was first, and its keys stand.
    finally:
        draft.unlink()


def _draft(keys: Keys) -> Path:
    """A complete file with mode 0600 beside the key file, ready to take its place in one step."""
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path().parent, delete=False) as draft:
        json.dump(asdict(keys), draft)
        draft.flush()
        os.fsync(draft.fileno())
    return Path(draft.name)
