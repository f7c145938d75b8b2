"""The first thing done with a message, whichever planner follows: read it, and settle what only code may settle."""

from dataclasses import replace

from chat.dialogue import cues, guests, opening, progress, remembering, repair, replies, rereading, working
from chat.dialogue.desk import Desk
from chat.dialogue.manner import language_for
from chat.dialogue.pressing import read_button
from chat.planning import Reply, Turn
from chat.tools import registry
from chat.understanding.reading import Reading, read
from sessions_app.state import State

# The kind of answer that each question invites. Any other question asks for a field in free text.
EXPECTED = {
    "order": "order",
    "contact": "order",
    "address": "address",
    "size": "size",
    "choice": "choice",
    **dict.fromkeys(("confirmation", "resume", "person", "retry", "confirm_lift", "confirm_keep"), "confirmation"),
}


def interpret(turn: Turn) -> Reply | None:
    """Returns the reply if the turn needs no planner."""
    before = _with_carried_over(turn)
    turn.language = language_for(turn)
    turn.state = replace(before, question=None, options=(), steps=(), misunderstandings=0)
    if opening.is_first_turn(before):
        turn.state = replace(turn.state, status="consulting")
    action = turn.message.extras.get("action")
    meaning = read_button(action, before) if action else (_read(turn.text, before), turn.text)
    desk = turn.desk = Desk(turn, before, *meaning or (Reading(("answer",)), ""))
    rereading.reread(desk)
    turn.understood = list(desk.reading.intents)
    if meaning is None:
        desk.tell("stale_button")
    elif not _settled(desk):
        return None
    working.carry_on(desk)
    return replies.reply(turn)


def _settled(desk: Desk) -> bool:
    _note_mood(desk)
    if desk.turn.customer.is_guest:
        guests.note_claim(desk)
    remembering.listen(desk)
    repaired = repair.apply(desk)
    if _wants_a_person(desk):
        desk.sentences.append(registry.call(desk, "call_person").message)
        return True
    return remembering.settle(desk) or repaired


def _wants_a_person(desk: Desk) -> bool:
    """A handoff silences the assistant, so beside another request it takes the very words."""
    reading = desk.reading
    if "human" not in reading.intents or reading.unsure:
        return False
    if reading.intents[0] == "human" or "human" in cues.named_tasks(desk.text):
        return True
    desk.reading = replace(reading, intents=tuple(intent for intent in reading.intents if intent != "human"))
    return False


def _with_carried_over(turn: Turn) -> State:
    """The greeting offered the unfinished task, so the first message may be the answer to that."""
    state = turn.state
    if opening.is_first_turn(state) and (unfinished := opening.carried_over(turn.customer, turn.session)):
        first, *rest = unfinished
        greeted = bool(turn.history)
        return replace(state, waiting=(replace(first, offers=first.offers + greeted), *rest), question="resume")
    return state


def _read(text: str, state: State) -> Reading:
    expecting = EXPECTED.get(state.question, "free_text") if state.question else None
    task = "human" if state.question == "person" else next(iter(state.intents), None)
    return read(text, expecting=expecting, task=task)


def _note_mood(desk: Desk) -> None:
    reading, turn = desk.reading, desk.turn
    if desk.upset:
        turn.mood = "angry" if reading.angry else "unhappy"
        desk.state = progress.with_risk(replace(desk.state, upset=True))
    else:
        turn.mood = "pleased" if reading.smalltalk == "thanks" else turn.session.mood or "calm"
