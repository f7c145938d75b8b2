"""Where a text names a product: by its own words, a misspelling, a short form, a synonym or a translation."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Generic, TypeVar

import rjieba
from rapidfuzz.distance import OSA

from chat.understanding.wordlists import cues
from language import options, thesaurus
from language.data import fold
from language.lexical import HAN
from shop.models import Order

Key = TypeVar("Key", bound=Hashable)
Places = frozenset[int]
ItemKey = tuple[str, int]  # an order's number, and the item's place in it
Thing = tuple[str, tuple[options.Choice, ...]]  # its name and options

WORD = re.compile(rf"[a-z][a-z\d]+|(?=([{HAN}]{{2}}))")
BRACKETS = re.compile(r"[(（【].*?[)）】]| - .*| (for|with) .*")
NEXT_IN_LIST = re.compile(r"(?:,| and) the |[和跟、]")
GENERAL_KINDS = ("shoe", "clothes", "bag")
SHORTEST_MISSPELLING = 5
LONGEST_OPTION = 2  # Chinese characters, as in 枕头 高款
NEAR = 14  # characters between a name and an option that tells two like items apart


@dataclass(frozen=True)
class Mention(Generic[Key]):
    start: int
    end: int
    keys: tuple[Key, ...]  # all that it fits equally well
    weak: bool = False  # it has a word of the name, but not the one for what the thing is


class Words:
    """A folded text, indexed by its words and by the kinds of product in it."""

    def __init__(self, folded: str) -> None:
        self.text = folded

    @cached_property
    def words(self) -> list[tuple[str, Places]]:
        """Latin words in the singular, and pairs of Chinese characters."""
        text = cues["common"].sub(
            lambda match: " " * len(match[0]), re.sub(r"\[\w+:?\w*]", lambda m: " " * len(m[0]), self.text)
        )
        found = ((match[1] or match[0], match.start()) for match in WORD.finditer(text))
        return [(_singular(word), frozenset(range(at, at + len(word)))) for word, at in found]

    @cached_property
    def kinds(self) -> list[thesaurus.Kind]:
        return thesaurus.find(self.text)

    @cached_property
    def chinese_words(self) -> list[tuple[str, int, int]]:
        return [] if self.text.isascii() else rjieba.tokenize(self.text)

    @cached_property
    def head(self) -> str:
        """Of a name: the word for what the thing is, which comes last in both languages."""
        core = Words(BRACKETS.sub("", self.text)).words or self.words
        chinese = [word for word, _ in core if not word.isascii()]
        return chinese[-1] if chinese else core[-1][0] if core else ""


def of_items(folded: str, orders: Iterable[Order]) -> list[Mention[ItemKey]]:
    things = {}
    for order in orders:
        for index, item in enumerate(order.items):
            name, trailing = _without_options(item["name"])
            things[order.number, index] = (name, tuple((item.get("options") or {}).items()) or trailing)
    return find(folded, things, owned=True)


@lru_cache(maxsize=2048)
def _without_options(name: str) -> Thing:
    """Some shops end an item's name with its options, as in 速干T恤 M 白色 and "Rain jacket XL navy"."""
    words, trailing = name.split(" "), list[str]()
    while len(words) > 1 and _is_an_option(fold(words[-1]), fold(" ".join(words[:-1]))):
        trailing.insert(0, words.pop())
    return " ".join(words).rstrip(" -/,"), tuple((str(place), value) for place, value in enumerate(trailing))


def _is_an_option(word: str, before: str) -> bool:
    if thesaurus.find(word) or any(mark in before for mark in "(【"):
        return False
    plainly = word in options.LETTER_SIZES or bool(options.cues["colour"].fullmatch(word))
    if before.isascii():
        return plainly and bool(thesaurus.find(before))
    return plainly or word[:1].isdigit() or (len(word) <= LONGEST_OPTION and bool(thesaurus.find(before)))


