"""What every source of embeddings offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np


class ModelUnavailable(Exception):
    """The model cannot be used now. The message says why, and never quotes the text that was to be embedded."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """One text, read once. A remote model gives the vector alone."""

    vector: np.ndarray
    states: np.ndarray | None = None  # a row for each token
    offsets: Sequence[tuple[int, int]] = ()  # each token's place in the text


class Model(Protocol):
    name: str

    def prepare(self) -> None:
        """Do whatever slow work `encode` depends on."""

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """One for each text, of any length."""
