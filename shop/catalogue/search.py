"""Find products by name or by description, or admit that none fits."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from language import data, embeddings, lexical
from shop.catalogue import index, vectors
from shop.models import Product, Variant

CUES = data.Cues(Path(__file__).with_name("data"))
WORDS_WEIGHT = 0.6
FLOOR = 0.5
FLOOR_BY_WORDS = 0.4  # The share of the text that a product must hold when it has no vector to compare.
RUNNER_UP_MARGIN = 0.3
LIKELY_BY_WORDS = 40
UNREAD = ("vector", "terms", "name_terms")


def exists() -> bool:
    version = index.version()
    return version is not None and bool(index.names(version.words).names)


def names(text: str, limit: int = 12) -> list[tuple[int, str]]:
    """The ids and names of products whose name shares words with `text`, best first. It costs one small query."""
    if (version := index.version()) is None:
        return []
    known = index.names(version.words)
    shared, _ = known.words.shared(lexical.terms(text))
    # Of names that share as much, the one with the least left over is meant.
    scores = shared * (1 + shared / np.maximum(known.words.weights, 1e-9))
    return [(int(known.words.ids[place]), known.names[place]) for place in _best(scores, limit)]


def described(text: str, limit: int = 20) -> list[int]:
    """The products that fit, by words and meaning, best first."""
    if (version := index.version()) is None or not (terms := lexical.terms(CUES["asking"].sub(" ", data.fold(text)))):
        return []
    words = index.descriptions(version.words)
    shared, whole = words.shared(terms)
    coverage = shared / whole
    scores = coverage * FLOOR / FLOOR_BY_WORDS
    if len(scores) and (vector := embeddings.embed_one(text)) is not None:
        likely = words.ids[_best(coverage, LIKELY_BY_WORDS)].tolist()
        cosines = vectors.similarities(vector, likely, version.vectors)
        places = np.flatnonzero(np.isin(words.ids, list(cosines)))
        scores[places] = [cosines[pk] for pk in words.ids[places].tolist()] + WORDS_WEIGHT * coverage[places]
    floor = max(FLOOR, scores.max(initial=0) - RUNNER_UP_MARGIN)
    return words.ids[_best(np.where(scores >= floor, scores, 0), limit)].tolist()


def load(pks: Iterable[int]) -> list[Product]:
    """Those on sale, in the order given, with their variants."""
    wanted = list(pks)
    found = Product.objects.filter(published=True).defer(*UNREAD).prefetch_related("variants").in_bulk(wanted)
    return [found[pk] for pk in wanted if pk in found]


def variant_of(item: Mapping[str, Any]) -> Variant | None:
    """What an order's item is in the catalogue, if exactly one variant fits."""
    on_sale = Variant.objects.filter(product__published=True).select_related("product")
    on_sale = on_sale.defer(*(f"product__{name}" for name in UNREAD))
    candidates = list(on_sale.filter(sku=item["sku"])) if item.get("sku") else []
    if len(candidates) == 1:
        return candidates[0]
    if (version := index.version()) is None:
        return None
    by_name, name = index.names(version.words).ids_by_name, lexical.normalise(item["name"])
    chosen = {lexical.normalise(value) for value in item.get("options", {}).values()}
    if name not in by_name:  # Shopify and WooCommerce write "Hoodie - Blue / M" and "Hoodie - Blue, M".
        name, _, suffix = name.rpartition(" - ")
        chosen |= set(suffix.replace(", ", " / ").split(" / "))
    candidates = candidates or list(on_sale.filter(product__in=by_name.get(name, [])))
    fitting = [each for each in candidates if {lexical.normalise(value) for value in each.options.values()} <= chosen]
    if not chosen and len(candidates) == 1:
        return candidates[0]
    return fitting[0] if len(fitting) == 1 else None


def _best(scores: np.ndarray, limit: int) -> np.ndarray:
    """The places of the highest scores above zero."""
    places = np.flatnonzero(scores)
    return places[np.argsort(-scores[places], kind="stable")[:limit]]
