"""Reads settings from the environment, and remembers each one's description for docs/settings.md."""

import os
import secrets
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import environ
from django.core.exceptions import ImproperlyConfigured

T = TypeVar("T")


@dataclass(frozen=True)
class Declared:
    default: Any
    description: str
    topic: str


DECLARED: dict[str, Declared] = {}


def setting(name: str, default: T, description: str) -> T:
    """The variable's value, of the default's type. A list is separated by commas."""
    DECLARED[name] = Declared(default, description, topic=Path(sys._getframe(1).f_code.co_filename).stem)
    text = os.environ.get(name, "").strip()
    if not text:
        return default
    if isinstance(default, list):
        return [part.strip() for part in text.split(",") if part.strip()]  # type: ignore[return-value]
    try:
        return environ.Env.parse_value(text, type(default))
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be a number such as {default}, not {text!r}.") from None


def stored_secret(path: Path) -> str:
    """The secret in this file, made on first use with mode 0600. Processes that start together get the same one."""
    try:
        if not path.exists():
            path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                os.link(draft.name, path)
    except FileExistsError:
        pass
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot write {path}: {error.strerror}. Check DATA_DIR.") from None
    return path.read_text().strip()
