"""Old chats from another system. They feed memory and get no replies."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from rest_framework import serializers

from customers import identity
from customers.api import Text
from customers.json_input import LimitedList
from customers.models import Customer
from jobs import queue
from sessions_app import signals
from sessions_app.models import Message, Session
from shop.masking import mask

LONGEST_MESSAGE = 20_000
MOST_MESSAGES = 50_000  # in one request
BATCH = 100  # a transaction this size keeps live turns waiting only briefly


class PastMessageSerializer(serializers.Serializer):
    external_id = Text(max_length=200)
    role = serializers.ChoiceField(Message.Role.values)
    speaker = Text(max_length=100, required=False, allow_blank=True, allow_null=True)
    text = Text(max_length=LONGEST_MESSAGE)
    sent_at = serializers.DateTimeField()

    def validate_sent_at(self, value: Any) -> Any:
        if not 1970 < value.year < 2200:
            raise serializers.ValidationError("The year must be between 1971 and 2199.")
        return value


class PastSessionSerializer(serializers.Serializer):
    external_id = Text(max_length=200)
    messages = LimitedList(child=PastMessageSerializer(), max_length=None)  # counted across sessions, below


class PastChatsSerializer(serializers.Serializer):
    sessions = LimitedList(child=PastSessionSerializer(), max_length=None)

    def validate_sessions(self, sessions: list[dict[str, Any]]) -> list[dict[str, Any]]:
        seen: dict[str, dict[str, Any]] = {}
        for message in (message for session in sessions for message in session["messages"]):
            if seen.setdefault(message["external_id"], message) != message:
                raise serializers.ValidationError(
                    f"Two different messages have the external_id {message['external_id']!r}; "
                    "it must be unique within a customer."
                )
        return sessions


class HistorySerializer(PastChatsSerializer):
    """As a request, which has a limit that a file does not."""

    sessions = LimitedList(child=PastSessionSerializer(), max_length=MOST_MESSAGES)

    def to_internal_value(self, data: Any) -> Any:
        if (
            sum(len(_list_in(session, "messages")) for session in _list_in(data, "sessions")[:MOST_MESSAGES])
            > MOST_MESSAGES
        ):
            raise serializers.ValidationError(
                {"sessions": [f"A request has at most {MOST_MESSAGES} messages in all. Send the rest in another."]}
            )
        return super().to_internal_value(data)


def _list_in(data: Any, name: str) -> list[Any]:
    return data[name] if isinstance(data, dict) and isinstance(data.get(name), list) else []


@dataclass(frozen=True)
class Imported:
    stored: int
    already_known: int


@queue.in_bulk()
def import_history(customer: Customer, sessions: list[dict[str, Any]]) -> Imported:
    """Takes what `PastChatsSerializer` validated. Idempotent, so an import that was cut off is simply sent again."""
    stored = total = 0
    for past in sorted(
        (each for each in sessions if each["messages"]), key=lambda each: each["messages"][0]["sent_at"]
    ):
        rows = sorted(past["messages"], key=lambda row: row["sent_at"])
        total += len(rows)
        for start in range(0, len(rows), BATCH):
            if new := _new(customer, rows[start : start + BATCH]):
                stored += _store(customer, past["external_id"], _masked(customer, new))
    return Imported(stored, total - stored)


def _masked(customer: Customer, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Masking is most of an import's time, so it is done outside the transaction."""
    speakers = {name: mask(customer, name)[:200] for name in {row.get("speaker") or "" for row in rows}}
    return [row | {"text": mask(customer, row["text"]), "speaker": speakers[row.get("speaker") or ""]} for row in rows]


def _new(customer: Customer, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    by_id = {row["external_id"]: row for row in rows}
    imported = customer.messages.exclude(external_id="").filter(external_id__in=list(by_id))
    known = set(imported.values_list("external_id", flat=True))
    return [row for external_id, row in by_id.items() if external_id not in known]


@transaction.atomic
def _store(customer: Customer, external_id: str, rows: list[dict[str, Any]]) -> int:
    identity.lock(customer.pk)
    if not (rows := _new(customer, rows)):  # the same import may be running twice
        return 0
    first, last = rows[0]["sent_at"], rows[-1]["sent_at"]
    session, _ = Session.objects.get_or_create(
        customer=customer,
        imported=True,
        external_id=external_id,
        defaults={"status": Session.Status.CLOSED, "started_at": first, "last_active_at": last},
    )
    session.started_at = min(session.started_at, first)
    session.ended_at = session.last_active_at = max(session.last_active_at, last)
    session.save(update_fields=["started_at", "last_active_at", "ended_at"])
    messages = Message.objects.bulk_create(Message(session=session, customer=customer, **row) for row in rows)
    signals.messages_stored.send(Session, session=session, messages=messages)
    signals.session_ended.send(Session, session=session)
    return len(messages)
