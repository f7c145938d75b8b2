"""A plain yes or no. Consent is decided here, by rule, and never by a classifier or a model."""

import re
from typing import Literal

from chat import commands as c
from chat.readers.builtin import mentions
from chat.tasks import declared
from chat.understanding.wordlists import VERBS, cues, verbs_in
from chat.view import View
from language import options
from language.data import fold
from language.lexical import HAN
from sessions_app.state import Proposal
from shop import items

LONGEST_REPLY = 120
# Any other mark, such as "?", "..." or a doubtful face, means that the answer is not plain.
NEUTRAL_MARKS = re.compile(r"[\s,.!;~#。、\-–—😊🙂🙏😀😃😄😁☺🥰❤🙌🌹\ufe0f\U0001f3fb-\U0001f3ff]*")
SENTENCE_END = re.compile(r"[.!。\n]")
PAUSE = re.compile(rf"[,.!。] ?|(?<=[{HAN}]) +")
# A yes to one of these changes nothing by itself, so it may close a longer message.
HARMLESS = ("person", "resume", "request")
DRAWN_OUT = re.compile(r"([a-z])\1{2,}|(?<=ye)(s)\2|\b(yes|ok)\3+")


def read(view: View) -> c.Command | None:
    """The command for a plain yes to the open question, or None if the message says anything more."""
    return _read(fold(view.text), view)


def among_other_words(view: View) -> c.Confirm | None:
    """A yes that opens a message, as in "Yes. Also, where is my parcel?", or a "confirm" that closes one.

    It counts only if the rest holds no reservation and, as `checks` makes sure, leaves the proposal alone.
    """
    folded = fold(view.text).strip(" .!。")
    end, pauses = _first_sentence_end(folded), [each.start() for each in PAUSE.finditer(folded, 1)]
    cuts = [(folded[:end], folded[end:], False)]
    cuts += [(folded[:at], folded[at:], True) for at in pauses[:1]]
    cuts += [(folded[at:], folded[:at], True) for at in pauses[-1:] if _is_outspoken(folded[at:], view)]
    cuts += [(folded[at:], folded[:at], True) for at in _last_sentence_start(folded)]
    for yes, rest, in_one_breath in cuts:
        objects = cues.has("reservation", rest) or bool(cues["objection"].match(rest.lstrip(" .!。,\n")))
        objects = objects or (in_one_breath and (cues.has("negation", rest) or cues.has("correcting", rest)))
        if says_yes(yes, view) and not objects and ".." not in folded:
            return command if isinstance(command := _read(yes, view), c.Confirm) else None
    return None


def stands_as_a_sentence(view: View) -> bool:
    """Whether a full stop or an "also" parts the yes from the rest of the message."""
    folded = fold(view.text)
    closing = any(says_yes(folded[at:], view) for at in _last_sentence_start(folded.strip(" .!。")))
    return closing or agrees(folded[: _first_sentence_end(folded)], view.state.intent) == "yes"


def says_yes(folded: str, view: View) -> bool:
    """With a "confirm" or a "go ahead" in it, it may name what is proposed."""
    if view.state.proposal and cues.has("confirming", folded):
        folded = _without_details(folded, view.state.proposal, view) or folded
    return agrees(folded, view.state.intent) == "yes"


def _last_sentence_start(folded: str) -> list[int]:
    """Only if that sentence confirms in so many words."""
    starts = [each.end() for each in SENTENCE_END.finditer(folded)][-1:]
    return [at for at in starts if cues.has("confirming", folded[at:]) or _repeats_after_a_yes(folded[at:])]


def _repeats_after_a_yes(folded: str) -> bool:
    return bool(cues["yes"].match(folded.lstrip()) and verbs_in(folded))


def _is_outspoken(folded: str, view: View) -> bool:
    return cues.has("confirming", folded) or view.state.intent in verbs_in(folded)


def _first_sentence_end(folded: str) -> int:
    ends = (SENTENCE_END.search(folded, 1), cues["further"].search(folded, 1))
    return min((each.start() for each in ends if each), default=0)


def leaves_alone(command: c.Command, view: View) -> bool:
    """Whether the proposal is still what the customer wants, given this other command of theirs."""
    if not (isinstance(command, c.Start) and command.task in declared() and declared()[command.task].proposes):
        return not isinstance(command, c.Amend | c.Drop | c.Resume | c.Deny)
    proposal, named = view.state.proposal, command.target.orders
    if proposal is None or not named or proposal.order_id not in named:
        return bool(named)
    theirs, proposed = ({line.index for line in each} for each in (named[proposal.order_id], proposal.items))
    return bool(theirs and proposed) and theirs.isdisjoint(proposed)