def find(folded: str, things: Mapping[Key, Thing], *, owned: bool = False) -> list[Mention[Key]]:
    """One thing drops out where another matches the same words and more.

    Of things that are `owned`, "the hat" is the one of that name; in a catalogue, a hat may be a beanie.
    """
    text = Words(folded)
    by_name = {name: _runs(text, _name(name)) for name in {name for name, _ in things.values()}}
    found = [(places, strong, key) for key, (name, _) in things.items() for places, strong in by_name[name]]
    found = found or [
        (places, True, key) for key, (name, _) in things.items() for places in _loosely(text, _name(name))
    ]
    distinct = {places for places, _, _ in found}
    groups: dict[Places, list[tuple[bool, Key]]] = {}
    for places, strong, key in found:
        if not any(places < other for other in distinct):
            groups.setdefault(places, []).append((strong, key))
    mentions = []
    for places, fitting in groups.items():
        keys = [key for strong, key in fitting if strong]
        start, end = min(places), max(places) + 1
        meant = _not_by_synonym(folded[start:end], keys or [k for _, k in fitting], things, owned)
        alike = {key: things[key][1] for key in meant}
        mentions.append(_with_options(folded, Mention(start, end, tuple(alike), weak=not keys), alike))
    return sorted((each for each in mentions if not each.weak or _stands(each, mentions, text)), key=lambda m: m.start)


@lru_cache(maxsize=2048)
def _name(name: str) -> Words:
    return Words(fold(name))


def _singular(word: str) -> str:
    return re.sub(r"(?<=[sxh])es$|(?<=\w\w)(?<!s)s$", "", re.sub(r"(?<=\w\w)ies$", "y", word))


def _runs(text: Words, name: Words) -> list[tuple[Places, bool]]:
    """Each stretch of the text that speaks for the name, and whether it says what the thing is."""
    own = {word for word, _ in name.words}
    heads = [at for word, at in text.words if _is_head(word, name)] + _short_forms(text, name)
    heads += [
        _places(kind)
        for kind in text.kinds
        if name.kinds and kind.name in (name.kinds[-1].name, name.kinds[-1].parent) and _is_head_kind(name)
    ]
    whole = re.finditer(rf"(?<![a-z]){re.escape(name.text)}(?![a-z])", text.text) if name.text in text.text else ()
    heads += [frozenset(range(*match.span())) for match in whole]
    places = frozenset().union(*heads, *(at for word, at in text.words if word in own))
    runs: list[set[int]] = []
    for place in sorted(places):
        if runs and not text.text[max(runs[-1]) + 1 : place].strip(" -的"):
            runs[-1].add(place)
        else:
            runs.append({place})
    words_in = [sum(at <= run for word, at in text.words if word in own) for run in runs]
    return [
        (frozenset(run), count > 1 or any(at & run for at in heads)) for run, count in zip(runs, words_in, strict=True)
    ]


def _is_head(word: str, name: Words) -> bool:
    """Also "buds" for earbuds, "lunchbox" for a lunch box, and a slip of one letter."""
    head = name.head
    if word == head or not (word.isascii() and head.isascii()):
        return word == head
    compound = (len(word) > 2 and len(head) > len(word) + 2 and head.endswith(word)) or word == _singular(
        name.text.replace(" ", "")
    )
    slip = len(word) >= SHORTEST_MISSPELLING and word[0] == head[:1] and OSA.distance(word, head) == 1
    return compound or (
        slip and not thesaurus.find(word) and (len(word) != len(head) or len(word) > 6 or sorted(word) == sorted(head))
    )


def _is_head_kind(name: Words) -> bool:
    """A shoe rack is no shoe."""
    rest = BRACKETS.sub("", name.text)[name.kinds[-1].end :]
    return not Words(rest).words and not re.search(f"^[{HAN}]", rest)


