"""A request's fields: what the customer gave, what this chat or memory can add, and what must still be asked."""

from dataclasses import dataclass, field, replace

from chat import address_line
from chat.commands import AS_BEFORE, DECLINED, SAME, WANTED
from chat.engine import cases, choosing, progress
from chat.engine.step import Step
from chat.tasks import Task
from chat.view import View
from chat.wording.speech import Items, Say, say, task_button
from memory.facts import Fact
from shop.items import Line
from shop.models import Order

MEMORY_KEYS = {
    "address": "self.address",
    "title": "self.invoice_title",
    "tax_number": "self.tax_number",
    "email": "self.invoice_email",
}
INVOICE_DETAILS = ("title", "tax_number", "email")


@dataclass(frozen=True)
class Filled:
    details: dict[str, str]
    remembered: dict[str, Fact] = field(default_factory=dict)  # by field
    says: tuple[Say, ...] = ()  # what to tell before the proposal, or before the question
    quoted: int | None = None  # the earlier message that a fault is taken from
    missing: str = ""  # the field to ask for, where that is not simply the first empty one

    def having(self, *says: Say, **details: str) -> "Filled":
        return replace(self, details=self.details | details, says=(*self.says, *says))


def given(details: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in details.items() if value not in (WANTED, DECLINED, AS_BEFORE, SAME)}


def fill(step: Step, view: View, task: Task, order: Order | None, lines: tuple[Line, ...]) -> Filled:
    filled = _from_memory(Filled(step.state.details), view, task, order)
    if "address" in given(filled.details) and order:
        filled = filled.having(address=address_line.with_contact_of(view.customer, order, filled.details["address"]))
    return _with_fault(filled, step, view, order, lines) if "reason" in task.fields else filled


def first_missing(task: Task, filled: Filled) -> str:
    if filled.missing or filled.details.get("address_lacks", "nothing") != "nothing":
        return filled.missing or "address"
    lacking = (name for name in task.fields if name not in given(filled.details))
    wanted = (WANTED, AS_BEFORE)
    return next((name for name in lacking if name in task.required or filled.details.get(name) in wanted), "")


def ask(step: Step, task: Task, name: str, filled: Filled, what: Items | None) -> Step:
    step = progress.move(step, "waiting_for_details", missing_fields=(name,))
    if not step.may_ask(name):
        return choosing.way_out(step.add(*filled.says))
    about = {"order": what.order, "what": what} if what else {}
    lacks = filled.details.get("address_lacks", "nothing")
    if name == "address" and lacks != "nothing":
        return step.say(f"ask_address_{lacks}", task.name, address=filled.details["address"]).ask(name)
    if any(each.key == "none_in_stock" for each in filled.says):
        return step.add(*filled.says).ask("choice", task_button("refund"), task_button("human"), options=("refund",))
    again = step.state.times_asked.get(name)
    step = step.say("nothing_from_before") if filled.details.get(name) == AS_BEFORE and not again else step
    key = f"ask_{name}_again" if again and task.change == "exchange" and name != "reason" else f"ask_{name}"
    key = "ask_which_one" if key == "ask_replacement" and any(each.key == "on_offer" for each in filled.says) else key
    return step.add(*filled.says).say(key, task.name, **about).ask(name)


def _from_memory(filled: Filled, view: View, task: Task, order: Order | None) -> Filled:
    """A new company name brings none of the old company's details with it."""
    details = filled.details
    old_title = view.fact(MEMORY_KEYS["title"]) if "title" in task.fields else None
    other_company = "title" in given(details) and (old_title is None or old_title.value != details["title"])
    for name in (each for each in task.fields if each in MEMORY_KEYS):
        is_open = details.get(name, WANTED) == WANTED and not (other_company and name in INVOICE_DETAILS)
        fact = view.fact(MEMORY_KEYS[name]) if is_open or details.get(name) == AS_BEFORE else None
        if (
            fact
            and name == "address"
            and is_open
            and order
            and address_line.is_that_of(view.customer, order, fact.value)
        ):
            continue
        if fact:
            filled = replace(filled.having(**{name: fact.value}), remembered=filled.remembered | {name: fact})
    if "title" in filled.remembered:  # "the same details" may be fewer than three
        kept = {k: v for k, v in filled.details.items() if v != AS_BEFORE or k not in INVOICE_DETAILS}
        return replace(filled, details=kept, says=(say("suggest_invoice"),))
    return filled.having(say("suggest_address")) if "address" in filled.remembered else filled


def _with_fault(filled: Filled, step: Step, view: View, order: Order | None, lines: tuple[Line, ...]) -> Filled:
    """The fault told earlier in this chat or, for "the same problem", on an earlier visit."""
    number, names = order.number if order else None, cases.names(order, lines)
    reason, case = filled.details.get("reason", WANTED), cases.fault_in(step.state.cases, number, names)
    if reason == AS_BEFORE or "again" in filled.details:
        finished = [each for each in step.state.cases if each.outcome != "unfinished"]
        before = cases.fault_in(finished, number, names)
        before = before or cases.earlier_fault(view, number, names, of_any=reason == AS_BEFORE and not case)
        if before := before or (case if reason == AS_BEFORE else None):
            both = _both(before.fault, "" if reason == AS_BEFORE else reason)
            return replace(filled.having(reason=both, fault_kind=before.fault_kind), quoted=before.fault_message)
    if case is None or reason == AS_BEFORE or (case.outcome == "done" and reason):
        return filled
    return filled.having(
        reason=_both(case.fault, reason), fault_kind=filled.details.get("fault_kind") or case.fault_kind
    )


def _both(earlier: str, later: str) -> str:
    return earlier if later in earlier else later if earlier in later else f"{earlier}; {later}"
