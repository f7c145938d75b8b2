"""Words one thing to say. Orders, tickets, facts, money and dates each become the fields that a template may use."""

from datetime import date, datetime
from typing import Any

from django.utils import timezone

from chat.wording.speech import Items, Label, Money, Say
from chat.wording.voice import Voice
from language.options import label as option_label
from memory import sentences as memory_sentences
from memory.facts import Fact, label
from shop import items
from shop.models import Order, ShopRules, Ticket, Variant

SYMBOLS = {"CNY": "¥", "USD": "$", "EUR": "€", "GBP": "£"}
ITEMS_NAMED = 2
LONGEST_QUOTE = 300
PLEASANTRIES = ("done", "sorry_to_hear", "hint", "photo_helps")
# A task may leave these out of its wording.
OPTIONAL = ("hint", "because_")


def sentence(voice: Voice, said: Say) -> str:
    key, task, values = said.key, said.task, said.values
    if (voice.brief and key in PLEASANTRIES) or (key.startswith(OPTIONAL) and not voice.knows(key, task)):
        return ""
    if key == "whereabouts":
        return _whereabouts(voice, values["order"], asked_when=values.get("when", False))
    if key == "ticket_status":
        return _ticket_status(voice, values["ticket"])
    if key == "catalogue_line":
        name, is_attribute, value = values["line"].partition(": ")
        return voice.say("attribute", name=_option_name(voice, name), value=value) if is_attribute else name
    if key == "why":
        own = f"why_{values['question']}"
        return voice.say(own if voice.knows(own, task) else "why_field" if task else "why_other", task)
    what = values.get("what")
    if (
        isinstance(what, Items)
        and (not _is_whole(what) or (len(what.order.items) == 1 == len(what.lines) and key.endswith("_ticket")))
        and voice.knows(f"{key}_some", task)
    ):
        key = f"{key}_some"
    if "total" not in values and voice.knows(f"{said.key}_unpriced", task):
        key = f"{said.key}_unpriced"
    fields = _order_fields(voice, values["order"]) if "order" in values else {}
    for name, value in values.items():
        fields |= {} if name == "order" else _fields(voice, name, value)
    return voice.say(key, task, **fields)


def money(value: Money) -> str:
    return f"{SYMBOLS.get(value.currency, value.currency + ' ')}{value.amount:,.2f}"


def item_label(voice: Voice, order: Order, line: items.Line, *, counted: bool = True) -> str:
    """Its options are named only where they tell it from another item of the order."""
    item = order.items[line.index]
    named = item["name"][:80]
    if sum(each["name"] == item["name"] for each in order.items) > 1 and item.get("options"):
        named = voice.say("with_options", name=named, options=_options(voice, item["options"]))
    return voice.say("quantity", count=line.quantity, name=named) if counted and item["quantity"] > 1 else named


def _fields(voice: Voice, name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, ShopRules):
        days = {"warranty": value.warranty_days, "price_days": value.price_protection_days}
        return {"days": value.return_window_days, **days}
    if isinstance(value, Ticket):
        return {"ticket": value.pk, "request": _ticket_title(voice, value)}
    if name == "item":
        return {name: item_label(voice, value.order, value.lines[0])}
    if isinstance(value, Fact):
        return {"value": value.value, name: _text(voice, value)}
    text = _text(voice, value)
    text = text if name != "quote" or len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
    return {name: text, name.capitalize(): text[:1].upper() + text[1:]}


def _text(voice: Voice, value: Any) -> str:
    match value:
        case Say():
            return sentence(voice, value)
        case Money():
            return money(value)
        case Label():
            return voice.in_script(label(value.key, voice.language))
        case Fact():
            return voice.in_script(memory_sentences.fact(value, voice.language))
        case Items(order, lines):
            named = voice.listing([item_label(voice, order, line) for line in lines])
            counted = lines and order.items[lines[0].index]["quantity"] > 1
            return named if counted else voice.say("the_items", items=named) if named else _title(voice, order)
        case Variant():
            name, options = value.product.name, _options(voice, value.options)
            return voice.say("with_options", name=name, options=options) if options else name
        case date():
            return voice.date(value)
        case dict() if len(value) == 1:
            return voice.say("comma").join(*value.values())
        case dict():
            comma = voice.say("comma")
            listed = (
                voice.say("option", name=_option_name(voice, name), values=comma.join(each))
                for name, each in value.items()
            )
            return voice.say("semicolon").join(listed)
        case [Fact() | Say(), *_]:
            return voice.say("semicolon").join(_text(voice, each) for each in value)
        case [Label(), *_]:
            return voice.listing([_text(voice, each) for each in value])
        case list():
            return voice.listing(value)
    return str(value)


