"""A model that runs in this process, converted once into the user's cache folder."""

import hashlib
import json
import os
import re
import shutil
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import ctranslate2
import numpy as np
from filelock import FileLock
from tokenizers import Tokenizer

from language.embeddings.base import Encoded, ModelUnavailable
from language.embeddings.conversion import NEEDED_FILES, OPTIONAL_FILES, convert

BATCH_TOKENS = 384  # The encoder keeps the working memory of its largest batch.
FINGERPRINT_BYTES = 4 * 2**20
CORES = os.cpu_count() or 1
# Bulk work shares LANES replicas. There are more, so that a customer's message never queues behind it.
LANES = min(CORES, 4)
REPLICAS = max(min(CORES, 8), LANES + 1)


class LocalModel:
    def __init__(self, source: str, cache: Path) -> None:
        self.source = source
        self.folder = Path(source).expanduser()
        self.name = _fingerprint(self.folder) if (self.folder / "model.safetensors").is_file() else source
        self.converted = cache / "embeddings" / re.sub(r"[^\w@-]", "_", self.name)
        self._runner: _Runner | None = None
        self._loading = threading.Lock()

    def prepare(self) -> None:
        if not self.converted.exists():
            try:
                self._convert_once()
            except ModelUnavailable:
                raise
            except Exception as error:  # The hub client and the file readers share no narrower base class.
                raise ModelUnavailable(f"it could not be fetched or read ({error})") from error
        self.load()

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self.load().encode(texts)

    def _convert_once(self) -> None:
        self.converted.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.converted}.lock"):
            if self.converted.exists():
                return
            download, partial = Path(f"{self.converted}.download"), Path(f"{self.converted}.partial")
            source = self.folder if self.folder.is_dir() else self._download(download)
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            convert(source, partial)
            partial.rename(self.converted)
            shutil.rmtree(download, ignore_errors=True)

    def _download(self, target: Path) -> Path:
        """Asks for each file by name, because not every mirror lists a model's files."""
        from huggingface_hub import errors, hf_hub_download  # Slow to import, and needed once.

        if self.folder.is_absolute() or self.source.startswith("."):
            raise ModelUnavailable("there is no such folder")
        for name in NEEDED_FILES:
            hf_hub_download(self.source, name, local_dir=target)
        for name in OPTIONAL_FILES:
            with suppress(errors.RemoteEntryNotFoundError):
                hf_hub_download(self.source, name, local_dir=target)
        return target

    def load(self) -> "_Runner":
        with self._loading:
            if self._runner is None:
                if not self.converted.exists():
                    raise ModelUnavailable("it has not been fetched yet")
                try:
                    self._runner = _Runner(self.converted)
                except Exception as error:  # The tokenizer raises a bare Exception.
                    raise ModelUnavailable(f"its copy is damaged; delete {self.converted} ({error})") from error
            return self._runner


class _Runner:
    def __init__(self, folder: Path) -> None:
        pooling = json.loads((folder / "pooling.json").read_text())
        self.first_token: bool = pooling["first_token"]
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(pooling["max_tokens"])
        self.encoder = ctranslate2.Encoder(str(folder), inter_threads=REPLICAS, intra_threads=1)
        self.lanes = ThreadPoolExecutor(LANES, "embedding")

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        encodings = [self.tokenizer.encode(text) for text in texts]
        tokens = [each.ids for each in encodings]
        longest_first = np.argsort([-len(ids) for ids in tokens])  # Texts of like length need little padding.
        batches = list(_batches([tokens[place] for place in longest_first]))
        done = self.lanes.map(self._forward, batches) if len(batches) > 1 else map(self._forward, batches)
        states = dict(zip(longest_first.tolist(), (each for batch in done for each in batch), strict=True))
        return [
            Encoded(states[place][: 1 if self.first_token else None].mean(axis=0), states[place], each.offsets)
            for place, each in enumerate(encodings)
        ]

    def _forward(self, batch: list[list[int]]) -> list[np.ndarray]:
        output = self.encoder.forward_batch(batch)
        states = np.asarray(output.last_hidden_state)
        return [rows[: len(ids)].copy() for rows, ids in zip(states, batch, strict=True)]


def _batches(longest_first: list[list[int]]) -> Iterator[list[list[int]]]:
    start = 0
    while start < len(longest_first):
        size = BATCH_TOKENS // (len(longest_first[start]) + 1) + 1
        yield longest_first[start : start + size]
        start += size


def _fingerprint(folder: Path) -> str:
    """A name that changes when the folder's weights are replaced, and is the same on every host."""
    weights = folder / "model.safetensors"
    with weights.open("rb") as file:
        file.seek(max(0, weights.stat().st_size - FINGERPRINT_BYTES))
        return f"folder@{hashlib.sha256(file.read()).hexdigest()[:16]}"
