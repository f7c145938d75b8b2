"""Trains the tagger once, and keeps it in CACHE_DIR under a name that follows from its examples."""

import hashlib
import logging
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from filelock import FileLock

from language.data import LANGUAGES
from memory import catalogue
from memory.extraction import corpus, cues, features, fitting, mentions, network, notation
from memory.extraction.fitting import Fitting, Trained

logger = logging.getLogger(__name__)

_loading = threading.Lock()


def trained(model: str) -> tuple[Trained, ...]:
    """The network that goes by words and, if a model is named, the one that also has its token states."""
    with _loading:
        return _load_or_fit(model, Path(settings.CACHE_DIR) / "facts", settings.MEMORY_EXAMPLES)


@cache
def _load_or_fit(model: str, folder: Path, own_examples: str) -> tuple[Trained, ...]:
    paths = {name: folder / f"{_fingerprint(name)}.npz" for name in ("", model)}
    with _lock(paths[""]):
        loaded = {name: found for name, path in paths.items() if (found := _load(path))}
        if missing := [name for name in paths if name not in loaded]:
            examples = Fitting(with_states=any(missing))
            with ThreadPoolExecutor() as threads:
                fits = {name: threads.submit(examples.by_meaning if name else examples.by_words) for name in missing}
            loaded |= {name: _save(fit.result(), paths[name]) for name, fit in fits.items()}
    words = loaded[""]
    return tuple(Trained(words.rows, words.attributes, loaded[name].weights) for name in paths)


def _lock(path: Path) -> AbstractContextManager[Any]:
    """So that processes which start together train once between them."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(path.with_suffix(".lock")).acquire()
    except OSError:
        return nullcontext()


def _fingerprint(model: str) -> str:
    code = [Path(str(module.__file__)) for module in (corpus, features, fitting, mentions, network, notation)]
    data = [*notation.files(), *sorted(notation.FOLDER.glob("*/*.toml")), *sorted(cues.FOLDER.glob("*.toml"))]
    relatives = [catalogue.words(language)["relatives"] for language in LANGUAGES]
    recipe = [path.read_bytes() for path in (*code, *data)]
    return hashlib.sha256(repr((model, relatives, recipe)).encode()).hexdigest()[:24]


def _load(path: Path) -> Trained | None:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        with suppress(OSError):
            path.touch()  # so that it is not cleared away as unused
        names = arrays.pop("names").tobytes().decode().split("\0")
        return Trained({name: row for row, name in enumerate(names)}, arrays.pop("attributes").tolist(), arrays)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def _save(fitted: Trained, path: Path) -> Trained:
    names = np.frombuffer("\0".join(fitted.rows).encode(), np.uint8)
    try:
        np.savez(path, allow_pickle=False, names=names, attributes=fitted.attributes, **fitted.weights)
    except OSError as error:
        logger.warning("Cannot write %s (%s), so the tagger is not kept.", path, error.strerror)
    return fitted
