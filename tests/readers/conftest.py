from dataclasses import replace

from django.utils import timezone

from chat.readers.builtin import reading
from chat.view import View
from customers.models import Customer
from sessions_app.models import Message, Session
from sessions_app.state import State
from tests.assistant.conftest import shopper  # noqa: F401
from tests.shop.conftest import make_order  # noqa: F401


def view_of(text, orders=(), now=None, **state):
    """For a customer with these orders, and no tickets or memories. Nothing is stored."""
    customer, now = Customer(pk=0, external_id="nobody"), now or timezone.now()
    message = Message(pk=1, role="customer", text=text, sent_at=now)
    by_number = {order.number: order for order in orders}
    return View(customer, Session(customer=customer), replace(State(), **state), now, (message,), orders=by_number)


def read(text, *orders, **state):
    return reading.read(view_of(text, orders, **state))


def intents(text):
    return read(text).understood