def _read(folded: str, view: View) -> c.Command | None:
    state = view.state
    proposal = state.proposal if state.question == "confirmation" else None
    if proposal is None:
        task = "human" if state.question == "person" else None
        last = re.split(r"[.!。,] *(?=\w)", folded)[-1]
        closes = state.question in HARMLESS and agrees(last, task) == "yes" and not cues["no"].match(folded)
        if (
            state.question == "confirm_keep"
            and cues.has("keep_it", folded)
            and _says_no_more(cues["keep_it"].sub("", folded))
        ):
            return _settle(view, agreed=True)
        picks = state.question == "items" and (cues.has("whole", folded) or cues.has("every", folded))
        if not state.question or picks or not (closes or agrees(folded, task)):
            return None
        return _settle(view, agreed=True) or c.Affirm()
    if len(folded) > LONGEST_REPLY or (rest := _without_details(folded, proposal, view)) is None:
        return None
    if not (agreement := agrees(rest, proposal.intent, outright=rest != folded)):
        return None
    doubtful = view.crossed or (agreement == "nod" and state.balked)
    return c.Remark("doubtful_yes") if doubtful else c.Confirm(proposal.id)


def refusal(view: View) -> c.Command | None:
    folded = fold(view.text)[:LONGEST_REPLY]
    rest, refusals = cues["no"].subn(" ", folded)
    rest = cues["nod"].sub(" ", rest) if view.state.question in HARMLESS else rest  # "No, that's fine"
    if refusals and "?" not in rest and not cues.has("other_order", folded) and _says_no_more(rest.replace("..", "")):
        return _settle(view, agreed=False) or c.Deny()
    return None


def agrees(folded: str, task: str | None, *, outright: bool = False) -> Literal["yes", "nod", ""]:
    """The task's own verb is consent too, unless `outright`: "cancel the lamp" may be a new request."""
    if len(folded) > LONGEST_REPLY or cues.has("doubt", folded):
        return ""
    if task and cues["bare_cancel"].fullmatch(folded.strip(" .!。")):
        return ""  # It may mean this dialogue.
    text = DRAWN_OUT.sub(lambda run: run[1] or run[2] or run[3], cues["pleasantry"].sub(" ", folded))
    names = ["yes", "nod", "filler", "doing", *([task] if task in VERBS else []), f"echo_{task}"]
    found = set()
    for _, name, start, end in sorted(_matches(text, names), reverse=True):  # the longest first
        if "\0" not in text[start:end]:
            found.add(name)
            text = text[:start] + "\0" * (end - start) + text[end:]
    if not NEUTRAL_MARKS.fullmatch(text.replace("\0", " ")):
        return ""
    if "yes" in found or (task in found and ("nod" in found or not outright)):
        return "yes"
    return "nod" if "nod" in found else ""


def _matches(text: str, names: list[str]) -> list[tuple[int, str, int, int]]:
    known = [name for name in names if cues.entries("words", name)]
    matches = ((name, cues[name].match(text, at)) for at in range(len(text)) for name in known)
    return [(len(match[0]), name, *match.span()) for name, match in matches if match]


def _without_details(folded: str, proposal: Proposal, view: View) -> str | None:
    """Blanks what only repeats the proposal. None if it names other items, or only some of the proposal's."""
    order = view.order(proposal.order_id)
    values = [proposal.details[name] for name in ("size", "replacement") if name in proposal.details]
    spans = [span for span, _ in options.find(folded, values)]
    if order:
        named = mentions.of_items(folded, view.orders.values())
        indexes = {index for mention in named for number, index in mention.keys if number == order.number}
        proposed = {line.index for line in proposal.items or items.everything(order)}
        if any(order.number not in dict(each.keys) for each in named) or (named and indexes != proposed):
            return None
        lead = folded[: named[0].start].strip() if named else ""
        if len(lead) == 1 or cues["nod"].fullmatch(lead):
            return None  # "Great speaker" and 是音箱 say something about it.
        spans += [(each.start, each.end) for each in named]
        spans += [match.span() for match in re.finditer(re.escape(fold(order.number)), folded)]
    for start, end in spans:
        folded = folded[:start] + " " * (end - start) + folded[end:]
    return folded


def _settle(view: View, *, agreed: bool) -> c.Command | None:
    if view.state.question not in ("confirm_lift", "confirm_keep"):
        return None
    return c.Remark("doubtful_yes") if view.crossed else c.Settle(int(view.state.options[0]), agreed)


def _says_no_more(text: str) -> bool:
    return NEUTRAL_MARKS.fullmatch(cues["filler"].sub(" ", text)) is not None
