"""What a message tells memory, asks of it or wants forgotten, beside what else it asks for."""

from dataclasses import replace

from django.utils import timezone

from chat import commands as c
from chat import goods
from chat.readers.builtin import exchange_words, forget_words, mentions, remarks
from chat.readers.builtin.asking import Ask
from chat.readers.builtin.parsing import Parsed
from chat.tasks import declared
from chat.understanding.guessing import CERTAIN, SURE
from chat.understanding.wordlists import cues
from chat.view import View
from language import options
from language.data import LANGUAGES, fold
from memory import extraction
from memory.extraction import Candidate, Question, Target
from memory.facts import Fact, label

LONGEST_DENIAL = 60
TAUGHT = ("invoice_title", "tax_number")
TASTES = ("avoids", "colour", "dislikes", "likes", "never", "only")


def read(parsed: Parsed, asks: list[Ask], view: View) -> list[c.Command]:
    label = next((each.label for each in asks if each.family == "memory"), "")
    act, busy = label.removeprefix("memory.").replace("visit", "ask") or None, bool(view.state.requests)
    local = timezone.localtime(view.message.sent_at)
    reading = extraction.read(view.text, local, earlier=view.said_before[-3:], act=act)
    if asks and not label and not (reading.statements or parsed.has("memory_talk") or parsed.has("deleting")):
        reading = replace(reading, forget=None, private=extraction.is_private(view.text))  # 不要了 is about the order.
    if label == "memory.visit":
        this_visit = reading.question and reading.question.visit == "this" and view.said_before
        return [c.Recall(Question(wants="said", visit="this")) if this_visit else c.AskVisit()]
    if reading.switch_off and parsed.has("memory_talk"):
        return [c.StopRemembering()]
    if keys := forget_words.keys(parsed, asks, reading, view):
        others = tuple(each for each in reading.statements if each.key not in keys)
        passing = tuple(each for each in reading.statements if each.key in keys)
        return [
            *([c.Remember(others, passing=passing)] if reading.statements else []),
            c.Forget(Target("named", keys=keys)),
        ]
    is_a_request = any(each.by_its_verb for each in asks) and not parsed.has("not_me")
    if not is_a_request and (wrong := _denied(parsed, reading.statements, view)):
        others = tuple(each for each in reading.statements if each.key not in [fact.key for fact in wrong])
        return [c.Unlearn(tuple(fact.id for fact in wrong)), *([c.Remember(others)] if others else [])]
    noted = [c.Remember(reading.statements, reading.private)] if reading.statements or reading.private else []
    if reading.forget and not (busy and reading.forget.scope == "last" and act != "forget"):
        return [*noted, c.Forget(None if forget_words.spared(parsed) else reading.forget)]
    if (question := reading.question) and _may_ask_memory(asks, parsed):
        about_a_visit = question.visit == "last" and not question.words and view.visits
        return [*noted, c.AskVisit() if about_a_visit else c.Recall(_whose(question, parsed, view))]
    return [c.Forget(None)] if act == "forget" and not (noted or busy) else [*noted]


def other_asks(asks: list[Ask], memory: list[c.Command]) -> list[Ask]:
    """Beside a question to memory or a request to forget, only a certain request counts."""
    if all(isinstance(each, c.Remember | c.Unlearn) for each in memory):
        return asks
    certain = [each for each in asks if each.family != "memory" and each.chance >= CERTAIN]
    return [each for each in certain if each.by_its_verb or (len(asks) > 1 and not each.own[0].has("deleting"))]


def apart_from(main: list[c.Command], memory: list[c.Command], parsed: Parsed, view: View) -> list[c.Command]:
    """Sets aside the statements that are only part of a request, such as the size that it asks for."""

    def sorted_out(note: c.Remember) -> c.Remember:
        passing = tuple(each for each in note.statements if any(_belongs_to(one, each, parsed, view) for one in main))
        statements = tuple(each for each in note.statements if each not in passing)
        return replace(note, statements=statements, passing=(*note.passing, *passing))

    return [sorted_out(each) if isinstance(each, c.Remember) else each for each in memory]


