"""Reads one message for memory: what it states, asks or wants forgotten."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from language.data import fold
from memory import catalogue
from memory.extraction import features, notes, questions, statements, tagger
from memory.extraction.candidate import LONGEST_VALUE, Candidate
from memory.extraction.cues import has
from memory.extraction.questions import LIKELY, POSSIBLE, Question, Target
from memory.extraction.scope import Passage, is_not_own
from memory.extraction.statements import Context

MOST_STATEMENTS = 20
KINDS = {"colour", "style", "carrier", "brand"}


@dataclass(frozen=True)
class Reading:
    statements: tuple[Candidate, ...] = ()
    question: Question | None = None
    forget: Target | None = None
    private: bool = False  # "don't save that"
    switch_off: bool = False  # "stop remembering things about me"


def read(text: str, at: datetime, *, earlier: Sequence[str] = (), act: str | None = None) -> Reading:
    """`at` is local time, and `earlier` the customer's last few messages in this session, oldest first.

    `act` (tell, ask or forget) is what the intent classifier made of it. It admits looser wording in a question or a
    request to forget, and never changes what is kept, so that a turn and the worker agree.
    """
    passage, tags = Passage(text), tagger.tag(text)
    if tags.skimmed and act in ("ask", "forget"):
        tags = replace(tagger.tag(text, closely=True), values=())
    context = Context(passage, tags, at, earlier)
    if (
        tags.likelihood("switch_off") >= 0.4
        and has("removal", passage.folded)
        and not questions.by_noun(passage.folded)
    ):
        return Reading(switch_off=True)
    if is_private(text) or tags.likelihood("private") >= LIKELY:
        return Reading(private=True, forget=None if tags.values else _taken_back(context))
    stated = _stated(context)
    stated = list({(each.key, each.withdraws): each for each in stated + _corrected(context, stated)}.values())
    stated = stated + _disowned(context, stated) or _reassigned(context)
    if stated and _is_retracted(context):
        return Reading(private=True)
    if forget := _target(context, stated, expected=act == "forget"):
        return Reading(tuple(stated), forget=forget)
    question = _followed_up(context) or questions.asked(passage, tags, expected=act == "ask" and not stated)
    if not stated and not question:
        stated = list(notes.asked_to_remember(passage))
    return Reading(tuple(stated), question)


def read_all(messages: Sequence[tuple[str, datetime, Sequence[str]]]) -> list[Reading]:
    """For a history: each message's text, local time and earlier messages. They are encoded together."""
    tagger.tag_all([text for text, _, _ in messages])
    return [read(text, at, earlier=earlier) for text, at, earlier in messages]


def extract(text: str, at: datetime) -> list[Candidate]:
    """What a text states, taken alone."""
    return list(read(text, at).statements)


def is_sensitive(text: str, *, noun: bool = False) -> bool:
    """Whether it may tell of somebody's health or belief. An allergy is a shopping constraint, and does not count."""
    return statements.is_sensitive(Passage(text), tagger.tag(text, closely=True), noun=noun)


def is_private(text: str) -> bool:
    """Whether it says "don't save that" in so many words. It runs no model, so it may be called in a transaction."""
    return has("private", fold(text))


def kinds(text: str) -> set[str]:
    """The attributes of which it names a value, as "I love teal" names a colour."""
    return features.known_values(text) & KINDS


def reply_style(value: str) -> Literal["brief", "detailed"] | None:
    return "brief" if has("brief", fold(value)) else "detailed" if has("detailed", fold(value)) else None


def warm_up() -> None:
    """Trains the tagger, or loads it, so that no customer waits for that."""
    read("I live in Leeds, 我住在杭州", datetime.now().astimezone())


def _stated(context: Context) -> list[Candidate]:
    own = list(notes.by_shops_patterns(context.passage))
    values = tuple(each for each in context.tags.values if not any(each.start in clause for _, clause in own))
    tagged = statements.found(replace(context, tags=replace(context.tags, values=values)))
    best: dict[tuple[str, bool], Candidate] = {}
    for each in (*notes.instructions(context.passage), *(candidate for candidate, _ in own), *tagged):
        corrects = not each.doubtful and (each.changed or each.attribute not in statements.LIKINGS)
        earlier = best.get((each.key, each.withdraws))
        if earlier is None or corrects or (earlier.doubtful and not each.doubtful):  # Of two tastes, the first stands.
            best[each.key, each.withdraws] = each
    found = list(best.values())
    if any(each.withdraws and not each.lifts_every_allergy for each in found):
        found = [each for each in found if not each.lifts_every_allergy]
    return found[:MOST_STATEMENTS]


