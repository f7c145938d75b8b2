"""What staff undertook, and the tickets that see to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers import audit
from customers.models import Customer
from memory import promises
from sessions_app.models import Message, Session
from shop import tickets
from shop.models import Ticket

USUAL_TIME = timedelta(days=2)
LONGEST_TIME = timedelta(days=366)


@dataclass(frozen=True)
class Offer:
    """For one staff reply: its ticket if it has one, or else what a ticket would say."""

    ticket: Ticket | None
    suggested: bool = False
    due: date | None = None


def offers(session: Session, messages: Iterable[Message]) -> dict[int, Offer]:
    if not (replies := [message for message in messages if message.role == Message.Role.STAFF]):
        return {}
    made, undertaken = {ticket.message_id: ticket for ticket in of(session)}, _undertaken(session.customer)
    return {
        reply.pk: Offer(made[reply.pk]) if reply.pk in made else _suggestion(reply, undertaken.get(reply.pk))
        for reply in replies
    }


def of(session: Session) -> QuerySet[Ticket]:
    return Ticket.objects.filter(customer=session.customer_id, kind=Ticket.Kind.PROMISE).select_related("owner")


def _undertaken(customer: Customer) -> dict[int, promises.Promise]:
    return {promise.message_id: promise for promise in promises.of(customer)}


def _suggestion(message: Message, found: promises.Promise | None) -> Offer:
    due = found.due if found and found.due else message.sent_at + USUAL_TIME
    return Offer(None, found is not None, timezone.localdate(due))


class PromiseForm(forms.Form):
    message: forms.Field = forms.ModelChoiceField(
        None, error_messages={"invalid_choice": _("Only a staff reply can be a promise.")}
    )
    owner: forms.Field = forms.ModelChoiceField(
        None, error_messages={"invalid_choice": _("Choose someone who may answer chats.")}
    )
    due = forms.DateField(error_messages=dict.fromkeys(["required", "invalid"], _("Give the day when it is due.")))

    def __init__(self, data: Any, session: Session, owners: QuerySet[Any]) -> None:
        super().__init__(data)
        self.fields["message"].queryset = session.messages.filter(role=Message.Role.STAFF)  # type: ignore[attr-defined]
        self.fields["owner"].queryset = owners  # type: ignore[attr-defined]

    def clean_due(self) -> date:
        due, message = self.cleaned_data["due"], self.cleaned_data.get("message")
        if message and not timedelta(0) <= due - timezone.localdate(message.sent_at) <= LONGEST_TIME:
            raise forms.ValidationError(_("It must be due within a year of the reply, and not before it."))
        return due

    def save(self, user: Any) -> None:
        """The ticket quotes the reply. It is due at the hour that the reply names, or else at the end of the day."""
        message, day = self.cleaned_data["message"], self.cleaned_data["due"]
        found = _undertaken(message.customer).get(message.pk)
        named = found.due if found and found.due and timezone.localdate(found.due) == day else None
        ticket = tickets.open_promise(
            customer=message.customer,
            message_id=message.pk,
            summary=found.text if found else message.text,
            owner_id=self.cleaned_data["owner"].pk,
            due_at=named or timezone.make_aware(datetime.combine(day, time(23, 59))),
            session_id=message.session_id,
        )
        audit.record("promise.recorded", actor=user, customer=message.customer, target=ticket)
