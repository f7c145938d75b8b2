"""Tools that check a change against the shop's rules and propose it. `dialogue.consent` carries it out."""

import hashlib
import json
from dataclasses import replace

from chat.dialogue import choosing, fields, opening, progress
from chat.dialogue.desk import Desk
from chat.planning import Button, ToolResult
from chat.tasks import Task, declared
from chat.tools.orders import current, not_found
from chat.wording import orders as words
from memory.facts import Fact
from sessions_app.state import Proposal, Request
from shop import rules
from shop.models import Order, Ticket

ALLOWED = ("at_once", "ticket")


def check_policy(desk: Desk, task: str, order_id: str) -> ToolResult:
    """What the shop's rules allow for an order. Changes nothing."""
    order = current(desk, order_id)
    if order is None:
        return not_found(desk, order_id)
    decision = _decide(desk, declared()[task], order)
    if decision is None:
        return ToolResult("ok", "", {"order_id": order.number, "outcome": "ticket"})
    state = desk.state
    if (state.intent, state.order_id, state.current_step) == (task, order.number, "ready_to_check_policy"):
        desk.state = progress.move(state, "prepare_ticket" if decision.outcome in ALLOWED else "ready_to_check_policy")
    message = _explain(desk, declared()[task], order, decision)
    return ToolResult("ok" if decision.outcome in ALLOWED else "refused", message, _data(order, decision))


def propose(desk: Desk, task: str, order_id: str | None = None, details: dict[str, str] | None = None) -> ToolResult:
    """Ask the customer to confirm a change. The only way to change anything; never say that it is done."""
    wanted = declared()[task]
    order = current(desk, order_id) if order_id else None
    if order_id and order is None:
        return not_found(desk, order_id)
    _take_in_hand(desk, wanted, order, details or {})
    if order is None and wanted.order == "required":
        return ToolResult("refused", desk.voice.say("which", wanted), {"missing": "order_id"})
    decision = _decide(desk, wanted, order)
    if order and decision and decision.outcome not in ALLOWED:
        return _refuse(desk, wanted, order, decision)
    desk.update(details=fields.vetted(desk.turn.customer, desk.state.details))
    suggested = fields.suggestions(wanted, desk.state.details, order, desk.turn.facts)
    filled = desk.state.details | {name: fact.value for name, fact in suggested.items()}
    if missing := fields.missing(wanted, filled):
        return _ask(desk, wanted, order, missing)
    proposal = _proposal(desk, wanted, fields.given(filled), decision.outcome if decision else "ticket")
    message = _wording(desk, proposal, order, decision, suggested)
    draft = {"kind": task, "order_id": proposal.order_id, "priority": priority(desk), "details": proposal.details}
    desk.state = progress.move(
        desk.state,
        "waiting_for_confirmation",
        proposal=proposal,
        approval_required=proposal.outcome == "ticket",
        ticket_draft=draft if proposal.outcome == "ticket" else None,
    )
    await_consent(desk, proposal)
    desk.memory_ids += [fact.id for fact in suggested.values()]
    return ToolResult("ok", message, {"order_id": proposal.order_id, "outcome": proposal.outcome}, final=True)


def await_consent(desk: Desk, proposal: Proposal) -> None:
    desk.expect(
        "confirmation",
        Button(desk.voice.say("button_confirm"), f"confirm:{proposal.id}", "confirm"),
        Button(desk.voice.say("button_decline"), f"decline:{proposal.id}", "cancel"),
    )


def priority(desk: Desk) -> str:
    return Ticket.Priority.HIGH.value if desk.state.upset else Ticket.Priority.NORMAL.value


def _take_in_hand(desk: Desk, task: Task, order: Order | None, details: dict[str, str]) -> None:
    """A model may propose out of the blue, or change the order or details of the request in hand."""
    old, number = desk.state.in_hand, order.number if order else None
    said = {name: value[: fields.LONGEST] for name, value in details.items() if name in task.fields and value}
    if old and old.intent == task.name:
        new = replace(old, order_id=number, details=(old.details if old.order_id in (None, number) else {}) | said)
    else:
        new = Request(task.name, number, said, asked_in=desk.turn.message.pk)
        desk.state = progress.make_room(desk.state, new)
    if new != old:
        desk.state = progress.start(desk.state, new)


