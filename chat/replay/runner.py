"""Plays a dialogue as a new customer with orders of their own. It writes to the database, so give it a spare one."""

import re
import secrets
import uuid
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from chat.conversation import converse
from chat.replay import shop_records
from chat.replay.scripts import Dialogue, Step
from customers import identity
from customers.vault import references
from jobs.models import Job
from jobs.queue import run_here
from sessions_app import handoff, lifecycle, transitions
from shop import orders, tickets
from shop.catalogue import products
from shop.models import Order, Product, Ticket


class Performance:
    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.transcript: list[str] = []
        self.buttons: dict[str, str] = {}  # the latest action shown under each label
        self.picker: dict[str, Any] = {"items": []}
        self.numbers = {key: str(26 * 10**10 + secrets.randbelow(10**10)) for key in dialogue.orders}
        buyer = f"replay-{uuid.uuid4().hex[:12]}"
        language = dialogue.language
        orders.upsert(
            shop_records.order(each, self.numbers[key], buyer, language) for key, each in dialogue.orders.items()
        )
        if dialogue.products:
            products.upsert(shop_records.product(each, key, language) for key, each in dialogue.products.items())
            run_due_jobs()
        self.customer = identity.new_guest() if dialogue.guest else identity.enrol(buyer)
        self.session = lifecycle.open_session(self.customer)

    def faults(self) -> list[str]:
        """Plays up to the first step that goes wrong, and says how it did."""
        for step in self.dialogue.steps:
            if found := list(self.play(step)):
                return found
        return []

    def clear_up(self) -> None:
        """The catalogue is shared by all dialogues."""
        Product.objects.filter(external_id__in=[f"replay-{key}" for key in self.dialogue.products]).delete()
        products.words_changed()

    def play(self, step: Step) -> Iterator[str]:
        if step.new_session:
            lifecycle.close_session(self.session)
            run_due_jobs()
            self.session = lifecycle.open_session(self.customer)
        if step.staff or step.decide:
            yield from self._play_staff(step)
            yield from self._check_records(step)
            return
        try:
            text, action = self._message(step)
        except KeyError as error:
            yield f"no button or item is labelled {error}"
            return
        _, answer = converse(self.session, text, client_id=uuid.uuid4().hex, action=action)
        reply = references.restore(self.customer, answer.text) if answer else ""
        extras = answer.extras if answer else {}
        shown = {each["label"]: each["action"] for each in extras.get("buttons", [])}
        self.buttons |= shown
        self.picker = extras.get("picker", self.picker)
        self.transcript += [f"> {text}", reply]
        yield from (f"the reply has no button {label!r}" for label in step.buttons if label not in shown)
        yield from self._check_reply(step, reply)
        yield from self._check_records(step)

    def _message(self, step: Step) -> tuple[str, str]:
        """The text and the action that the page would send."""
        if step.pick:
            places = {item["label"]: item["index"] for item in self.picker["items"]}
            picked = ",".join(f"{places[label]}x{quantity}" for label, quantity in step.pick.items())
            return self.picker["label"], self.picker["action"] + picked
        text = self._filled(step.say or step.press)
        return text, self.buttons[text] if step.press else ""

    def _play_staff(self, step: Step) -> Iterator[str]:
        self.transcript.append(f"(staff) {step.staff or step.decide}")
        if step.staff:
            handoff.reply_as_staff(self.session, None, self._filled(step.staff))
            handoff.hand_back(self.session)
        elif ticket := self._tickets().filter(status=Ticket.Status.OPEN).last():
            lifecycle.close_session(self.session)  # They have left by then.
            supervisor, _ = User.objects.get_or_create(username="replay", is_superuser=True)
            tickets.decide(ticket, step.decide == "approve", "", supervisor)
        else:
            yield "no ticket is open"

    def _tickets(self) -> QuerySet[Ticket]:
        return Ticket.objects.filter(customer=self.customer).order_by("pk")

    def _check_ticket(self, wanted: dict[str, Any]) -> Iterator[str]:
        """Words need only be found in their field, or with `details` in any of them."""
        if (ticket := self._tickets().last()) is None:
            yield "there is no ticket"
            return
        found = {name: references.restore(self.customer, str(value)) for name, value in ticket.details.items()}
        found["details"] = "\n".join(found.values())
        found |= {"status": ticket.status, "priority": ticket.priority, "amount": f"{ticket.amount}"}
        items = {item["name"]: item["quantity"] for item in ticket.items}
        for name, value in wanted.items():
            if not (items == value if name == "items" else _mentions(found.get(name, ""), str(value))):
                yield f"the ticket's {name} is {items if name == 'items' else found.get(name)!r}, not {value!r}"

    def _check_reply(self, step: Step, reply: str) -> Iterator[str]:
        if bool(reply) == step.silent:
            yield "there should be no reply" if reply else "there is no reply"
        yield from (f"the reply lacks {word!r}" for word in map(self._filled, step.has) if not _mentions(reply, word))
        yield from (f"the reply has {word!r}" for word in map(self._filled, step.lacks) if _mentions(reply, word))

    def _check_records(self, step: Step) -> Iterator[str]:
        state = transitions.to_json(transitions.load(self.session))
        for name, wanted in step.state.items():
            if (state.get(name) or False) != (wanted := self._filled(wanted)):
                yield f"{name} is {state.get(name)!r}, not {wanted!r}"
        for name, wanted, rows in (
            ("tickets", step.tickets, self._tickets()),
            ("open tickets", step.open_tickets, self._tickets().filter(status=Ticket.Status.OPEN)),
        ):
            if wanted is not None and (kinds := list(rows.values_list("kind", flat=True))) != wanted:
                yield f"the {name} are {kinds}, not {wanted}"
        yield from self._check_ticket(step.ticket) if step.ticket else ()
        for key, wanted in step.orders.items():
            status = Order.objects.filter(number=self.numbers.get(key)).values_list("status", flat=True).first()
            if status != wanted:
                yield f"{key} is {status}, not {wanted}"
        for key, words in step.addresses.items():
            address = "".join(Order.objects.filter(number=self.numbers.get(key)).values_list("address", flat=True))
            yield from (f"{key} goes to {address!r}, without {word!r}" for word in words if word not in address)

    def _filled(self, value: Any) -> Any:
        """With each {key} replaced by that order's number."""
        if not isinstance(value, str):
            return value
        return re.sub(r"\{(\w+)}", lambda field: self.numbers.get(field[1], field[0]), value)


def run_due_jobs() -> None:
    while row := Job.objects.claimable().order_by("due_at", "pk").first():
        run_here(row)


def _mentions(reply: str, word: str) -> bool:
    """Case does not matter, and 42 is not found inside a longer number."""
    start, end = r"(?<!\d)" * word[:1].isdigit(), r"(?!\d)" * word[-1:].isdigit()
    return re.search(start + re.escape(word) + end, reply, re.IGNORECASE) is not None