def _is_whole(what: Items) -> bool:
    return not what.lines or items.count(what.lines) >= items.count(items.everything(what.order))


def _order_fields(voice: Voice, order: Order) -> dict[str, Any]:
    title = _title(voice, order)
    return {
        "order": title,
        "Order": title[0].upper() + title[1:],
        "number": order.number,
        "items": _contents(voice, order),
        "status": voice.say(f"status_{order.status}"),
        "total": money(Money(order.total, order.currency)),
        "placed": voice.date(order.placed_at),
        "delivered": voice.date(order.delivered_at) if order.delivered_at else "",
        "carrier": order.carrier,
        "tracking": order.tracking_number,
    }


def _whereabouts(voice: Voice, order: Order, *, asked_when: bool) -> str:
    undated = order.status == Order.Status.DELIVERED and not order.delivered_at
    keys, fields = ["order_delivered_undated" if undated else f"order_{order.status}"], _order_fields(voice, order)
    if order.status == Order.Status.SHIPPED:
        with_number = "tracking_with_carrier" if order.carrier else "tracking"
        keys.append(with_number if order.tracking_number else "carrier_only" if order.carrier else "no_tracking")
    elif order.status == Order.Status.DELIVERED and order.tracking_number:
        keys.append("tracking")
    if order.status in (Order.Status.PENDING, Order.Status.SHIPPED):
        for scan in order.events[-1:]:
            keys.append("last_scan")
            fields |= {"scanned": voice.date(datetime.fromisoformat(scan["at"])), "scan": scan["text"]}
        if order.estimated_delivery:
            keys.append("estimate" if order.estimated_delivery >= timezone.localdate() else "estimate_passed")
            fields["estimate"] = voice.date(order.estimated_delivery)
        elif asked_when:
            keys.append("no_estimate" if order.status == Order.Status.SHIPPED else "no_dispatch_date")
    return voice.join([voice.say(key, **fields) for key in keys])


def _ticket_title(voice: Voice, ticket: Ticket) -> str:
    kind = voice.say(f"kind_{ticket.kind}")
    if ticket.order is None:
        return voice.say("ticket", kind=kind, ticket=ticket.pk)
    lines = items.of_ticket(ticket)
    what = _text(voice, Items(ticket.order, lines))
    return voice.say(
        "ticket_for_items" if lines else "ticket_for",
        kind=kind,
        ticket=ticket.pk,
        what=what,
        number=ticket.order.number,
    )


def _ticket_status(voice: Voice, ticket: Ticket) -> str:
    title, decided = _ticket_title(voice, ticket), voice.date(ticket.decided_at or ticket.created_at)
    said = [voice.say(f"ticket_{ticket.status}", Request=title[0].upper() + title[1:], decided=decided)]
    if ticket.amount is not None and ticket.order and voice.knows(key := f"amount_{ticket.status}"):
        said.append(voice.say(key, amount=money(Money(ticket.amount, ticket.order.currency))))
    return voice.join([*said, voice.say("ticket_note", note=ticket.decision_reason) if ticket.decision_reason else ""])


def _title(voice: Voice, order: Order) -> str:
    named = _contents(voice, order)
    return voice.say("order" if named else "order_without_items", number=order.number, items=named)


def _contents(voice: Voice, order: Order) -> str:
    names = list(dict.fromkeys(item["name"][:60] for item in order.items if item["quantity"]))
    if len(names) <= ITEMS_NAMED + 1:
        return voice.say("comma").join(names)
    return voice.say("more_items", items=voice.say("comma").join(names[:ITEMS_NAMED]), count=len(names) - ITEMS_NAMED)


def _option_name(voice: Voice, name: str) -> str:
    key = f"option_{name.lower().replace('color', 'colour')}"
    return voice.say(key) if voice.knows(key) else name


def _options(voice: Voice, chosen: dict[str, str]) -> str:
    return voice.say("comma").join(option_label(name, value, {}) for name, value in chosen.items())
