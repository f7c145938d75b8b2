"""What every source of embeddings offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np


class ModelUnavailable(Exception):
    """The model cannot be used now. The message says why, and never quotes the text that was to be embedded."""


class Model(Protocol):
    name: str

    def prepare(self) -> None:
        """Do whatever slow work `encode` depends on."""

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each text, of any length."""
