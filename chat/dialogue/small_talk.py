"""Greetings, thanks and apologies: what a person would say around the business in hand."""

from chat.dialogue import cues, opening
from chat.dialogue.desk import Desk
from chat.tasks import Task


def open_reply(desk: Desk, tasks: list[Task]) -> None:
    reading = desk.reading
    if desk.upset and desk.before.question != "complaint":
        desk.tell("sorry")
    elif tasks and reading.smalltalk == "greeting" and not desk.voice.brief and tasks[0].name != "memory":
        _greet(desk)


def answer(desk: Desk) -> bool:
    """Says whether the message was one that needs no more than a kind word."""
    reading = desk.reading
    if reading.smalltalk == "greeting":
        _greet(desk)
        _invite(desk)
    elif reading.smalltalk == "goodbye":
        _say_goodbye(desk)
    elif reading.smalltalk:
        desk.tell(reading.smalltalk)
    elif desk.task:
        return _answer_during_task(desk)
    elif reading.act in ("affirm", "deny", "hesitate") or desk.sentences:
        desk.tell("no_rush" if reading.act == "hesitate" else "how_can_i_help" if desk.sentences else "acknowledged")
        if desk.upset:
            desk.buttons = list(opening.menu(desk.voice))
    elif reading.intents[0] == "smalltalk":
        desk.tell("chat")
    else:
        return False
    return True


def _answer_during_task(desk: Desk) -> bool:
    """The open question follows."""
    reading = desk.reading
    if cues.has("dont_know", desk.text):
        desk.tell("no_problem")
    elif reading.act == "correct":
        desk.tell("what_to_change")
    elif reading.act == "affirm" and desk.state.proposal:
        desk.tell("please_be_clear")
    return bool(reading.act or desk.sentences or reading.intents[0] == "smalltalk")


def _greet(desk: Desk) -> None:
    turn = desk.turn
    again = not turn.history and opening.has_been_here(turn.customer, turn.session)
    desk.tell("hello_again" if again else "hello")


def _invite(desk: Desk) -> None:
    if not (desk.task or (desk.state.waiting and not desk.turn.history)):
        desk.tell("how_can_i_help")
        desk.buttons = list(opening.menu(desk.voice))


def _say_goodbye(desk: Desk) -> None:
    if desk.task and desk.task.proposes:
        desk.tell("unfinished_goodbye")
    elif desk.task is None:
        desk.update(status="finished", phase="closing")
    desk.tell("goodbye")
    desk.leaving = True
