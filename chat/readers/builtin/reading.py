"""Reads one message, in the light of the open question, into commands."""

from chat import commands as c
from chat.commands import Reading
from chat.readers import consent
from chat.readers.builtin import (
    asking,
    between_tasks,
    circumstances,
    during_a_task,
    memory_words,
    order_words,
    remarks,
    unclear,
)
from chat.readers.builtin.asking import Ask
from chat.readers.builtin.parsing import Parsed, parse
from chat.understanding import phrases
from chat.understanding.guessing import CERTAIN
from chat.view import View
from customers.vault import references
from language.data import fold
from sessions_app import photos

# The intents of the API that some labels are reported as.
UNDERSTOOD = {"refund.fault": "repair", "request": "other"}


def read(view: View) -> Reading:
    state = view.state
    photo = [c.Remark("sent_photo")] if view.message.extras.get("photos") else []
    if photo and photos.is_caption(view.text):
        return Reading.of(*photo)
    plain = consent.read(view) or consent.refusal(view)
    if plain and (state.question or state.requests):
        return Reading.of(*photo, plain)
    if not (state.question or state.requests) and consent.agrees(fold(view.text), None) and not state.listed:
        return Reading.of(*photo, otherwise="smalltalk")
    parsed = parse(view.text, view)
    asks = circumstances.apply(asking.find(parsed, view), parsed, view)
    if plain and not (state.current_step == "answered" and asking.families(asks) == {"cancel_order"}):
        return Reading((*photo, plain), ("smalltalk",))
    memory = memory_words.read(parsed, asks, view)
    asks = memory_words.other_asks(asks, memory)
    main = (during_a_task if state.in_hand else between_tasks).read(asks, parsed, view)
    if any(isinstance(each, c.AskVisit | c.Recall | c.Forget) for each in memory):  # It is no part of a complaint.
        main = [each for each in main if not (isinstance(each, c.Amend) and each.fields.keys() & {"complaint", "wish"})]
    proof = _proof(parsed, view)
    if not (main or memory or photo or (proof and state.in_hand)):
        main = unclear.read(asks, parsed, view)
    elif not main and memory and all(isinstance(each, c.Remember) for each in memory):
        main = unclear.beside_a_statement(parsed, view)
    commands = [*photo, *_mood(parsed, asks), *proof, *memory_words.apart_from(main, memory, parsed, view), *main]
    return Reading(tuple(commands), _understood(commands, asks, parsed, view))


def _mood(parsed: Parsed, asks: list[Ask]) -> list[c.Command]:
    complains = any(each.guess.family == "complaint" and each.guess.chance >= CERTAIN for each in parsed.clauses)
    if "complaint" in asking.families(asks) or ((parsed.has("angry") or complains) and not remarks.is_pleased(parsed)):
        return [c.Upset(angry=parsed.has("angry"))]
    return []


def _proof(parsed: Parsed, view: View) -> list[c.Command]:
    """A guest's order number and contact details."""
    if not view.customer.is_guest:
        return []
    claim, folded = view.state.claim, parsed.whole.folded
    contacts = [each for each in references.find(parsed.whole.text) if each.kind in ("EMAIL", "PHONE")]
    known = order_words.by_number(folded, list(view.orders.values()))
    number = "" if known else order_words.unknown_number(folded, beside_a_product=False)
    phones = [each for each in contacts if each.kind == "PHONE"]
    one_too_many = len(contacts) + ("contact" in claim) > 1
    if phones and one_too_many and not (number or "number" in claim or view.orders):
        number = phones[-1].text  # An order number that looks like a phone number was masked as one.
        contacts.remove(phones[-1])
    return [c.Prove(number, contacts[-1].text if contacts else "")] if number or contacts else []


def _understood(commands: list[c.Command], asks: list[Ask], parsed: Parsed, view: View) -> tuple[str, ...]:
    """The requests that were found, the likeliest first. With none, what was done about the message."""
    done = Reading.of(*commands, otherwise="answer" if view.state.in_hand else "smalltalk").understood
    if done == ("answer",) and view.state.requests:
        return done
    weights = asking.weighed(parsed)
    labels = {each.label: weights.get(each.family, 1) for each in asks}
    if not asks and done[0] not in ("smalltalk", "answer"):
        labels = {parsed.whole.guess.label_in(each): weights[each] for each in asking.likeliest(parsed)[:1]}
    if any(isinstance(each, c.Upset) for each in commands):
        labels.setdefault("complaint", weights.get("complaint", 0))
    intents = [UNDERSTOOD.get(each) or phrases.intent_of(each) for each in sorted(labels, key=lambda k: -labels[k])]
    also = ["memory"] if "memory" in done else []
    return tuple(dict.fromkeys([*intents, *also] or done))
