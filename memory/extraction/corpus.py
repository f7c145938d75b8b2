"""Turns the example sentences into messages as customers write them: run together, mistyped, and about other people."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import opencc

from language.data import LANGUAGES, fold
from memory import catalogue
from memory.extraction import mentions, notation
from memory.extraction.cues import has
from memory.extraction.notation import Frame, Piece, choose, pick

FEWEST_FILLS, MOST_FILLS = 2, 6
COMMON_FILLS = 14  # also for a shop's sentences, which are few among thousands
ALONE = ("correct", "reassign", "follow_up", "forget_last")  # whole messages, which refer to the one before
FEW_SENTENCES = ("former", "switch_off", "private", "reassign", "forget_last", "forget_all")
SENTENCE_LISTS = ("task", "gripe", "ask", "trivia", "phrase")
# The share of a statement's fills that are turned into something else.
RELATIVE, STRANGER, UNSTATED, ONCE = 0.19, 0.06, 0.04, 0.12
JOINED, CLIPPED, SLANGY = 0.4, 0.15, 0.25
NAMED_EARLIER = 0.3  # of the statements about somebody else
IN_PASSING = {"tell": 0.18, "sensitive": 0.18, "nothing": 0.08}  # how often a story goes before, or a request after
SUBJECT = re.compile(r"^I (?=[a-z]{3})|^我(?=[^是的们家叫姓@\[]{2})")  # what a hurried writer leaves out

_to_traditional = opencc.OpenCC("s2t")


@dataclass
class Sentence:
    pieces: list[Piece]
    random: Random
    order: float
    alone: bool
    names_another: bool
    takes_over_subject: bool  # it names nobody, so after "my son..." it would be about him


def messages(frames: list[Frame], round_: int) -> Iterator[list[Piece]]:
    """Each sentence has a seed of its own, so that a new one changes few of the messages."""
    for language in LANGUAGES:
        sentences = [
            _sentence(frame, Random(f"{frame.text} {round_} {fill}"))
            for frame in frames
            if frame.language == language
            for fill in range(_fills(frame))
        ]
        group: list[Sentence] = []
        for sentence in sorted(sentences, key=lambda each: each.order):
            if group and not _can_follow(group, sentence):
                yield _message(group, language)
                group = []
            group.append(sentence)
        if group:
            yield _message(group, language)


def _fills(frame: Frame) -> int:
    """More for a sentence that can be filled in more ways."""
    lists = notation.fillers(frame.language)["values"]
    sentences = sum(lists[name].count("|") for name in notation.FILLER.findall(frame.text) if name in SENTENCE_LISTS)
    usual = (
        COMMON_FILLS
        if frame.common or frame.act in FEW_SENTENCES
        else min(FEWEST_FILLS + frame.text.count("|") // 3, MOST_FILLS)
    )
    return usual + len(frame.attributes) // 2 + sentences // 3


def _sentence(frame: Frame, random: Random) -> Sentence:
    lists = notation.fillers(frame.language)
    name = random.choice(frame.attributes) if frame.attributes else ""
    text, act, person = choose(frame.text, random), frame.act, _relative(frame.language, random)
    personal = catalogue.attribute(name).personal
    if act == "tell" and "&" not in text and random.random() < CLIPPED:
        text = SUBJECT.sub("", text)
    speaks_of_self = any(each.who == mentions.SELF for each in mentions.find(fold(text)))
    plain = act == "tell" and not set(text) & set("&*")
    chance, alone = random.random(), act in ALONE or (act == "nothing" and len(frame.text.split("|")[0]) < 3)
    if act in ("ask", "former", "forget") and personal and "&" not in text and chance < RELATIVE:
        text = _about_somebody_else(text, lists)
    elif plain and personal and chance < RELATIVE + STRANGER:
        pronoun = any(each.who == mentions.PRONOUN for each in mentions.find(fold(text)))
        if pronoun or not speaks_of_self:
            text = _wrapped(text, lists, "relative", random)
        elif random.random() < NAMED_EARLIER:
            text = _wrapped(_by_pronoun(text, lists), lists, random.choice(["relative", "earlier"]), random)
        else:
            text = _about_somebody_else(text, lists)
        if chance > RELATIVE and "&" in text:
            act, person = "nothing", pick(lists["values"]["stranger"], random)
    elif plain and not personal and chance < ONCE and name != "family" and not has("lasting", fold(text)):
        text, act, alone = _wrapped(text, lists, "once", random), "once", True
    elif plain and speaks_of_self and chance > 1 - UNSTATED:
        text, act, alone = _wrapped(text, lists, "nothing", random), "nothing", True
    pieces = notation.fill(text, frame.language, act, name, person, random)
    if act == "tell" and not speaks_of_self and any(each.kind == "pronoun" for each in mentions.find(fold(text))):
        for piece in pieces:
            piece.relative = True
    pieces[0].opens = True
    inherits = act == "tell" and personal and not speaks_of_self and "&" not in text
    names_another = "&" in text or "<stranger>" in text or any(piece.relative for piece in pieces)
    pieces = _in_passing(_decorated(pieces, frame.language, random), frame.language, act, random)
    return Sentence(pieces, random, random.random(), alone, names_another, inherits)


def _relative(language: str, random: Random) -> str:
    groups = [words for subject, words in catalogue.words(language)["relatives"].items() if subject != mentions.FRIEND]
    word = pick(random.choice(groups), random)
    return word if word[0] in "我俺" else pick(notation.fillers(language)["glue"]["owner"], random) + word


def _about_somebody_else(text: str, lists: dict[str, Any]) -> str:
    forms = lists["somebody_else"]
    return _by_pronoun(_first_person(forms).sub(lambda found: forms[found[0].lower()][0], text, count=1), lists)


def _by_pronoun(text: str, lists: dict[str, Any]) -> str:
    forms = lists["somebody_else"]
    return _first_person(forms).sub(lambda found: forms[found[0].lower()][1], text)


def _first_person(forms: dict[str, list[str]]) -> re.Pattern[str]:
    longest_first = sorted(forms, key=len, reverse=True)
    return re.compile("|".join(rf"\b{each}\b" if each.isascii() else each for each in longest_first), re.IGNORECASE)


def _wrapped(text: str, lists: dict[str, Any], kind: str, random: Random) -> str:
    return re.sub(r"(?<![a-z])_", lambda _: text, choose(random.choice(lists["around"][kind]), random))


def _decorated(pieces: list[Piece], language: str, random: Random) -> list[Piece]:
    glue, tells = notation.fillers(language)["glue"], pieces[-1].act in ("tell", "sensitive")
    pause = random.choice([", ", " ", ": "] if language == "en" else ["，", "，", " ", ""])
    before, after = random.random(), random.random()
    if before < 0.12 or (tells and before < 0.2):
        pieces = [Piece(pick(glue["lead" if before < 0.12 else "note"], random) + pause), *pieces]
    if after < 0.1 or (tells and after < 0.2):
        pieces = [*pieces, Piece(pick(glue["tail" if after < 0.1 else "then"], random), opens=after >= 0.1)]
    return pieces


def _in_passing(pieces: list[Piece], language: str, act: str, random: Random) -> list[Piece]:
    """Messages that state nothing get the same company, so that it is no hint of a fact."""

    def clause(name: str) -> Piece:
        return Piece(notation.filled(f"<{name}>", language, random), opens=True)

    aside, share = notation.fillers(language)["glue"]["aside"], IN_PASSING.get(act, 0)
    if random.random() < share:
        pieces = [clause("story"), Piece(pick(aside, random)), *pieces]
    if random.random() < share:
        pieces = [*pieces, Piece(pick(aside, random)), clause(random.choice(["request", "request", "story"]))]
    return pieces


def _can_follow(group: list[Sentence], sentence: Sentence) -> bool:
    misleading = sentence.takes_over_subject and any(each.names_another for each in group)
    return sentence.random.random() < JOINED and not (misleading or sentence.alone or group[-1].alone or len(group) > 3)


def _message(group: list[Sentence], language: str) -> list[Piece]:
    random, pieces = group[0].random, list(group[0].pieces)
    for sentence in group[1:]:
        pieces += [Piece(pick(notation.fillers(language)["glue"]["join"], random)), *sentence.pieces]
    if random.random() < 0.2 and pieces[-1].text[-1:].isalnum():
        pieces.append(Piece("." if language == "en" else "。"))
    manner, slangy = random.random(), random.random() < SLANGY
    for piece in pieces:
        if slangy and not piece.role:
            piece.text = _slang(piece.text, notation.fillers(language)["slang"], random)
        piece.text = _english(piece, manner, random) if language == "en" else _chinese(piece.text, manner)
    if language == "en" and manner > 0.6:
        pieces[0].text = pieces[0].text[:1].upper() + pieces[0].text[1:]
    return pieces


def _slang(text: str, forms: dict[str, str], random: Random) -> str:
    return re.sub(
        "|".join(forms), lambda found: pick(forms[found[0]], random) if random.random() < 0.5 else found[0], text
    )


def _english(piece: Piece, manner: float, random: Random) -> str:
    text = piece.text
    if manner < 0.22 and not piece.role:
        text = text.replace("'", "").replace(",", "")
    if len(text) > 8 and not piece.role and random.random() < 0.08 and text[at := random.randrange(1, 8)].isalpha():
        text = text[:at] + text[at + 1 :]
    return text.lower() if manner < 0.35 else text


def _chinese(text: str, manner: float) -> str:
    if manner < 0.35:
        return text.replace("，", "" if manner < 0.2 else " ")
    return _to_traditional.convert(text) if manner > 0.94 else text
