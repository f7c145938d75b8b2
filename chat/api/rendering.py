"""Sessions and messages as JSON. Customers get their own words back, staff get previews, programs get references."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from chat.api.serializers import StateSerializer
from customers.models import Customer, Role, Token
from customers.vault import references
from sessions_app import cache, transitions
from sessions_app.models import Message, Session

_STATE_FIELDS = tuple(StateSerializer().fields)


def readable(customer: Customer, texts: list[str], viewer: Token) -> list[str]:
    if viewer.role == Role.CUSTOMER:
        return references.restore_many(customer, texts)
    return references.preview_many(customer, texts) if viewer.role == Role.SUPPORT else texts


def show_messages(customer: Customer, messages: Sequence[Message], viewer: Token) -> list[dict[str, Any]]:
    shown = [_message(message) for message in messages]
    labelled = [part for each in shown for part in (*each["buttons"], *(each["picker"] or {}).get("items", ()))]
    places = [(each, "text") for each in shown] + [(part, "label") for part in labelled]
    texts = readable(customer, [holder[name] for holder, name in places], viewer)
    for (holder, name), text in zip(places, texts, strict=True):
        holder[name] = text
    return shown


def show_state(session: Session) -> dict[str, Any]:
    state = transitions.from_json(cache.state(session))
    return {name: getattr(state, name) for name in _STATE_FIELDS}


def show_summary(session: Session) -> dict[str, Any]:
    return {
        "id": str(session.pk),
        "status": session.status,
        "handler": session.handler,
        "started_at": session.started_at.isoformat(),
        "rating": session.rating,
    }


def show_session(session: Session) -> dict[str, Any]:
    return show_summary(session) | {"state": show_state(session)}


def _message(message: Message) -> dict[str, Any]:
    return {
        "id": message.pk,
        "role": message.role,
        "text": message.text,
        "sent_at": message.sent_at.isoformat(),
        "client_id": message.client_id,
        "speaker": message.speaker,
        "sources": message.extras.get("sources", []),
        "cards": message.extras.get("cards", []),
        "buttons": [dict(button) for button in message.extras.get("buttons", [])],
        "products": message.extras.get("products", []),
        "picker": deepcopy(message.extras.get("picker")),
        "photos": [{"id": pk, "url": f"/api/v1/photos/{pk}"} for pk in message.extras.get("photos", [])],
        "reply_to": message.reply_to_id,
        "unhelpful": message.extras.get("unhelpful", False),
        "remembered": message.extras.get("remembered", False),
        "notice": message.extras.get("notice", False),
    }
