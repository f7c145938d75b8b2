"""Orders and tickets, in words and as cards."""

from chat.planning import OrderCard
from chat.wording import Voice
from shop.models import Order, Ticket

SYMBOLS = {"CNY": "¥", "USD": "$", "EUR": "€", "GBP": "£"}
ITEMS_NAMED = 2


def items(voice: Voice, order: Order) -> str:
    names = [item["name"][:60] for item in order.items]
    named = voice.say("comma").join(names[:ITEMS_NAMED])
    return voice.say("more_items", items=named, count=len(names) - ITEMS_NAMED) if names[ITEMS_NAMED:] else named


def values(voice: Voice, order: Order) -> dict[str, str]:
    """The fields that any wording about an order may use."""
    named = items(voice, order)
    title = voice.say("order" if named else "order_without_items", number=order.number, items=named)
    return {
        "order": title,
        "Order": title[0].upper() + title[1:],
        "number": order.number,
        "items": named,
        "status": voice.say(f"status_{order.status}"),
        "total": f"{SYMBOLS.get(order.currency, order.currency + ' ')}{order.total:,.2f}",
        "placed": voice.date(order.placed_at),
        "delivered": voice.date(order.delivered_at) if order.delivered_at else "",
        "carrier": order.carrier,
        "tracking": order.tracking_number,
    }


def whereabouts(voice: Voice, order: Order) -> list[str]:
    undated = order.status == Order.Status.DELIVERED and not order.delivered_at
    keys = ["order_delivered_undated" if undated else f"order_{order.status}"]
    if order.status == Order.Status.SHIPPED:
        with_number = "tracking_with_carrier" if order.carrier else "tracking"
        keys.append(with_number if order.tracking_number else "carrier_only" if order.carrier else "no_tracking")
    elif order.status == Order.Status.DELIVERED and order.tracking_number:
        keys.append("tracking")
    return [voice.say(key, **values(voice, order)) for key in keys]


def ticket_status(voice: Voice, ticket: Ticket) -> str:
    about = values(voice, ticket.order) if ticket.order else {}
    title = voice.say(
        "ticket_for" if about else "ticket", kind=voice.say(f"kind_{ticket.kind}"), ticket=ticket.pk, **about
    )
    decided = voice.date(ticket.decided_at or ticket.created_at)
    note = voice.say("ticket_note", note=ticket.decision_reason) if ticket.decision_reason else ""
    return voice.join([voice.say(f"ticket_{ticket.status}", ticket=title, decided=decided), note])


def card(order: Order) -> OrderCard:
    return OrderCard(
        id=order.number,
        status=order.status,
        items=tuple(item["name"] for item in order.items),
        total=f"{order.total:.2f}",
        currency=order.currency,
        placed_at=order.placed_at.isoformat(),
        carrier=order.carrier,
        tracking_number=order.tracking_number,
    )
