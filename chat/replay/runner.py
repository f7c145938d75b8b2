"""Plays a dialogue as a new customer with orders of their own. It writes to the database, so give it a spare one."""

import re
import secrets
import uuid
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.utils import timezone

from chat.conversation import converse
from chat.replay.scripts import Dialogue, Purchase, Step
from customers import identity
from customers.vault import references
from jobs.models import Job
from jobs.queue import run_here
from sessions_app import lifecycle, transitions
from shop import orders
from shop.models import Order, Ticket
from shop.records import Item, OrderRecord


class Performance:
    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.transcript: list[str] = []
        self.buttons: dict[str, str] = {}  # the latest action shown under each label
        self.numbers = {key: str(26 * 10**10 + secrets.randbelow(10**10)) for key in dialogue.orders}
        buyer = f"replay-{uuid.uuid4().hex[:12]}"
        orders.upsert(self._record(key, purchase, buyer) for key, purchase in dialogue.orders.items())
        self.customer = identity.new_guest() if dialogue.guest else identity.enrol(buyer)
        self.session = lifecycle.open_session(self.customer)

    def faults(self) -> list[str]:
        """Plays up to the first step that goes wrong, and says how it did."""
        for step in self.dialogue.steps:
            if found := list(self.play(step)):
                return found
        return []

    def play(self, step: Step) -> Iterator[str]:
        if step.new_session:
            lifecycle.close_session(self.session)
            run_due_jobs()
            self.session = lifecycle.open_session(self.customer)
        text = self._filled(step.say or step.press)
        if step.press and text not in self.buttons:
            yield f"no button is labelled {text!r}"
            return
        action = self.buttons[text] if step.press else ""
        _, answer = converse(self.session, text, client_id=uuid.uuid4().hex, action=action)
        reply = references.restore(self.customer, answer.text) if answer else ""
        self.buttons |= {each["label"]: each["action"] for each in answer.extras.get("buttons", [])} if answer else {}
        self.transcript += [f"> {text}", reply]
        yield from self._check_reply(step, reply)
        yield from self._check_records(step)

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
        kinds = list(Ticket.objects.filter(customer=self.customer).order_by("pk").values_list("kind", flat=True))
        if step.tickets is not None and kinds != step.tickets:
            yield f"the tickets are {kinds}, not {step.tickets}"
        for key, wanted in step.orders.items():
            status = Order.objects.filter(number=self.numbers.get(key)).values_list("status", flat=True).first()
            if status != wanted:
                yield f"{key} is {status}, not {wanted}"

    def _filled(self, value: Any) -> Any:
        """With each {key} replaced by that order's number."""
        if not isinstance(value, str):
            return value
        return re.sub(r"\{(\w+)}", lambda field: self.numbers.get(field[1], field[0]), value)

    def _record(self, key: str, purchase: Purchase, buyer: str) -> OrderRecord:
        now, language, delivered = timezone.now(), self.dialogue.language, purchase.delivered_days_ago
        return OrderRecord(
            number=self.numbers[key],
            customer_id=f"{buyer}-other" if purchase.someone_elses else buyer,
            status=purchase.status,
            placed_at=now - timedelta(days=purchase.placed_days_ago),
            delivered_at=None if delivered is None else now - timedelta(days=delivered),
            currency="CNY" if language == "zh" else "USD",
            total=purchase.total,
            tracking_number=purchase.tracking_number,
            email=purchase.email,
            items=(Item(purchase.item.get(language) or next(iter(purchase.item.values()), key), 1, purchase.total),),
        )


def run_due_jobs() -> None:
    while row := Job.objects.claimable().order_by("due_at", "pk").first():
        run_here(row)


def _mentions(reply: str, word: str) -> bool:
    """Case does not matter, and 42 is not found inside a longer number."""
    start, end = r"(?<!\d)" * word[:1].isdigit(), r"(?!\d)" * word[-1:].isdigit()
    return re.search(start + re.escape(word) + end, reply, re.IGNORECASE) is not None
