"""The words of the products on sale, held in each process and read again when they have changed."""

import threading
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached

from language import lexical, ranking
from language.ranking import TermIndex
from shop.models import CatalogueVersion, Product

# A word that no product has is often just conversation.
UNKNOWN_WORTH = 0.5


@dataclass(frozen=True, eq=False)
class Words:
    """Which terms each product has. `ids` is sorted, and every array here runs parallel to it."""

    ids: np.ndarray
    terms: TermIndex

    @classmethod
    def of(cls, rows: list[tuple[int, str]]) -> "Words":
        return cls(np.array([pk for pk, _ in rows], dtype=np.int64), TermIndex.of([text.split() for _, text in rows]))

    def shared(self, terms: Iterable[str]) -> tuple[np.ndarray, float]:
        """The summed rarity of those `terms` that each product has, and of them all."""
        keys = ranking.keys_of(terms)
        starts, ends = self.terms.keys.searchsorted(keys), self.terms.keys.searchsorted(keys, side="right")
        worth = ranking.rarity(ends - starts, len(self.ids))
        scores = np.zeros(len(self.ids), dtype=np.float32)
        for start, end, rarity in zip(starts, ends, worth, strict=True):
            scores[self.terms.documents[start:end]] += rarity
        return scores, float(np.where(ends > starts, worth, worth * UNKNOWN_WORTH).sum())

    @cached_property
    def weights(self) -> np.ndarray:
        """The summed rarity of all of each product's terms."""
        _, places, holders = np.unique(self.terms.keys, return_inverse=True, return_counts=True)
        rarities = ranking.rarity(holders, len(self.ids))[places]
        return np.bincount(self.terms.documents, rarities, len(self.ids))


@dataclass(frozen=True, eq=False)
class Names:
    words: Words
    names: list[str]

    @cached_property
    def ids_by_name(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for pk, name in zip(self.words.ids.tolist(), self.names, strict=True):
            found.setdefault(lexical.normalise(name), []).append(pk)
        return found


def version() -> CatalogueVersion | None:
    """None for a shop that has never had a product."""
    return CatalogueVersion.objects.filter(pk=1).first()


def expire(part: Literal["words", "vectors"]) -> None:
    CatalogueVersion.objects.bulk_create(
        [CatalogueVersion(pk=1)], update_conflicts=True, unique_fields=["id"], update_fields=[part]
    )


# With a condition, turns that arrive together wait for one reading and do not each make their own.
@cached(LRUCache(1), condition=threading.Condition())
def names(_version: uuid.UUID) -> Names:
    rows = list(Product.objects.filter(published=True).order_by("pk").values_list("pk", "name_terms", "name"))
    return Names(Words.of([(pk, terms) for pk, terms, _ in rows]), [name for *_, name in rows])


@cached(LRUCache(1), condition=threading.Condition())
def descriptions(_version: uuid.UUID) -> Words:
    return Words.of(list(Product.objects.filter(published=True).order_by("pk").values_list("pk", "terms")))
