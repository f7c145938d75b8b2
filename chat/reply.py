"""The engine's result as a message: its text, and the buttons and cards that are stored beside it."""

from dataclasses import dataclass
from typing import Any

from chat import goods
from chat.engine import Step
from chat.wording.sentences import item_label, sentence
from chat.wording.speech import Items, say
from chat.wording.voice import Voice
from customers.models import Customer
from language import pii
from shop.masking import mask
from shop.models import Order, Product


@dataclass(frozen=True)
class Reply:
    text: str
    extras: dict[str, Any]
    language: str


def word(step: Step, voice: Voice, customer: Customer) -> Reply:
    buttons = {each.action: each for each in step.buttons}.values()
    extras = {
        "result": step.result,
        "sources": [{"id": each.id, "title": each.title} for each in step.articles],
        "cards": [_order_card(order, customer) for order in step.cards],
        "products": [_product_card(product) for product in step.products],
        "picker": step.picker and _picker(voice, step.picker),
        "buttons": [{"label": sentence(voice, b.label).strip(), "action": b.action, "style": b.style} for b in buttons],
        "memory_ids": list(dict.fromkeys(step.fact_ids)),
        "remembered": step.remembered or step.recalled or bool(step.fact_ids),
        "spared": step.spared,
        "unanswered": step.unanswered,
    }
    text = voice.join([sentence(voice, said) for said in step.says])
    return Reply(text, {name: value for name, value in extras.items() if value}, voice.language)


def _order_card(order: Order, customer: Customer) -> dict[str, Any]:
    under_way = order.status in (Order.Status.PENDING, Order.Status.SHIPPED)
    progress = {
        "last_scan": _last_scan(order, customer) if order.events and under_way else None,
        "estimated_delivery": order.estimated_delivery and order.estimated_delivery.isoformat(),
    }
    return {
        "id": order.number,
        "status": order.status,
        "items": [item["name"] for item in order.items if item["quantity"]],
        "total": f"{order.total:.2f}",
        "currency": order.currency,
        "placed_at": order.placed_at.isoformat(),
        "carrier": order.carrier,
        "tracking_number": order.tracking_number,
    } | {name: value for name, value in progress.items() if value and under_way}


def _product_card(product: Product) -> dict[str, Any]:
    variants = list(product.variants.all())
    stocked = [each for each in variants if goods.in_stock(each)]
    price = min((each.price for each in stocked or variants), default=None)
    return {
        "id": product.external_id,
        "name": product.name,
        "price": None if price is None else f"{price:.2f}",
        "currency": product.currency,
        "options": goods.options_of(stocked),
        "in_stock": bool(stocked),
    }


def _picker(voice: Voice, offered: Items) -> dict[str, Any]:
    order = offered.order
    rows = [
        {"index": line.index, "label": item_label(voice, order, line, counted=False), "quantity": line.quantity}
        for line in offered.lines
    ]
    return {"action": f"items:{order.number}:", "label": sentence(voice, say("button_these")), "items": rows}


def _last_scan(order: Order, customer: Customer) -> dict[str, str]:
    """Carriers put phone numbers and pick-up codes in it. The reply's text has them; its extras are not masked."""
    scan = order.events[-1]
    return {"at": scan["at"], "text": pii.REFERENCE.sub("…", mask(customer, scan["text"], from_shop=True))}