def _decide(desk: Desk, task: Task, order: Order | None) -> rules.Decision | None:
    if task.change is None or order is None:
        return None
    key = (task.change, order.number)
    if key not in desk.decisions:
        desk.decisions[key] = rules.decide(task.change, order, guest=desk.turn.customer.is_guest)
    return desk.decisions[key]


def _explain(desk: Desk, task: Task, order: Order, decision: rules.Decision) -> str:
    voice = desk.voice
    key = f"{'because' if decision.outcome in ALLOWED else decision.outcome}_{decision.reason}"
    rule = (
        voice.say(key, task, days=decision.window_days, **words.values(voice, order)) if voice.knows(key, task) else ""
    )
    return voice.join([rule, words.ticket_status(voice, decision.ticket) if decision.ticket else ""])


def _refuse(desk: Desk, task: Task, order: Order, decision: rules.Decision) -> ToolResult:
    said = [_explain(desk, task, order, decision)]
    pending = decision.ticket is not None and decision.ticket.status == Ticket.Status.OPEN
    step = "ticket_created" if pending and decision.reason == "open_ticket" else "refused"
    desk.state = progress.move(desk.state, step, approval_required=step == "ticket_created", final_summary=said[0])
    if decision.outcome == "refused":
        said.append(_offer_other_order(desk, task) or desk.offer_person())
    return ToolResult("refused", desk.voice.join(said), _data(order, decision), final=True)


def _offer_other_order(desk: Desk, task: Task) -> str:
    """The refused order was only our guess from the conversation, and exactly one other would do."""
    others = choosing.suitable(desk, task)
    if len(others) != 1 or desk.state.waiting or choosing.find(desk, desk.text).matches:
        return ""
    instead = Request(
        task.name, others[0].number, desk.state.details, (), desk.state.asked_in, offers=opening.MOST_OFFERS
    )
    desk.update(waiting=(instead,))
    desk.expect("resume", desk.button("yes", "yes:resume"), desk.task_button("human"))
    return desk.voice.say("could_instead", **words.values(desk.voice, others[0]))


def _ask(desk: Desk, task: Task, order: Order | None, missing: tuple[str, ...]) -> ToolResult:
    desk.state = progress.move(desk.state, "waiting_for_details", missing_fields=missing)
    desk.expect(missing[0])
    question = desk.voice.say(f"ask_{missing[0]}", task, **words.values(desk.voice, order) if order else {})
    return ToolResult("refused", question, {"missing": missing[0]}, final=True)


def _proposal(desk: Desk, task: Task, details: dict[str, str], outcome: str) -> Proposal:
    """Its id follows from all that it is, so a button stays good exactly as long as nothing changes."""
    state = desk.state
    content = [str(desk.turn.session.pk), state.asked_in, task.name, state.order_id, details, outcome]
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return Proposal(digest[:20], task.name, state.order_id, details, outcome)


def _wording(
    desk: Desk, proposal: Proposal, order: Order | None, decision: rules.Decision | None, suggested: dict[str, Fact]
) -> str:
    """Why it can be done, every detail, then the question. The reasons are given only the first time."""
    voice, task, shown = desk.voice, declared()[proposal.intent], desk.before.proposal
    about = words.values(voice, order) if order else {}
    said = []
    if not (
        shown and (shown.intent, shown.order_id, shown.outcome) == (task.name, proposal.order_id, proposal.outcome)
    ):
        said += [_explain(desk, task, order, decision)] if order and decision else []
        said += [voice.say(f"suggest_{name}", task, value=fact.value) for name, fact in suggested.items()]
        if voice.knows("hint", task) and not voice.brief and proposal.details.keys() <= {"reason", "complaint"}:
            said.append(voice.say("hint", task))
        if desk.state.upset and proposal.outcome == "ticket":
            said.append(voice.say("priority"))
    lines = [
        voice.say(f"detail_{name}", task, value=value)
        for name, value in proposal.details.items()
        if name in task.fields
    ]
    lines += [voice.say("detail_order", **about)] if order and not decision else []
    return voice.join([*said, *(f"\n{line}\n" for line in lines), voice.say(f"ask_{proposal.outcome}", task, **about)])


def _data(order: Order, decision: rules.Decision) -> dict[str, object]:
    return {
        "order_id": order.number,
        "outcome": decision.outcome,
        "reason": decision.reason,
        "window_days": decision.window_days,
    }
