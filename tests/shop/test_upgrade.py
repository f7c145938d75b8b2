from decimal import Decimal
from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from shop import rules, tickets
from shop.items import Line
from shop.models import Order, Ticket
from tests.shop.conftest import goods


def test_released_tickets_are_about_the_whole_order(make_order, customer, supervisor):
    order = make_order("shipped", total=Decimal(45), items=goods((2, "10"), "20"))
    refund = Ticket.objects.create(order=order, kind="refund", customer=customer)
    exchange = Ticket.objects.create(order=order, kind="exchange")
    import_module("shop.migrations.0003_fill_released_tickets").fill(apps, SimpleNamespace(connection=connection))

    blocked = rules.decide("exchange", order, guest=False, lines=[Line(1, 1)])
    assert (blocked.ticket, blocked.ticket.customer_erased) == (exchange, True)
    refund = tickets.decide(refund, True, "", supervisor)
    assert ([item["quantity"] for item in refund.items], refund.amount) == ([2, 1], 45)
    assert Order.objects.get().status == "refunded"