def _short_forms(text: Words, name: Words) -> list[Places]:
    """A Chinese name's last character, as in 锅 or 跑鞋, or one of its last two as a pet name: 靴子, 罐罐."""
    if name.head.isascii():
        return []
    found = [
        (start, end)
        for word, start, end in text.chinese_words
        if (core := word.removeprefix("个") or word).endswith(name.head[-1]) and set(core) <= set(name.text)
    ]
    found += [match.span() for match in re.finditer(rf"([{name.head}])(?:子|\1)", text.text)]
    return [frozenset(range(*span)) for span in found]


def _loosely(text: Words, name: Words) -> list[Places]:
    """When nothing matches well: "sneakers" for what the shop calls shoes."""
    return [_places(kind) for kind in text.kinds if name.kinds and kind.parent == name.kinds[-1].name]


def _places(kind: thesaurus.Kind) -> Places:
    return frozenset(range(kind.start, kind.end))


def _not_by_synonym(said: str, keys: list[Key], things: Mapping[Key, Thing], owned: bool) -> list[Key]:
    """Where it is one thing's name, or ends it, it is no synonym for another. "Shoes" are still any kind of them."""
    names = {key: _name(things[key][0]).text for key in keys}
    is_general = len(said) == 1 or any(
        kind.name == _singular(said) and (kind.name in GENERAL_KINDS if owned else said.isascii() and said.isalpha())
        for kind in thesaurus.find(said)
    )
    exact = any(each == said or (each.endswith(said) and not is_general) for each in names.values())
    return [key for key in keys if said in names[key]] if exact else keys


def _with_options(folded: str, mention: Mention[Key], alike: dict[Key, tuple[options.Choice, ...]]) -> Mention[Key]:
    """Options beside the name tell like items apart, and brackets that hold nothing else belong to the name."""
    offered: dict[str, set[str]] = {}
    for name, value in chain(*alike.values()):
        offered.setdefault(name, set()).add(value)
    brackets = re.match(r" ?\(([^)]*)\)", folded[mention.end :])
    if brackets and all(options.find_choices(part, offered) for part in re.split("[,、]", brackets[1])):
        near, mention = brackets[1], replace(mention, end=mention.end + brackets.end())
    elif len(alike) > 1:
        before = folded[max(0, mention.start - NEAR) : mention.start]
        after = cues["wanting"].split(folded[mention.end : mention.end + NEAR].replace(" in ", " "))[0]
        near = f"{NEXT_IN_LIST.split(before)[-1]} {NEXT_IN_LIST.split(after)[0]}"  # After "for" is what is wanted.
    else:
        return mention
    said = [set(choices) for _, choices in options.find_choices(near, offered)]
    counts = {key: sum(not each.isdisjoint(own) for each in said) for key, own in alike.items()}
    return replace(mention, keys=tuple(key for key in alike if counts[key] == max(counts.values())))


def _stands(weak: Mention[Key], mentions: list[Mention[Key]], text: Words) -> bool:
    """A lesser word of a name counts as "the X", alone or in a list, and not as part of another product's name."""
    before = text.text[: weak.start].rstrip()
    if any(0 <= kind.start - weak.end <= 1 for kind in text.kinds):
        return False
    if (
        text.text[weak.start].isascii()
        and before
        and not before.endswith(" of")
        and not any(m.end() == len(before) for m in cues["determiner"].finditer(before))
    ):
        return False
    others = [each for each in mentions if not each.weak]
    in_its_own_right = re.match(r" (is|are|was|were|in|for)\b", text.text[weak.end :])
    if in_its_own_right and all(set(weak.keys).isdisjoint(each.keys) for each in others) and len(weak.keys) == 1:
        return True
    gaps = (text.text[min(each.end, weak.end) : max(each.start, weak.start)] for each in others)
    return not others or any(re.fullmatch(r"\W*(and|n|&|和|跟|、|还有)( the| my)?\W*", gap) for gap in gaps)
