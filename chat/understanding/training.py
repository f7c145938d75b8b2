"""Fits the classifier to the shipped phrases once, and keeps it in CACHE_DIR. Staff's phrases never come here."""

import hashlib
import logging
import threading
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import numpy as np
from cachetools import cached
from django.conf import settings
from filelock import FileLock

from chat.understanding import classifier, phrases, spelling, wordlists
from chat.understanding.classifier import Classifier
from language import data, embeddings, thesaurus

logger = logging.getLogger(__name__)

RIDGE = 0.3
SHARPNESSES = np.arange(2, 20, 0.5, dtype=np.float32)
SHARE_WITH_SAMPLE_GOODS = 4  # one phrase in so many names an unusual product in place of the placeholder


class ModelLost(Exception):
    """The embedding model stopped answering before the phrases were embedded."""


def trained(model: str) -> dict[str, Classifier]:
    """Each language's classifier for the named embedding model, or for spelling alone if the name is empty."""
    return _load_or_fit(model, Path(settings.CACHE_DIR), settings.TASK_FOLDER)


@cached({}, condition=threading.Condition())
def _load_or_fit(model: str, folder: Path, _tasks: str) -> dict[str, Classifier]:
    examples = phrases.shipped()
    return {
        language: _for_language([each for each in examples if each.language == language], model, folder)
        for language in data.LANGUAGES
    }


def _for_language(examples: list[phrases.Phrase], model: str, folder: Path) -> Classifier:
    path = folder / "intents" / f"{_fingerprint(examples, model)}.npz"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_suffix(".lock")).acquire()
    except OSError as error:
        logger.warning("Cannot write to %s (%s), so the classifier is not kept.", path.parent, error.strerror)
        return _load(path) or fit(examples, model)
    with lock:
        return _load(path) or _save(fit(examples, model), path)


def _fingerprint(examples: list[phrases.Phrase], model: str) -> str:
    sources = (__file__, classifier.__file__, spelling.__file__, wordlists.__file__, spelling.KEYWORDS, thesaurus.FILE)
    recipe = [Path(source).read_bytes() for source in sources]
    words = [wordlists.cues.entries("words", name) for name in (*wordlists.VERBS, "sample_goods")]
    return hashlib.sha256(repr((model, examples, recipe, words)).encode()).hexdigest()[:24]


def _as_seen(example: phrases.Phrase) -> str:
    goods = data.load(wordlists.cues.folder, example.language)["words"]["sample_goods"]
    place, turn = divmod(zlib.crc32(example.text.encode()), SHARE_WITH_SAMPLE_GOODS)
    return wordlists.generalise(example.text if turn else example.text.replace("{item}", goods[place % len(goods)]))


def _load(path: Path) -> Classifier | None:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            with suppress(OSError):
                path.touch()  # `serve` removes files that have long been unused
            return Classifier(**arrays)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None


def _save(fitted: Classifier, path: Path) -> Classifier:
    try:
        np.savez(path, **{field.name: getattr(fitted, field.name) for field in fields(fitted)})
    except OSError as error:
        logger.warning("Cannot write %s (%s), so the classifier is not kept.", path, error.strerror)
    return fitted


def fit(examples: list[phrases.Phrase], model: str) -> Classifier:
    from scipy import linalg, sparse  # Slow to import, and not needed once the result is cached.

    logger.info("Learning %d example phrases. This happens once.", len(examples))
    texts = list(map(_as_seen, examples))
    vectors = embeddings.embed(texts) if model else np.empty((len(texts), 0), np.float32)
    if vectors is None:
        raise ModelLost
    labels, answers = np.unique([example.label for example in examples], return_inverse=True)
    targets = np.eye(len(labels), dtype=np.float32)[answers]

    vocabulary, rarity, cells = _count_grams(texts)
    grams = sparse.csr_array((rarity[cells[1]], cells))
    grams = sparse.diags_array(grams.power(2).sum(axis=1) ** -0.5) @ grams
    kernel = (grams @ grams.T).toarray()
    if model:
        kernel += classifier.likeness_in_meaning(vectors, vectors)
    kernel[np.diag_indices_from(kernel)] += RIDGE
    inverse = linalg.inv(kernel, overwrite_a=True)
    weights = inverse @ targets
    # What each phrase would score had it been left out: ridge regression gives this without refitting.
    left_out = targets - weights / inverse.diagonal()[:, None]
    sharpness = _calibrate(left_out, answers)
    return Classifier(labels, vocabulary, rarity, grams.T @ weights, vectors, weights, sharpness)


def _count_grams(texts: list[str]) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, np.ndarray]]:
    """Every n-gram, how rare it is, and the (text, n-gram) pairs that occur."""
    found = [classifier.grams(text) for text in texts]
    counts = Counter(gram for grams in found for gram in sorted(grams))
    column = {gram: index for index, gram in enumerate(counts)}
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.array(list(counts.values()), np.float32)))
    rows, columns = np.array([(row, column[gram]) for row, grams in enumerate(found) for gram in grams]).T
    return np.array(list(counts)), rarity, (rows, columns)


def _calibrate(scores: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """The sharpness under which the right answers are likeliest."""
    rows = np.arange(len(answers))
    likelihoods = [np.log(classifier.softmax(scores * each)[rows, answers] + 1e-9).sum() for each in SHARPNESSES]
    return np.array(SHARPNESSES[np.argmax(likelihoods)])
