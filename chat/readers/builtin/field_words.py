"""A task's fields, read out of the clauses that belong to it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from chat.commands import AS_BEFORE, DECLINED, WANTED, FaultKind
from chat.readers import consent
from chat.readers.builtin import address_words, exchange_words, order_words
from chat.readers.builtin.parsing import Clause, Parsed
from chat.tasks import Task
from chat.understanding.guessing import CERTAIN, PLAUSIBLE
from chat.understanding.wordlists import cues
from chat.view import View
from customers.vault import references
from language.data import fold
from shop.models import Order

FAULT_KINDS: dict[str, FaultKind] = {"refund.fault": "defect", "exchange.fit": "fit", "refund.dislike": "dislike"}
SHORTEST_ACCOUNT = 18  # bytes, beside the words for complaining


@dataclass(frozen=True)
class Said:
    """The part of a message that belongs to one task."""

    parsed: Parsed
    clauses: Sequence[Clause]
    view: View
    asked: str | None = None  # the field that it may be a bare answer to
    amending: bool = False
    order: Order | None = None  # the one that it is about, if that is clear

    @property
    def text(self) -> str:
        return self.parsed.words(self.clauses)

    def value(self, cue: str) -> str | None:
        place = cues.value(cue, self.parsed.whole.folded)
        return self.parsed.whole.text[place].strip() if place else None

    def has(self, cue: str) -> bool:
        return any(clause.has(cue) for clause in self.clauses)


def read(task: Task, said: Said) -> dict[str, str]:
    """An exchange's size and replacement depend on its item, and are read in `exchange_words`."""
    fields: dict[str, str] = {}
    for name in task.fields:
        if name in READERS:
            fields |= READERS[name](said)
        elif name in ("size", "replacement") and task.change != "exchange":  # in a shop's own task
            spans = [(each.start, each.end) for each in said.clauses]
            wanted = exchange_words.read(said.parsed, spans, None, said.view, asked=said.asked)
            fields |= {name: wanted[name]} if name in wanted else {name: said.text} if name == said.asked else {}
        elif name == said.asked and task.change != "exchange":
            fields[name] = said.text
    if task.tool == "get_order":
        return fields | {"about": " ".join(_about_the_order(said))}
    verbs = {verb for clause in said.clauses for verb in clause.verbs | clause.negated} & {
        "refund",
        "exchange",
        "repair",
        "invoice",
    }
    if task.tool == "list_tickets" and (about := [cue for cue in ("why", "when") if said.parsed.has(cue)]):
        fields["about"] = about[0]
    about_tickets = task.tool == "list_tickets" or task.change == "withdraw"
    if about_tickets and (number := said.value("ticket_number")) and number in [str(t.pk) for t in said.view.tickets]:
        return fields | {"ticket": number}
    return fields | {"kind": verbs.pop()} if about_tickets and len(verbs) == 1 else fields


def account(parsed: Parsed, clauses: Sequence[Clause]) -> str:
    """These clauses, without the word that joined them to the rest."""
    return re.sub(rf"(?i)^({cues['because'].pattern}|but |and )\s*", "", parsed.words(clauses))


def fault_kind(clauses: Sequence[Clause]) -> FaultKind | None:
    """A defect is replaced by the same again, so one that may as well be a bad fit is taken for that."""
    guesses = [each.guess for each in clauses if each.guess.family == "report"]
    kinds = [
        "fit" if each.labels["exchange.fit"] > each.labels[each.label] / 3 else FAULT_KINDS[each.label]
        for each in guesses
    ]
    return next((kind for kind in FAULT_KINDS.values() if kind in kinds), None)


def parcel_number(said: Said) -> dict[str, str]:
    orders = list(said.view.orders.values())
    for clause in said.parsed.clauses:
        if (place := cues.value("parcel_number", clause.folded)) and not order_words.by_number(
            clause.folded[place], orders
        ):
            number = clause.text[place].strip()
            return {"return_parcel": number if number.startswith("[") else number.replace(" ", "").upper()}
    return {}


def may_tell_a_fault(clause: Clause) -> bool:
    """Faults are too many to list, so a statement that is surely nothing else may be one."""
    guess = clause.guess
    is_something_else = guess.chance >= CERTAIN and guess.family not in ("report", "complaint")
    return not (
        is_something_else or clause.has("question") or guess.label in ("smalltalk.praise", "answer.keep", "answer")
    )


def _reason(said: Said) -> dict[str, str]:
    telling = [
        each
        for each in said.clauses
        if (each.guess.family == "report" and each.guess.chance >= PLAUSIBLE)
        or (each.guess.family == "missing_item" and each.guess.label != "missing_item.resend")
        or each.has("faulty")
        or cues["because"].match(each.folded.lstrip())
        or _leads_to_the_request(each, said)
    ]
    kind = fault_kind(telling) or ("defect" if said.has("faulty") else "")
    if said.has("same_fault"):
        return {"reason": AS_BEFORE, "fault_kind": "defect"}
    if not telling:
        return {"reason": said.text} if said.asked == "reason" else {}
    reason = account(said.parsed, telling)
    return {"reason": reason} | ({"fault_kind": kind} if kind else {}) | ({"again": "yes"} if said.has("again") else {})


