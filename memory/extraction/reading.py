"""Reads one message for memory: what it states, asks or wants forgotten."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from language import lexical
from memory import catalogue, grammar
from memory.extraction import clauses, rules
from memory.extraction.candidate import Candidate
from memory.extraction.questions import Question, Target
from memory.grammar import has

LONGEST_QUESTION = 300


@dataclass(frozen=True)
class Reading:
    statements: tuple[Candidate, ...] = ()
    question: Question | None = None
    forget: Target | None = None
    private: bool = False  # "don't save that"
    switch_off: bool = False  # "stop remembering things about me"


def read(text: str, at: datetime, *, earlier: Sequence[str] = (), act: str | None = None) -> Reading:
    """`earlier` is the customer's last few messages in this session, oldest first. `act` is tell, ask or forget."""
    folded = grammar.fold(text)[-LONGEST_QUESTION:]
    harks_back = act == "forget" or any(has(cue, folded) for cue in ("correction", "follow_up", "forget"))
    previous = earlier[-1] if harks_back and earlier else ""
    if has("switch_off", folded):
        return Reading(switch_off=True)
    if is_private(text) and (len(list(clauses.sentences(text))) > 1 or rules.extract(text, at)):
        return Reading(private=True)
    stated = rules.extract(text, at) or _corrected(text, previous, at) or (rules.stances(text) if act == "tell" else [])
    if forget := _target(folded, previous, at, act, stated):
        return Reading(tuple(stated), forget=forget)
    return Reading(tuple(stated), None if stated else _question_in(folded, grammar.fold(previous), act))


def read_all(messages: Sequence[tuple[str, datetime, Sequence[str]]]) -> list[Reading]:
    """For a history: each message's text, local time and earlier messages."""
    return [read(text, at, earlier=earlier) for text, at, earlier in messages]


def people(text: str) -> list[str]:
    named = (each.subject for each in clauses.mentions(grammar.fold(text)))
    return list(dict.fromkeys(each for each in named if each and each not in ("self", "earlier")))


def is_sensitive(text: str) -> bool:
    return has("condition", grammar.fold(text))


def is_private(text: str) -> bool:
    return has("private", grammar.fold(text))


def kinds(text: str) -> set[str]:
    """The attributes of which it names a value, as "I love teal" names a colour."""
    return {each.name for each in catalogue.attributes().values() if each.values.search(grammar.fold(text))}


def reply_style(value: str) -> Literal["brief", "detailed"] | None:
    return "brief" if has("brief", value) else "detailed" if has("detailed", value) else None


def warm_up() -> None:
    for text in ("I live in Leeds", "我住在杭州"):
        read(text, datetime.now().astimezone())


def _is_about_memory(folded: str) -> bool:
    if not has("asks", folded):
        return False
    if has("asks_all", folded) or has("asks_past", folded):
        return True
    return has("asks_self", folded) and not has("asks_shop", folded) and bool(_about(folded).attributes)


def _about(folded: str) -> Question:
    catalogued = catalogue.attributes().values()
    named = [each.name for each in catalogued if each.names.search(folded)]
    hinted = [each.name for each in catalogued if each.asks.search(folded)]
    specific = [name for name in hinted if name not in ("only", "favourite", "likes", "dislikes")]
    lengths = {
        name: max(len(m[0]) for at in range(len(folded)) if (m := catalogue.attribute(name).asks.match(folded, at)))
        for name in specific
    }
    closest = [name for name in specific if lengths[name] == max(lengths.values())]
    rest = grammar.cue("relative", section="subjects").sub(" ", folded)
    question = Question(
        subject=next(iter(people(folded)), "self"),
        attributes=tuple(named or closest or hinted[:1]),
        words=frozenset(lexical.words(grammar.cue("question_filler").sub(" ", rest))),
        visit="this" if has("just_now", folded) else "last" if has("last_time", folded) else "",
        text=folded,
    )
    if has("asks_past", folded):
        return replace(question, wants="said")
    if has("asks_all", folded) and not question.attributes:
        return replace(question, wants="everything")
    return replace(question, wants="former") if has("formerly", folded) else question


def _question_in(folded: str, before: str, act: str | None) -> Question | None:
    if has("follow_up", folded) and clauses.mentions(folded) and _is_about_memory(before):
        now = _about(folded)
        return now if now.attributes else replace(_about(before), subject=now.subject)
    loosely = has("asks", folded) or (act == "ask" and bool(clauses.mentions(folded)))
    return _about(folded) if _is_about_memory(folded) or (act and loosely) else None


def _target(folded: str, previous: str, at: datetime, act: str | None, stated: list[Candidate]) -> Target | None:
    verb = None if has("instruction", folded) else grammar.cue("forget").search(folded)
    if not verb and not (act == "forget" and has("removal", folded) and not _is_about_memory(folded)):
        return None
    words = folded
    if verb:
        before, after = folded[: verb.start()], folded[verb.end() :].strip()
        named_before = _about(before).attributes and not _about(after).attributes
        follows = any(map(str.isalnum, grammar.cue("trailer").sub("", f" {after}")))
        words = after if follows and not named_before else before
    if not act and (has("dropping", words) or has("asks_shop", words)):
        return None
    if stated:
        words = next((part.folded for each in clauses.sentences(words) for part in clauses.clauses(each)), "")
        named = set(_about(words).attributes)
        if not named or named & {each.attribute for each in stated}:
            return None
    if has("forget_last", words):
        asked = _about(grammar.fold(previous)) if _is_about_memory(grammar.fold(previous)) else Question()
        return Target("last", asked) if act or rules.extract(previous, at) else None
    about = replace(_about(words), wants="said" if has("asks_past", folded) else "fact")
    if (
        has("forget_all", words)
        and about.subject == "self"
        and not about.attributes
        and not about.words - {"memori", "记忆", "信息", "清空", "一切"}
    ):
        return Target("everything") if act or has("about_memory", words) or clauses.mentions(words) else None
    keys = frozenset(each.key for each in rules.extract(words.removeprefix("that "), at))
    return Target("named", about, keys)


def _corrected(text: str, previous: str, at: datetime) -> list[Candidate]:
    folded = grammar.fold(text)
    if not (lead := grammar.cue("correction").match(folded)):
        return []
    if not (value := re.match(r"[\w. ]{1,30}?(?=[码号]?[了吧]?(?:\W*$|,| not | now\b))", folded[lead.end() :])):
        return []
    words = text[lead.end() : lead.end() + value.end()]
    found = [
        new
        for old in rules.extract(previous, at)
        if not catalogue.attribute(old.attribute).many and old.value[0].isdigit() == words[0].isdigit()
        for new in rules.extract(previous.replace(old.value, words), at)
        if new.key == old.key
    ]
    if not found and (words[0].isdigit() or lead[0].endswith("是")) and _is_about_memory(grammar.fold(previous)):
        question = _about(grammar.fold(previous))
        found = [
            each.model_copy(update={"subject": question.subject})
            for name in question.attributes[-1:]
            for each in rules.extract(
                f"{catalogue.attribute(name).label(lexical.language_of(text) or 'en')}:{words}", at
            )
        ]
    return found if len(found) == 1 else []
