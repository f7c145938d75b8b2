"""Compares the catalogue's products with what a customer wants, and with what is remembered about them."""

import itertools
import math
import re
from collections.abc import Sequence

from language import lexical, options, thesaurus
from language.amounts import amount_in
from language.data import fold
from language.options import cues, next_size, same
from memory import catalogue
from memory.facts import Fact
from shop.models import Product, Variant

__all__ = ["amount_in", "next_size", "same"]

LONGEST_DESCRIPTION = 600
SOMEONE = "someone"  # "his size", with nobody named
CHILD = "child"  # with no word on which
SIZE_ATTRIBUTES = {"shoe": ("shoe_size",), "trousers": ("trouser_size", "clothing_size"), "clothes": ("clothing_size",)}
AGAINST = ("avoids", "never", "dislikes")
FOR = ("likes", "only", "favourite", "colour", "style", "brand", "skin_type")
FURTHEST_SIZE = 5  # from the one bought; a remembered size that is further off is somebody else's, or on another scale


def values_in(*texts: str) -> list[str]:
    return [value for text in texts for value in text.split(", ") if value]


def in_stock(variant: Variant) -> bool:
    return variant.stock is None or variant.stock > 0


def options_of(variants: Sequence[Variant]) -> dict[str, list[str]]:
    names = dict.fromkeys(name for each in variants for name in each.options)
    return {
        name: list(dict.fromkeys(each.options[name] for each in variants if name in each.options)) for name in names
    }


def combinations(variants: Sequence[Variant]) -> dict[str, list[str]]:
    """As `options_of`, but by colour where not every colour comes in every size, so that none is implied."""
    offered = options_of(variants)
    varying = sorted((name for name in offered if len(offered[name]) > 1), key=options.is_size)
    distinct = {tuple(each.options.get(name, "") for name in varying) for each in variants}
    if len(varying) < 2 or len(distinct) == math.prod(len(offered[name]) for name in varying):
        return offered
    grouped: dict[str, list[str]] = {}
    for variant in variants:
        *others, last = (variant.options.get(name, "") for name in varying)
        grouped.setdefault(" ".join(others), []).append(last)
    return grouped


def choose(variants: Sequence[Variant], wanted: Sequence[str], present: dict[str, str]) -> list[Variant]:
    """Those with every wanted value. If some also keep the rest of `present`, those alone."""
    meanings = [options.meanings(each, options_of(variants)) for each in wanted]
    having = [variant for variant in variants if all(each & variant.options.items() for each in meanings)]
    allowed = set(present.items()).union(*meanings)
    return [variant for variant in having if present and variant.options.items() <= allowed] or having


def with_any(variants: Sequence[Variant], wanted: Sequence[str]) -> list[Variant]:
    """For a question: "41 or 42, in black" asks about two variants."""
    offered = options_of(variants)
    by_option: dict[frozenset[str], list[str]] = {}
    for value in wanted:
        by_option.setdefault(frozenset(name for name, _ in options.meanings(value, offered)), []).append(value)
    asked = [each for values in itertools.product(*by_option.values()) for each in choose(variants, values, {})]
    return [each for each in variants if each in asked]


def entry(product: Product) -> list[str]:
    """What the catalogue says of it, a sentence or an attribute to a line."""
    described = [
        each.strip(" .。") for each in re.split(r"(?<=[.。!！])(?!\d)", product.description[:LONGEST_DESCRIPTION])
    ]
    return [*filter(None, described), *(f"{name}: {value}" for name, value in product.attributes.items())]


def size_in(chosen: dict[str, str]) -> str:
    return next((value for name, value in chosen.items() if options.is_size(name)), "")


def sizes_of(product: Product) -> list[str]:
    return list(dict.fromkeys(filter(None, (size_in(each.options) for each in product.variants.all()))))


def size_attributes(name: str) -> tuple[str, ...]:
    """The sizes that fit a product of this name, best first."""
    kinds = thesaurus.find(fold(name))[-1:]
    return next((SIZE_ATTRIBUTES[each] for k in kinds for each in (k.name, k.parent) if each in SIZE_ATTRIBUTES), ())


def for_children(name: str) -> bool:
    return cues.has("children", fold(name))


def is_a_child(subject: str) -> bool:
    return subject.endswith(("son", "daughter"))


def size_fact(facts: Sequence[Fact], wearer: str, name: str, sold_in: Sequence[str] = ()) -> Fact | None:
    """The right person's size of the right kind. "My son" is nobody's while two sons are known.

    For a product of no known kind, a size that it is `sold_in` will do.
    """
    if wearer == "self" and for_children(name):
        wearer = SOMEONE
    known = size_attributes(name)
    for attribute in known or ("shoe_size", "clothing_size"):
        sizes = [each for each in facts if each.key == f"{each.subject}.{attribute}"]
        theirs = [each for each in sizes if each.subject == wearer] or [each for each in sizes if _is(each, wearer)]
        if len(theirs) == 1 and (known or any(same(theirs[0].value, each) for each in sold_in)):
            return theirs[0]
    return None


