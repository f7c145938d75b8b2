"""Not sure what was meant: offer the two best readings, or admit it, and the second time offer a person."""

from dataclasses import replace

from chat.dialogue import choosing, cues, opening, progress
from chat.dialogue.desk import Desk
from chat.planning import Button
from chat.tasks import declared

SHORTEST_NEW_REQUEST_BYTES = 12


def safe_guess(desk: Desk) -> tuple[str, ...]:
    """The best reading, where acting on it costs the customer nothing if it is wrong."""
    best = desk.reading.intents[0]
    if desk.task and desk.task.name in desk.reading.unsure:
        return ()
    if len(named := cues.named_tasks(desk.text) & set(desk.reading.unsure) - {"human"}) == 1:
        return tuple(named)
    matches = choosing.find(desk, desk.text).matches
    if len(matches) == 1 and matches[0].status in ("pending", "shipped") and _could_only_be_late(desk):
        return ("track_order",)
    if best in ("track_order", "policy") and "track_order" in desk.reading.unsure and choosing.find(desk, desk.text).by:
        return ("track_order",)
    if best == "policy" or (desk.memory and desk.memory.kind not in ("nothing", "unknown") and best == "memory"):
        return (best,)
    return ()


def _could_only_be_late(desk: Desk) -> bool:
    """Torn between a refund and an exchange, for something that has not arrived and has no fault named."""
    finds_fault = cues.has("fault", desk.text) or cues.has("size_wanted", desk.text)
    return set(desk.reading.unsure) == {"refund", "exchange"} and not finds_fault and not cues.named_tasks(desk.text)


def has_readings(desk: Desk) -> bool:
    """Whether the likeliest reading is a request, and other than the one in hand."""
    reading = desk.reading
    too_short_to_leave_a_task = len(desk.text.encode()) < SHORTEST_NEW_REQUEST_BYTES
    in_hand = desk.task is not None and (desk.task.name in reading.unsure or too_short_to_leave_a_task)
    return bool(reading.unsure) and reading.intents[0] in declared() and not in_hand


def offer_readings(desk: Desk) -> None:
    voice = desk.voice
    tasks = [declared()[name] for name in desk.reading.unsure if name in declared()]
    if not tasks or desk.before.misunderstandings:
        admit(desk)
        return
    if cues.has("fault", desk.text) and not desk.sentences:
        desk.tell_kindly("sorry_to_hear")
    offers = dict(zip(("first", "second"), (voice.say("offer", task) for task in tasks), strict=False))
    desk.tell("choose" if len(tasks) == 2 else "did_you_mean", **offers)
    buttons = [Button(voice.say("button", task), f"choose:{task.name}") for task in tasks]
    desk.expect("choice", *buttons, options=tuple(task.name for task in tasks))
    desk.update(misunderstandings=1, stop_reason="need_info")
    if desk.task is None and len(matches := choosing.find(desk, desk.text).matches) == 1:
        desk.update(order_id=matches[0].number)


def apply_choice(desk: Desk) -> None:
    """Once the customer has chosen a reading, their earlier message is read that way, so nothing is asked twice."""
    options, reading = desk.before.options, desk.reading
    if desk.before.question != "choice":
        return
    named = [name for name in reading.intents if name in declared() and not reading.unsure]
    if not named and cues.has("second", desk.text):
        named = list(options[1:])
    elif not named and (cues.has("first", desk.text) or reading.act == "affirm"):
        named = list(options[:1])
    if len(named) != 1 or (named[0] not in options and not declared()[named[0]].proposes):
        return
    earlier = [said.text for said in desk.turn.history if said.role == "customer"][-1:]
    if not choosing.names_an_order(choosing.find(desk, desk.text)) or reading.intents == ("answer",):
        desk.text = "\n".join([*earlier, "" if reading.intents == ("answer",) else desk.text])
    desk.reading = replace(reading, intents=(named[0],), unsure=(), clauses=(), act=None)


def admit(desk: Desk) -> None:
    desk.unanswered = True
    desk.update(misunderstandings=desk.before.misunderstandings + 1)
    if desk.state.misunderstandings >= progress.TOO_MANY:
        desk.tell("still_lost")
        desk.tell("offer_person")
        desk.expect("person", desk.task_button("human"))
        desk.update(stop_reason="too_many_failures")
    elif desk.task and desk.reading.intents == ("other",) and cues.has("question", desk.text):
        desk.tell("no_article")
    elif desk.task:
        desk.tell("please_be_clear" if desk.state.proposal else "not_understood")
    else:
        off_topic = desk.reading.intents[0] == "other" and not (desk.reading.fragment or desk.reading.unsure)
        desk.tell("out_of_scope" if off_topic else "not_understood")
        if not off_topic:
            desk.tell("how_can_i_help")
        desk.buttons = list(opening.menu(desk.voice))
        desk.update(stop_reason="out_of_scope")
