"""What a message tells memory, asks of it or wants forgotten, beside what else it asks for."""

from dataclasses import replace

from django.utils import timezone

from chat import commands as c
from chat.readers.builtin import mentions, remarks
from chat.readers.builtin.asking import Ask
from chat.readers.builtin.parsing import Parsed
from chat.tasks import declared
from chat.understanding.guessing import CERTAIN
from chat.understanding.wordlists import cues
from chat.view import View
from language import options
from language.data import fold
from memory import extraction
from memory.extraction import Candidate

TASTES = ("avoids", "dislikes", "likes", "never", "only")


def read(parsed: Parsed, asks: list[Ask], view: View) -> list[c.Command]:
    label = next((each.label for each in asks if each.family == "memory"), "")
    if label == "memory.visit":
        return [c.AskVisit()]
    act, busy = label.removeprefix("memory.") or None, bool(view.state.requests)
    local = timezone.localtime(view.message.sent_at)
    reading = extraction.read(view.text, local, earlier=view.said_before[-3:], act=act)
    if reading.switch_off:
        return [c.StopRemembering()]
    noted = [c.Remember(reading.statements, reading.private)] if reading.statements or reading.private else []
    if reading.forget and not (busy and reading.forget.scope == "last" and act != "forget"):
        return [*noted, c.Forget(reading.forget)]
    if (question := reading.question) and _may_ask_memory(asks, parsed):
        about_a_visit = question.visit == "last" and not question.words and view.visits
        return [*noted, c.AskVisit() if about_a_visit else c.Recall(question)]
    return [c.Forget(None)] if act == "forget" and not (noted or busy) else [*noted]


def other_asks(asks: list[Ask], memory: list[c.Command]) -> list[Ask]:
    """Beside a question to memory or a request to forget, only a certain request counts."""
    if all(isinstance(each, c.Remember) for each in memory):
        return asks
    certain = [each for each in asks if each.family != "memory" and each.chance >= CERTAIN]
    return [each for each in certain if each.by_its_verb or len(asks) > 1]


def apart_from(main: list[c.Command], memory: list[c.Command], parsed: Parsed) -> list[c.Command]:
    """Sets aside the statements that are only part of a request, such as the size that it asks for."""

    def sorted_out(note: c.Remember) -> c.Remember:
        passing = tuple(each for each in note.statements if any(_belongs_to(one, each, parsed) for one in main))
        return replace(note, statements=tuple(s for s in note.statements if s not in passing), passing=passing)

    return [sorted_out(each) if isinstance(each, c.Remember) else each for each in memory]


def _belongs_to(command: c.Command, statement: Candidate, parsed: Parsed) -> bool:
    fields = command.fields if isinstance(command, c.Start | c.Amend) else {}
    if statement.attribute == "name":
        return statement.value in fields.get("address", "")
    if statement.attribute.endswith("_size"):
        asked_for = [fields.get("size", ""), *(command.options if isinstance(command, c.AskProduct) else ())]
        return any(options.same(each, statement.value) for each in asked_for if each) and not parsed.has("wears")
    complains = isinstance(command, c.Report) or (isinstance(command, c.Start) and declared()[command.task].by_item)
    if statement.attribute not in TASTES or not complains or parsed.has("lasting"):
        return False
    said = fold(statement.value)
    named = {at: (parsed.whole.folded[each.start : each.end], ()) for at, each in enumerate(parsed.items)}
    return bool(mentions.find(said, named)) or cues.has("pronoun", said)


def _may_ask_memory(asks: list[Ask], parsed: Parsed) -> bool:
    sure = {each.family for each in asks if each.chance >= CERTAIN}
    if any(each in ("product", "report") or (each in declared() and declared()[each].proposes) for each in sure):
        return False
    guess = parsed.whole.guess
    is_something_else = guess.chance >= CERTAIN and (
        guess.family not in ("answer", "other") or guess.label in remarks.REMARKS
    )
    return any(each.family == "memory" for each in asks) or not (sure or is_something_else)
