"""The planner that needs no model. It runs its own tool calls, so a turn takes it one step."""

from dataclasses import replace
from typing import TYPE_CHECKING

from chat.dialogue import agenda, choosing, cues, progress, remembering, replies, small_talk, unclear, working
from chat.dialogue.desk import Desk
from chat.planning import Reply, Turn
from chat.tasks import Task, declared
from chat.tools import registry

if TYPE_CHECKING:
    from chat.context.build import Context

# What memory may have to say even though the message was mainly about something else.
VOLUNTEERED = ("noted", "known", "forgotten", "confirm_lift", "confirm_keep")
FRAGMENT_BYTES = 36


class BuiltinPlanner:
    name = "builtin"

    def step(self, turn: Turn, context: "Context | None" = None) -> Reply:
        desk = turn.desk
        unclear.apply_choice(desk)
        tasks = _tasks_asked_for(desk)
        small_talk.open_reply(desk, tasks)
        if tasks:
            _take_up(desk, tasks)
        else:
            _no_request(desk)
        working.carry_on(desk)
        return replies.reply(turn)


def _tasks_asked_for(desk: Desk) -> list[Task]:
    reading = desk.reading
    names = [name for name in (unclear.safe_guess(desk) if reading.unsure else reading.intents) if name in declared()]
    memory = desk.memory.kind if desk.memory else "nothing"
    if memory in ("known", "quoted") and len(names) < 2 and not (desk.task and desk.task.name in names):
        names = desk.turn.understood = ["memory"]  # Memory knows a question of its own better than the classifier.
    elif memory == "held" and set(names) <= {"policy"} and not desk.task:
        names = ["memory"]
    elif memory in VOLUNTEERED and "memory" not in names and not (desk.task and not names):
        names.insert(0, "memory")
    if names == ["memory"] and memory in ("noted", "unknown", "nothing") and _asks_after_a_parcel(desk):
        names = ["memory", "track_order"] if memory == "noted" else ["track_order"]
    if "complaint" in names and _complaint_is_beside_a_task(desk, names):
        names.remove("complaint")
    if names == ["track_refund"] and desk.task and desk.task.money and not _asks_after_a_ticket(desk):
        names = ["policy"]  # A refund that is only being proposed has no progress to look up.
    if names == ["change_address"] and desk.task is None and cues.has("destination", desk.text):
        names = ["track_order"]  # Asking what the address is.
    return [declared()[name] for name in names]


def _complaint_is_beside_a_task(desk: Desk, names: list[str]) -> bool:
    """Then it raises that task's priority. It gets a ticket of its own only when the customer asks for one."""
    others = [declared()[name] for name in names if name != "complaint" and not declared()[name].aside]
    if not cues.has("complaining", desk.text):
        return bool(others) or "memory" in names or (desk.task is not None and desk.task.name != "complaint")
    return any(task.change for task in others)


def _take_up(desk: Desk, tasks: list[Task]) -> None:
    for task in tasks:
        if task.tool == "search_articles":
            _answer_question(desk)
        elif task.aside:
            _tell(desk, registry.call(desk, task.tool).message)
    if all(task.aside for task in tasks) and desk.task and desk.reading.memory_act == "tell":
        agenda.amend(desk, desk.text)  # "I'm a 43" is both a fact and the size for the exchange.
    agenda.add(desk, [task for task in tasks if not task.aside])


def _answer_question(desk: Desk) -> None:
    question = agenda.words_for(desk, declared()["policy"])
    if _search(desk, question) or _recall(desk):
        return
    found = choosing.find(desk, question)
    own = found.matches[0] if found.by in ("number", "item") and len(found.matches) == 1 else None
    task = _task_named(desk) if own else None
    if not task and ((found.matches and cues.has("amount", question)) or _asks_after_a_parcel(desk)):
        task = declared()["track_order"]
    if task and desk.task is None:
        desk.unanswered = False  # The order itself answers "can I still return the lamp?" or "how much was it?".
        agenda.add(desk, [task])
        return
    if declared().get("complaint") in desk.asked_for and cues.has("complaining", desk.text):
        return  # It was rhetorical.
    _tell(desk, desk.voice.say("no_article"))
    desk.buttons.append(desk.task_button("human"))
    if desk.task is None:
        state = progress.answered(desk.state, "policy", order_id=own.number if own else desk.state.order_id)
        desk.state = replace(state, stop_reason="out_of_scope")


def _search(desk: Desk, question: str) -> bool:
    """A follow-up such as "and to Canada?" is searched together with the topic that it follows."""
    topic = (
        desk.voice.say("name", desk.task) if desk.task else desk.state.topic if desk.state.intent == "policy" else ""
    )
    follows = topic and cues.has("follow_up", question) and len(question.encode()) <= 2 * FRAGMENT_BYTES
    for query in [f"{topic} {question}", question] if follows else [question]:
        result = registry.call(desk, "search_articles", query=query)
        if result.status == "ok":
            desk.unanswered = False
            _tell(desk, result.message)
            return True
    return False


def _no_request(desk: Desk) -> None:
    """An answer, a fragment, small talk, or something that we cannot place."""
    reading = desk.reading
    if desk.task and (desk.state.claim != desk.before.claim or agenda.amend(desk, desk.text)):
        return
    if desk.task is None and (task := _implied_task(desk)):
        desk.reading = replace(reading, intents=(task.name,), clauses=())
        if desk.turn.understood == ["other"] and desk.orders:
            desk.turn.understood = [task.name]
        agenda.add(desk, [task])
    elif unclear.has_readings(desk):
        unclear.offer_readings(desk)
    elif small_talk.answer(desk) or _search(desk, desk.text) or _recall(desk):
        return
    elif desk.task is None and choosing.find(desk, desk.text).by == "item":
        desk.unanswered = False  # Whatever was meant, it is about something they bought: start with how that stands.
        agenda.add(desk, [declared()["track_order"]])
    else:
        unclear.admit(desk)


def _recall(desk: Desk) -> bool:
    if not remembering.look_again(desk):
        return False
    desk.unanswered = False
    _tell(desk, registry.call(desk, "consult_memory").message)
    return True


def _implied_task(desk: Desk) -> Task | None:
    """An order named with no request: "the shoes too" repeats the last task, and "the shoes?" asks where they are."""
    if unclear.has_readings(desk):
        return None
    found = choosing.find(desk, desk.text)
    short = desk.reading.fragment or desk.reading.act or len(desk.text.encode()) <= FRAGMENT_BYTES
    if not (found.by == "number" or (choosing.names_an_order(found) and short)):
        return None
    if task := _task_named(desk):
        return task
    last = declared().get(desk.state.intent or "")
    again = (
        desk.reading.act in ("correct", "deny")
        or cues.has("as_well", desk.text)
        or desk.state.current_step == "refused"
    )
    return last if last and last.order != "none" and (again or not last.proposes) else declared()["track_order"]


def _task_named(desk: Desk) -> Task | None:
    named = cues.named_tasks(desk.text) - {"human", *desk.reading.negated}
    return declared().get(named.pop()) if len(named) == 1 else None


def _asks_after_a_parcel(desk: Desk) -> bool:
    if not cues.has("progress", desk.text):
        return False
    found = choosing.find(desk, desk.text)
    return found.by in ("number", "item") and any(order.status in ("pending", "shipped") for order in found.matches)


def _asks_after_a_ticket(desk: Desk) -> bool:
    return choosing.names_another_order(desk, desk.text) or (bool(desk.tickets) and not cues.has("when", desk.text))


def _tell(desk: Desk, answer: str) -> None:
    desk.sentences.append(answer)
    desk.new_paragraph()
