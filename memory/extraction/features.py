"""Cuts a text into words (in Chinese, characters) and describes each, for the tagger."""

import bisect
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
import rjieba

from language import lexical
from language.data import LANGUAGES, fold, load
from language.embeddings import Encoded
from memory import catalogue
from memory.extraction import cues, mentions, notation

WORD = re.compile(r"\[[a-z]+(?::\w+)?]|[a-zà-ɏ]+|\d+(?:\.\d+)?|\n|\S")
HAN = re.compile(f"[{lexical.HAN}]")
SENTENCE_ENDS = set(".!?\n。")
CLAUSE_ENDS = SENTENCE_ENDS | set(",;…—")
MAGNITUDES = (2, 15, 25, 35, 48, 100, 140, 201, 1000, 10000)  # sizes, heights and prices fall between different ones
SPELLING, KNOWN_VALUE = "s", "k"  # how the features begin that training sometimes hides
WHOLE_WORDS = (f"{SPELLING} ", f"{SPELLING}=")
LISTED = ("spot", "item", "pet", "illness", "drug", "faith", "thing", "area")  # besides the values of attributes
NOT_HINTS = ("asking", "adverb", "nobody", "household", "everything", "also", "liking", "favourite", "never_mind")
FAR_REACHING = {"lasting", "once", "suppose", "joke", "past", "asks", "purchase", "not", "removal", "allergy", "self"}


@dataclass(frozen=True, eq=False)
class Words:
    spans: list[tuple[int, int]]
    features: list[list[str]]
    clauses: list[int]  # the number of each word's clause, going by punctuation
    listed: list[tuple[int, int, str]]
    opens: np.ndarray  # for each word, 1 if it begins a clause and 2 if it begins a sentence


def spans_of(folded: str) -> list[tuple[int, int]]:
    return [match.span() for match in WORD.finditer(folded)]


def describe(text: str) -> Words:
    folded = fold(text)
    spans = spans_of(folded)
    words = [_plain(folded[start:end]) for start, end in spans]
    features = [
        [*_spelling(word, before), f"-{_shape(text[start:end], word)}"]
        for (start, end), word, before in zip(spans, words, ["", *words], strict=False)
    ]
    clauses = _clauses(spans, words)
    in_clause: defaultdict[int, set[str]] = defaultdict(set)
    runs = listed(words)
    for first, last, name in runs:
        for at in range(first, last):
            features[at].append(name)
        if name[1:] in FAR_REACHING:
            in_clause[clauses[first]].add(f"-clause{name}")
    people = mentions.find(folded)
    chinese = _chinese_words(folded) if HAN.search(folded) else {}
    opens = np.zeros(len(words), np.int8)
    for at, (start, _) in enumerate(spans):
        features[at] += [*sorted(in_clause[clauses[at]]), _person(people, start), *chinese.get(start, ())]
        if at == 0 or clauses[at] != clauses[at - 1]:
            opens[at] = 2 if at == 0 or words[at - 1] in SENTENCE_ENDS else 1
            features[at].append(f"-opens{opens[at]}")
    return Words(spans, features, clauses, runs, opens)


def states(spans: list[tuple[int, int]], encoded: Encoded) -> np.ndarray:
    """For each word, how its tokens' states differ from the message's mean; zeros past the encoder's reach."""
    assert encoded.states is not None
    own, tokens = np.array(spans), np.array(encoded.offsets)
    overlap = ((own[:, :1] < tokens[:, 1]) & (own[:, 1:] > tokens[:, 0])).astype(np.float32)
    return overlap @ (encoded.states - encoded.states.mean(axis=0)) / np.maximum(overlap.sum(axis=1, keepdims=True), 1)


def listed(words: list[str]) -> list[tuple[int, int, str]]:
    """The runs of words that are a cue or a known value, with the name of their list."""
    names, beginnings = _lists()
    found = []
    for first in range(len(words)):
        last = first + 1
        while last <= len(words) and (run := tuple(words[first:last])) in beginnings:
            found += [(first, last, name) for name in names.get(run, ())]
            last += 1
    return found


def known_values(text: str) -> set[str]:
    """The attributes of which the text holds one of the example values."""
    return {name[1:] for _, _, name in listed(WORD.findall(fold(text))) if name[0] == KNOWN_VALUE}


@cache
def _lists() -> tuple[dict[tuple[str, ...], list[str]], set[tuple[str, ...]]]:
    names: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for language in LANGUAGES:
        for name, entries in load(cues.FOLDER, language)["words"].items():
            for entry in entries if name not in NOT_HINTS else ():
                for spelling in (entry, entry.replace("'", "")):
                    names[tuple(WORD.findall(spelling))].add(f"-{name}")
        for name, values in notation.fillers(language)["values"].items():
            for value in values.split("|") if name in LISTED or name in catalogue.words(language)["labels"] else ():
                if not any(character.isdigit() or character in "<[" for character in value):
                    names[tuple(WORD.findall(fold(value)))].add(f"{KNOWN_VALUE}{name}")
    beginnings = {run[:length] for run in names for length in range(1, len(run) + 1)}
    return {run: sorted(lists) for run, lists in names.items()}, beginnings


def _plain(word: str) -> str:
    """A masked value counts by its kind."""
    return word.partition(":")[0] if len(word) > 1 else word


def _spelling(word: str, before: str) -> list[str]:
    word, before = "0" if word[0].isdigit() else word, "0" if before[:1].isdigit() else before
    stem = [f"{SPELLING}<{word[:4]}"] if len(word) > 3 else []
    return [f"{SPELLING} {word}", f"{SPELLING}+{before} {word}", *stem]


def _shape(written: str, word: str) -> str:
    if word[0].isdecimal():
        return f"number{bisect.bisect(MAGNITUDES, float(word))}"
    if not word[0].isalpha():
        return word
    return "han" if HAN.match(word) else "upper" if written.isupper() else "title" if written.istitle() else "lower"


def _clauses(spans: list[tuple[int, int]], words: list[str]) -> list[int]:
    """In Chinese, a space also ends a clause."""
    numbers = [0] * len(words)
    for at in range(1, len(words)):
        spaced = spans[at][0] > spans[at - 1][1] and HAN.match(words[at]) and not words[at - 1].isdigit()
        numbers[at] = numbers[at - 1] + bool((words[at - 1] in CLAUSE_ENDS or spaced) and words[at] not in CLAUSE_ENDS)
    return numbers


def _chinese_words(folded: str) -> dict[int, list[str]]:
    """For each character, its word, its place in it, and the part of speech, which marks names and places."""
    found, start = {}, 0
    for word, part in rjieba.tag(folded.encode(errors="replace").decode()):
        for place in range(len(word) if HAN.match(word) else 0):
            edge = f"{place == 0:d}{place == len(word) - 1:d}"
            found[start + place] = [f"{SPELLING}={word}", f"-{part}", f"-edge{edge}"]
        start += len(word)
    return found


def _person(people: list[mentions.Mention], at: int) -> str:
    """Who was named last."""
    for each in reversed(people):
        if each.start <= at:
            return f"-{'in' if at < each.end else 'after'} {each.kind}"
    return "-nobody"