def _previous(context: Context) -> Reading:
    return read(context.earlier[-1], context.at, earlier=context.earlier[:-1]) if context.earlier else Reading()


def _corrected(context: Context, stated: list[Candidate]) -> list[Candidate]:
    """ "Oops, 43" takes its attribute from the statement, or the question, before it."""
    bare = [each for each in context.tags.values if each.role == "bare" and each.certainty >= statements.OFFER]
    if not bare:
        return []
    words = context.passage.text[bare[0].start : bare[0].end][:LONGEST_VALUE]
    previous = Reading(tuple(stated)) if stated else _previous(context)
    keys = [(each.subject, each.attribute, each.value) for each in previous.statements if not each.withdraws]
    keys += [(asked.subject, name, words) for asked in filter(None, [previous.question]) for name in asked.attributes]
    fitting = [
        Candidate(subject=subject, attribute=name, value=words)
        for subject, name, old in keys
        if statements.fits(name, words) and not catalogue.attribute(name).many and _looks(old) == _looks(words)
    ]
    doubtful = not previous.question and (bare[0].certainty < statements.KEEP or len(fitting) > 1)
    return [
        each.model_copy(update={"doubtful": doubtful}) for each in (fitting[:1] if previous.question else fitting[-1:])
    ]


def _looks(value: str) -> tuple[bool, bool]:
    return any(map(str.isdigit, value)), value.isascii()


def _reassigned(context: Context) -> list[Candidate]:
    """ "No, that's my husband's" moves what was just said from the customer to him."""
    relatives = [each.who for each in context.passage.people if each.is_relative]
    if not relatives or context.tags.likelihood("reassign") < LIKELY:
        return []
    mistaken = [each for each in _previous(context).statements if each.subject == "self" and not each.withdraws]
    return [
        each.model_copy(update=change)
        for each in mistaken
        if catalogue.attribute(each.attribute).personal
        for change in ({"withdraws": True}, {"subject": relatives[0]})
    ]


def _disowned(context: Context, stated: list[Candidate]) -> list[Candidate]:
    """What is said to be a relative's "and not mine" is taken from the customer, should it be held of them."""
    theirs = [each for each in stated if each.subject not in ("self", "order") and not each.withdraws]
    change = {"subject": "self", "withdraws": True}
    return [each.model_copy(update=change) for each in theirs if is_not_own(context.passage)]


def _followed_up(context: Context) -> Question | None:
    """ "And my son?" is the previous question about somebody else."""
    if context.tags.likelihood("follow_up") < 2 * POSSIBLE or not (question := _previous(context).question):
        return None
    return replace(question, subject=next((each.who for each in context.passage.people if each.is_relative), "self"))


def _is_retracted(context: Context) -> bool:
    """ "I'm Jo, but don't keep my name": a request to forget that follows the statement is about it."""
    last = context.tags.clauses[-1]
    follows = all(each.end <= last.start for each in context.tags.values)
    removal = has("removal", context.passage.folded[last.start :])
    likely = last.acts["forget"] + last.acts["private"] >= LIKELY
    named = {name for each in context.tags.values for name in list(each.attributes)[:1]}
    return follows and removal and likely and next(iter(last.attributes)) in named


def _target(context: Context, stated: list[Candidate], *, expected: bool) -> Target | None:
    if not (target := questions.to_forget(context.passage, context.tags, expected=expected)):
        return None
    if stated and (target.scope != "named" or {each.attribute for each in stated} >= set(target.about.attributes[:1])):
        return None  # "forget Leeds, I live in York": the new value replaces the old
    if target.scope == "last":
        previous = _previous(context)
        return replace(target, about=previous.question or Question()) if expected or previous.statements else None
    return target


def _taken_back(context: Context) -> Target | None:
    """With no fact beside it, "don't save that" is about the one that it names, or else the message before."""
    if target := questions.to_forget(context.passage, context.tags, expected=False):
        return target
    alone = all(clause.acts["private"] > 0.5 or clause.end - clause.start < 8 for clause in context.tags.clauses)
    return Target("last") if alone and context.earlier else None