def _denied(parsed: Parsed, stated: tuple[Candidate, ...], view: View) -> list[Fact]:
    """Of the memories just noted or used, those that it says are wrong without giving another value."""
    telling = [each for each in parsed.clauses if not (each.has("question") or each.guess.family == "product")]
    denials, not_me = [each.folded for each in telling if each.has("denial")], parsed.has("not_me")
    last = view.history[-1].extras if view.history else {}
    just_said = (last.get("memory_ids") or view.state.noted[-1:]) if not_me and last.get("remembered") else ()
    recent = {*view.state.noted, *just_said} if not_me or any(len(each) < LONGEST_DENIAL for each in denials) else set()
    facts = [each for each in view.facts if each.id in recent] if recent else []
    wrong = [each for each in facts if any(_names(denial, each) for denial in denials)]
    wrong = wrong or [each for each in facts if each.id in just_said and each.subject == "self"]
    anothers = not_me and not (stated and all(each.withdraws for each in stated))  # Else it has only ended.
    return [each for each in wrong if not any(_corrects(statement, each, anothers) for statement in stated)]


def _names(folded: str, fact: Fact) -> bool:
    labels = (fold(label(f"self.{fact.key.split('.')[1]}", language)) for language in LANGUAGES)
    return fold(fact.value) in folded or any(each.split()[-1] in folded for each in labels)


def _corrects(statement: Candidate, fact: Fact, anothers: bool) -> bool:
    if statement.key != fact.key or (anothers and not statement.attribute.endswith("_size")):
        return False
    return statement.withdraws or not options.same(statement.value, fact.value)


def _whose(question: Question, parsed: Parsed, view: View) -> Question:
    """A question about "her" is about the relative last spoken of, or else the only one whom we know."""
    if question.subject != "self" or not (who := exchange_words.wearer(parsed.whole.text, view).get("wearer")):
        return question
    known = {each.subject for each in view.facts} - {"self", "order"}
    return replace(question, subject=known.pop() if who == goods.SOMEONE and len(known) == 1 else who)


def _belongs_to(command: c.Command, statement: Candidate, parsed: Parsed, view: View) -> bool:
    fields = command.fields if isinstance(command, c.Start | c.Amend) else {}
    if statement.subject == "order":
        return "wish" in fields  # The ticket holds it.
    is_after_sale = isinstance(command, c.Start | c.Amend | c.Report | c.Confirm | c.Drop)
    if is_after_sale and statement.attribute == "budget" and not parsed.has("spending"):
        return True  # "That's $250 of stuff!"
    if is_after_sale and statement.doubtful and not (parsed.has("lasting") or parsed.has("wears")):
        return True  # It is not worth a question in the middle of a task.
    if statement.attribute.startswith("delivery_") and "wish" in fields:
        return (parsed.has("question") or parsed.has("asking")) and not parsed.has("lasting")
    if statement.attribute in TAUGHT and fields.keys() & {"title", "tax_number"}:
        return True  # The request teaches them, once it is confirmed.
    if statement.attribute == "name":
        return statement.value in fields.get("address", "")
    if statement.attribute.endswith("_size"):
        asked_for = [
            fields.get("size", ""),
            fields.get("size_bought", ""),
            *(command.options if isinstance(command, c.AskProduct) else ()),
        ]
        exchanging = view.state.intent == "exchange" and isinstance(command, c.Amend)
        is_asked_for = exchanging or any(options.same(each, statement.value) for each in asked_for if each)
        return is_asked_for and not parsed.has("wears")
    task = command.task if isinstance(command, c.Start) else view.state.intent if isinstance(command, c.Amend) else None
    complains = isinstance(command, c.Report) or (task is not None and declared()[task].by_item)
    if statement.attribute not in TASTES or not complains or parsed.has("lasting"):
        return False
    said = fold(statement.value)
    named = {
        at: (parsed.whole.folded[each.start : each.end], ()) for at, each in enumerate(parsed.items) if not each.weak
    }
    return bool(mentions.find(said, named)) or cues.has("pronoun", said)


def _may_ask_memory(asks: list[Ask], parsed: Parsed) -> bool:
    sure = {each.family for each in asks if each.chance >= CERTAIN}
    if any(each in ("product", "report") or (each in declared() and declared()[each].proposes) for each in sure):
        return False
    if any(each.family == "product" and each.own[0].has("stock") for each in asks):
        return False
    guess = parsed.whole.guess
    if guess.family == "product" and guess.chance >= SURE and any(not each.weak for each in parsed.products):
        return False  # "How tall is the lamp?"
    if guess.label == "answer.unknown" and guess.chance >= SURE:
        return False
    is_something_else = guess.chance >= CERTAIN and (
        guess.family not in ("answer", "other") or guess.label in remarks.REMARKS
    )
    return any(each.family == "memory" for each in asks) or not (sure or is_something_else)
