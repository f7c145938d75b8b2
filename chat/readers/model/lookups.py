"""The tools that only read. Their results go back to the model, and are the evidence for what it may say."""

from dataclasses import dataclass, field
from typing import Any, Literal

from chat import goods
from chat.commands import Command
from chat.readers.builtin import mentions, questions
from chat.view import View
from language.data import fold
from memory.recall.search import recall
from shop import items, orders
from shop.backends import ShopUnavailable, is_live
from shop.catalogue import search
from shop.masking import mask
from shop.models import Order, Product, Ticket
from shop.records import order_number

LISTED = 5
ITEMS_LISTED = 20


@dataclass(frozen=True)
class Result:
    status: Literal["ok", "empty", "error"]
    message: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    command: Command | None = None


def find_orders(view: View, words: str = "") -> Result:
    """List the customer's orders; an item's name narrows them."""
    named = [number for each in mentions.of_items(fold(words[:200]), view.orders.values()) for number, _ in each.keys]
    found = [view.orders[number] for number in dict.fromkeys(named)] or list(view.orders.values())
    if not found:
        return Result("empty", "None. For a guest, start_task asks for proof." if view.customer.is_guest else "None.")
    return Result("ok", data={"count": len(found), "orders": [_order(view, each) for each in found[:LISTED]]})


def get_order(view: View, order_id: str) -> Result:
    """One order's status, items and tracking."""
    if (order := view.order(order_number(order_id))) is None:
        return Result("empty", "This customer has no such order.")
    try:
        return Result("ok", data=_order(view, orders.fresh(order) if is_live() else order))
    except ShopUnavailable:
        return Result("error", "The shop's order system did not answer.")


def list_tickets(view: View) -> Result:
    """The customer's requests, and what staff promised."""
    promises = [{"date": each.at.date().isoformat(), "text": each.text} for each in view.promises[:LISTED]]
    tickets = [_ticket(each) for each in view.tickets[:LISTED]]
    return (
        Result("ok", data={"tickets": tickets, "promises": promises})
        if tickets or promises
        else Result("empty", "None.")
    )


def search_articles(view: View, query: str) -> Result:
    """Search the shop's help pages and rules."""
    answer = questions.about_the_shop(mask(view.customer, query, store=False), view)
    if article := answer.article:
        return Result("ok", data={"articles": [{"id": article.id, "title": article.title, "text": article.answer}]})
    rules = view.rules
    days = {
        "return_days": rules.return_window_days,
        "warranty_days": rules.warranty_days,
        "price_protection_days": rules.price_protection_days,
    }
    return Result("ok" if answer.rule else "empty", "No article answers that.", days)


def search_products(view: View, query: str) -> Result:
    """Search the catalogue: prices, stock, materials."""
    candidates = {pk: (name, ()) for pk, name in search.names(query[:200])}
    named = [pk for each in mentions.find(fold(query[:200]), candidates) for pk in each.keys]
    found = search.load((named or search.described(query[:200], LISTED))[:LISTED])
    return Result("ok", data={"products": list(map(_product, found))}) if found else Result("empty", "Nothing fits.")


def search_memory(view: View, query: str) -> Result:
    """Search what the customer said or did on earlier visits."""
    found = recall(view.customer, mask(view.customer, query, store=False))
    rows = [
        {"date": f"{each.at:%Y-%m-%d}", "kind": each.kind, "text": each.text, "outdated": each.outdated}
        for each in found
    ]
    return Result("ok", data={"memories": rows}) if rows else Result("empty", "Nothing.")


TOOLS = (find_orders, get_order, list_tickets, search_articles, search_products, search_memory)


def _order(view: View, order: Order) -> dict[str, Any]:
    def item(index: int, each: dict[str, Any]) -> dict[str, Any]:
        options = ", ".join((each.get("options") or {}).values())
        name = f"{each['name']} ({options})" if options else each["name"]
        paid = items.share(order, items.count([items.Line(index, 1)]))  # after the order's discount
        return {
            "name": mask(view.customer, name, from_shop=True),
            "quantity": each["quantity"],
            "price": paid and f"{paid:.2f}",
        }

    known = {
        "order_id": order.number,
        "status": order.status,
        "items": [item(index, each) for index, each in enumerate(order.items[:ITEMS_LISTED]) if each["quantity"]],
        "total": f"{order.total:.2f} {order.currency}",
        "placed_at": order.placed_at.date().isoformat(),
        "delivered_at": order.delivered_at and order.delivered_at.date().isoformat(),
        "estimated_delivery": order.estimated_delivery and order.estimated_delivery.isoformat(),
        "carrier": mask(view.customer, order.carrier, from_shop=True),
        "tracking_number": order.tracking_number,
        "last_scan": mask(view.customer, order.events[-1]["text"], from_shop=True) if order.events else "",
    }
    return {name: value for name, value in known.items() if value}


def _ticket(ticket: Ticket) -> dict[str, Any]:
    known = {
        "id": ticket.pk,
        "kind": ticket.kind,
        "status": ticket.status,
        "order_id": ticket.order and ticket.order.number,
        "items": [item["name"] for item in ticket.items],
        "total": ticket.amount and f"{ticket.amount:.2f}",
        "reason": ticket.decision_reason,
    }
    return {name: value for name, value in known.items() if value}


def _product(product: Product) -> dict[str, Any]:
    variants = [
        {
            "name": ", ".join(each.options.values()),
            "price": f"{each.price:.2f}",
            "status": "in stock" if goods.in_stock(each) else "sold out",
        }
        for each in list(product.variants.all())[:ITEMS_LISTED]
    ]
    text = "; ".join([product.description[:300], *(f"{name}: {value}" for name, value in product.attributes.items())])
    return {
        "product": product.pk,
        "name": product.name,
        "text": text,
        "currency": product.currency,
        "variants": variants,
    }
