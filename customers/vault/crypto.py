"""Encryption, and keyed hashes that let a value be found without decrypting anything."""

import hmac
import re
import unicodedata

from cryptography.fernet import InvalidToken
from django.apps import apps

from customers.vault import keys
from customers.vault.keys import VaultKeyError
from language.pii.folding import fold


def encrypt(value: str) -> str:
    return keys.load().cipher.encrypt(value.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return keys.load().cipher.decrypt(token).decode()
    except InvalidToken:
        raise _wrong_key() from None


def keyed_hash(*parts: str) -> str:
    return hmac.new(keys.load().index.encode(), "\0".join(parts).encode(errors="replace"), "sha256").hexdigest()


def blind_index(kind: str, value: str) -> str:
    """64 hex digits, the same for every spelling of one value: +86 138-0000-1111 and 13800001111."""
    kind = kind.upper()
    return keyed_hash(kind, canonical(kind, value))


def check_keys() -> None:
    """Raise VaultKeyError unless the key file is the one that this database was first used with."""
    proof = keyed_hash("key check")
    check, _ = apps.get_model("vault", "KeyCheck").objects.get_or_create(pk=1, defaults={"proof": proof})
    if check.proof != proof:
        raise _wrong_key()


def canonical(kind: str, value: str) -> str:
    """The one spelling that stands for all spellings of a value. In a secret, every character counts."""
    if kind in ("PASSWORD", "CODE"):
        return value
    value = unicodedata.normalize("NFKC", fold(value)).casefold()
    if kind == "EMAIL":
        return "".join(value.split())
    if kind == "PHONE":
        # Without the country code of China, North America or Britain, and without the trunk zero.
        digits = re.sub(r"^1(?=[ .(-])|[^0-9+]", "", value)
        return re.sub(r"^(?:(?:\+|00)(?:86|44|1)|86(?=1[0-9]{10}$)|\+|00)?0?", "", digits)
    return re.sub(r"[\s,.]", "", value) if kind == "ADDRESS" else re.sub(r"\W", "", value)


def _wrong_key() -> VaultKeyError:
    return VaultKeyError(
        f"The vault's key file {keys.path()} is not the one that this database was encrypted with. "
        "Restore the right one from a backup, or point VAULT_KEY_FILE at it."
    )