def _leads_to_the_request(clause: Clause, said: Said) -> bool:
    """What stands before "so I'm sending it back" is the reason."""
    following = next((each for each in said.clauses if each.start == clause.end), None)
    return bool(following and following.verbs and not clause.verbs and cues["so"].match(following.folded.lstrip()))


def _note(said: Said) -> dict[str, str]:
    if kind := [each for each in said.clauses if each.has("invoice_kind")]:
        return {"note": said.parsed.words(kind)}
    about_repayment = [each for each in said.clauses if each.guess.family == "repayment"]
    return {"note": said.text if said.amending else said.parsed.words(about_repayment)} if about_repayment else {}


def _address(said: Said) -> dict[str, str]:
    state = said.view.state
    proposed = state.proposal.details if state.proposal else {}
    so_far = (
        (state.details.get("address") if "[" in state.details.get("address", "") else proposed.get("address"))
        if said.amending
        else ""
    )
    pending = [each for each in said.view.orders.values() if each.status == "pending"]
    order = said.order or (pending[0] if len(pending) == 1 else None)
    present = order.address if order and not said.view.customer.is_guest else ""
    text = re.sub(rf"#{re.escape(order.number)}\b", "", said.text) if order else said.text  # It looks like a flat.
    return address_words.read(text, said.view.customer, so_far or "", present)


def _title(said: Said) -> dict[str, str]:
    title, folded = said.value("title"), said.parsed.whole.folded
    if cues.has("no_title", fold(title or said.text)) and not cues.has("organisation", fold(title or said.text)):
        title, said = None, replace(said, asked=None)  # "I'll have to ask the accounts people"
    if personal := cues["personal"].search(folded):
        words = said.parsed.whole.text[personal.start() : personal.end()]
        is_a_title = " " not in words  # "In my own name" only says what to put.
        return {"tax_number": DECLINED} | ({"title": words} if is_a_title else {"title": DECLINED, "note": words})
    while title and (lead := cues["title_lead"].match(fold(title))):
        title = title[lead.end() :].lstrip(" :：")
    refers_back = not title or cues.has("same_details", fold(title)) or title.lower().startswith("and ")
    if said.has("same_details") and refers_back:
        return dict.fromkeys(("title", "tax_number"), AS_BEFORE)
    if title or (said.asked == "title" and not said.value("tax_number")):
        return {"title": title or re.sub(r"(?i)^(it'?s|it is|是|写) ?", "", said.text)}
    if said.asked == "title":
        return {"title": said.clauses[0].text.strip(" ,，")} if len(said.clauses) > 1 else {}
    return {"title": WANTED} if said.has("company") else {}


def _tax_number(said: Said) -> dict[str, str]:
    bare = re.search(r"[A-Za-z\d-]{6,20}|\[\w+:\w+]", said.text) if said.asked == "tax_number" else None
    number = said.value("tax_number") or (bare and bare[0])
    return {"tax_number": number} if number else {}


def _email(said: Said) -> dict[str, str]:
    addresses = [each.text for each in references.find(said.parsed.whole.text) if each.kind == "EMAIL"]
    return {"email": addresses[-1]} if addresses else {}


def _complaint(said: Said) -> dict[str, str]:
    """A message that says more than "I want to complain" is the complaint."""
    substance = " ".join(each.folded for each in said.clauses)
    for cue in ("complaint", "filler", "asking", "question", "angry", "echo_complaint", "negated_filler"):
        substance = cues[cue].sub("", substance)
    enough = len(re.sub(r"[\W\d]", "", substance).encode()) > (0 if said.asked == "complaint" else SHORTEST_ACCOUNT)
    earlier = said.view.state.details.get("complaint", "") if said.amending else ""
    return {"complaint": _added(earlier, said)} if enough else {}


def _wish(said: Said) -> dict[str, str]:
    earlier = said.view.state.details.get("wish", "") if said.amending else ""
    adds = (
        said.asked == "wish"
        or not said.amending
        or any(each.guess.family in ("delivery", "request", "compensation") for each in said.clauses)
    )
    return {"wish": _added(earlier, said)} if adds else {}


def _added(earlier: str, said: Said) -> str:
    """A yes among the new words is no part of them."""
    new = [each for each in said.clauses if not consent.agrees(each.folded, None)]
    return f"{earlier}\n{said.parsed.words(new)}".strip()


def _about_the_order(said: Said) -> list[str]:
    labels = {each.guess.label for each in (*said.clauses, said.parsed.whole)}
    asked = {
        "paid": "track_order.paid" in labels or (said.has("paid") and said.has("question")),
        "address": "track_order.address" in labels,
        "when": said.has("when"),
        "late": said.has("late"),
        "missing": said.has("not_received"),
    }
    return [name for name, is_asked in asked.items() if is_asked]


READERS: dict[str, Callable[[Said], dict[str, str]]] = {
    "address": _address,
    "complaint": _complaint,
    "email": _email,
    "note": _note,
    "reason": _reason,
    "return_parcel": parcel_number,
    "tax_number": _tax_number,
    "title": _title,
    "wish": _wish,
}