def favourite_option(bought: Variant | None, facts: Sequence[Fact], wearer: str) -> tuple[Fact, str] | None:
    """Another of the product's options that they like or, with no catalogue, their favourite colour."""
    offered = {value for each in bought.product.variants.all() for value in each.options.values()} if bought else set()
    offered -= set(bought.options.values()) if bought else set()
    for fact in _about(facts, wearer, FOR):
        values = [value for _, value in options.find(fold(fact.value), offered)]
        if values := values or ([] if bought else cues["colour"].findall(fold(fact.value))):
            return fact, values[0]
    return None


def as_sold(size: str, sizes: Sequence[str], bought: str) -> str | None:
    """A remembered size as this product spells it, or None if it is not on this product's scale."""
    if sizes:
        return next((each for each in sizes if same(each, size)), None)
    one, other = options.canonical(size), options.canonical(bought)
    numbers = [float(each) for each in (one, other) if re.fullmatch(r"\d+(\.5)?", each)]
    off_scale = len(numbers) == 1 or (len(numbers) == 2 and abs(numbers[0] - numbers[1]) > FURTHEST_SIZE)
    return None if bought and off_scale else size


def budget_fact(facts: Sequence[Fact]) -> Fact | None:
    return next((each for key in ("order.budget", "self.budget") for each in facts if each.key == key), None)


def clashes(product: Product, facts: Sequence[Fact], wearer: str) -> list[tuple[Fact, str]]:
    """Each thing that the wearer avoids and that the product's own text names, with the word for it."""
    text = _text(product)
    return [(fact, word) for fact in _about(facts, wearer, AGAINST) if (word := _named_in(text, fact))]


def suiting(
    product: Product, variants: list[Variant], facts: Sequence[Fact], wearer: str
) -> tuple[list[Variant], list[Fact]]:
    """The variants that go against nothing remembered, and the memories that ruled others out."""
    if against := clashes(product, facts, wearer):
        return [], [fact for fact, _ in against]
    reasons: list[Fact] = []
    for fact in _about(facts, wearer, AGAINST):
        kept = [each for each in variants if not _named_in(fold(" ".join(each.options.values())), fact)]
        reasons, variants = reasons + [fact] * (kept != variants), kept
    fact_of_size = size_fact(facts, wearer, product.name)
    if variants and fact_of_size and (size := as_sold(fact_of_size.value, sizes_of(product), "")) and sizes_of(product):
        return choose(variants, [size], {}), [*reasons, fact_of_size]
    return variants, reasons


def liked(product: Product, variants: list[Variant], facts: Sequence[Fact], wearer: str) -> list[Fact]:
    text = " ".join([_text(product), *(fold(value) for each in variants for value in each.options.values())])
    return [fact for fact in _about(facts, wearer, FOR) if _named_in(text, fact)]


def tastes(facts: Sequence[Fact], wearer: str) -> str:
    """What they like, as words to search the catalogue with."""
    return " ".join(
        cues["stance"].sub(" ", fold(catalogue.split(each.key)[2] or each.value)) for each in _about(facts, wearer, FOR)
    )


def _is(fact: Fact, wearer: str) -> bool:
    if wearer == CHILD:
        return is_a_child(fact.subject)
    return fact.subject not in ("self", "order") and (wearer == SOMEONE or fact.subject.endswith(f"_{wearer}"))


def _about(facts: Sequence[Fact], wearer: str, attributes: Sequence[str]) -> list[Fact]:
    subjects = ("self", "order") if wearer == "self" else (wearer,)
    theirs = (each for each in facts if each.subject in subjects or _is(each, wearer))
    return [each for each in theirs if catalogue.split(each.key)[1] in attributes]


def _text(product: Product) -> str:
    return fold(" ".join([product.name, product.description, *map(str, product.attributes.values())]))


def _named_in(text: str, fact: Fact) -> str:
    _, name, topic = catalogue.split(fact.key)
    about = fold(topic.replace("_", " ") if topic and catalogue.attribute(name).statement else fact.value)
    about = cues["stance"].sub(" ", about).strip()
    alike = next((group.split() for group in cues.entries("words", "materials") if about in group.split()), [])
    bare = [topic] if name == "avoids" and topic in about else []  # 含糖 is kept under 糖
    return next(filter(None, (_said_in(text, each) for each in (about, *bare, *alike))), "")


def _said_in(text: str, about: str) -> str:
    words = [word for word in lexical.words(about) if len(word.encode()) > 2]
    if not words:
        return ""
    stems = [re.escape(word.removesuffix("色") if len(word) == 2 else word) for word in words]
    for stem in stems:
        denied = "|".join(pattern.replace("WORD", stem) for pattern in cues.entries("patterns", "without"))
        if not re.search(rf"(?<![a-z]){stem}", re.sub(denied, " ", text)):
            return ""
    return " ".join(about.split())
