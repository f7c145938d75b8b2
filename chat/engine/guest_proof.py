"""A guest proves that an order is theirs with its number and its e-mail address or phone number."""

from dataclasses import replace

from chat.commands import Prove
from chat.engine import choosing, progress
from chat.engine.step import Step
from chat.view import View
from customers.vault import references
from shop import guest_orders


def note(step: Step, view: View, command: Prove) -> Step:
    """Keeps whichever of the two was given, so that neither is asked for twice."""
    claim = step.state.claim | {name: value for name, value in vars(command).items() if value}
    if claim == step.state.claim:
        return step
    return step.set(claim=claim, times_asked={k: v for k, v in step.state.times_asked.items() if k != "contact"})


def is_needed(step: Step, view: View) -> bool:
    return view.customer.is_guest and ("number" in step.state.claim or not view.orders)


def prove(step: Step, view: View) -> Step:
    """Gives the task in hand its order, or asks for what that takes."""
    claim, request = step.state.claim, step.state.in_hand
    assert request
    if lacking := [name for name in ("number", "contact") if name not in claim]:
        return _ask(step, "ask_guest_both" if len(lacking) == 2 else f"ask_guest_{lacking[0]}", lacking)
    if claim == view.state.claim:
        return _ask(step, "guest_mismatch")  # Trying the same again would only use up their attempts.
    try:
        order = guest_orders.unlock(view.customer, references.restore(view.customer, claim["number"]), claim["contact"])
    except guest_orders.TooManyAttempts:
        return _ask(step.set(claim={}), "guest_locked")
    if order is None:
        return _ask(step.used("unlock_order", "empty"), "guest_mismatch")
    step = step.used("unlock_order", "ok").set(claim={"contact": claim["contact"]})
    return progress.take(step, replace(request, order_id=order.number))


def _ask(step: Step, key: str, lacking: list[str] | None = None) -> Step:
    missing = tuple("order_id" if name == "number" else name for name in lacking or ("number", "contact"))
    step = progress.move(step, "waiting_for_order_id", missing_fields=missing)
    if not step.may_ask("contact"):
        return choosing.way_out(step)
    return step.say(key, number=step.state.claim.get("number", "")).ask("contact")
