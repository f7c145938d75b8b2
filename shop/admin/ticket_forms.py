"""What staff fill in to open, assign and decide a ticket."""

import uuid
from collections import Counter
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers import audit, identity
from customers.models import Customer
from language import pii
from shop import items, rules, tickets
from shop.claims import Claims
from shop.masking import mask
from shop.models import Order, Ticket
from shop.records import YEARS

WITHOUT_AN_ORDER = ("request", "complaint", "promise")
WITH_AN_ORDER = (*Ticket.REMEDIES, "price_adjustment", "delivery", "invoice", *WITHOUT_AN_ORDER)


def amount_field() -> forms.DecimalField:
    return forms.DecimalField(label=_("Amount"), required=False, min_value=Decimal(0), max_digits=14, decimal_places=2)


def owners() -> QuerySet[User]:
    may = Q(groups__permissions__codename="change_ticket") | Q(user_permissions__codename="change_ticket")
    return User.objects.filter(may | Q(is_superuser=True), is_active=True).distinct().order_by("username")


class OwnerField(forms.ModelChoiceField):
    def label_from_instance(self, user: Any) -> str:
        return user.get_full_name() or user.get_username()


class StyledForm(forms.Form):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            if not isinstance(field, forms.BooleanField):
                field.widget.attrs["class"] = "rg-input"


class DecisionForm(StyledForm):
    decision = forms.ChoiceField(choices=[("approve", ""), ("reject", "")])
    reason = forms.CharField(max_length=1000, required=False, widget=forms.Textarea({"rows": 3, "id": "reason"}))
    amount = amount_field()

    def clean(self) -> None:
        if self.cleaned_data.get("decision") == "reject" and self.cleaned_data.get("reason") == "":
            raise forms.ValidationError(_("Give a reason for rejecting: the customer will see it."))


class AssignmentForm(StyledForm):
    owner = OwnerField(owners(), label=_("Owner"), required=False, empty_label="–")
    due = forms.DateField(label=_("Due"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))

    def clean_due(self) -> date | None:
        if (day := self.cleaned_data["due"]) and day.year not in YEARS:
            raise forms.ValidationError(_("Check the year."))
        return day

    def due_at(self, before: datetime | None = None) -> datetime | None:
        """The end of the day, unless that day already had its hour."""
        day = self.cleaned_data["due"]
        if before and timezone.localdate(before) == day:
            return before
        return day and timezone.make_aware(datetime.combine(day, time(23, 59)))

    def assign(self, ticket: Ticket, user: User) -> None:
        ticket.owner, ticket.due_at = self.cleaned_data["owner"], self.due_at(ticket.due_at)
        ticket.save(update_fields=["owner", "due_at"])
        audit.record("ticket.assigned", actor=user, customer=ticket.customer_id, target=ticket)


class NewTicketForm(AssignmentForm):
    """Staff may go past the shop's periods, but not ask twice for one item, or for more than was paid."""

    key = forms.UUIDField(initial=uuid.uuid4, widget=forms.HiddenInput)
    kind = forms.ChoiceField(label=_("Kind"))
    summary = forms.CharField(label=_("What is asked or promised"), max_length=2000, widget=forms.Textarea({"rows": 3}))
    amount = amount_field()
    urgent = forms.BooleanField(label=_("High priority"), required=False)

    def __init__(self, data: Any, customer: Customer | None, order: Order | None, **options: Any) -> None:
        super().__init__(data, **options)
        self.customer, self.order = customer, order
        kinds = [(kind, Ticket.Kind(kind).label) for kind in (WITH_AN_ORDER if order else WITHOUT_AN_ORDER)]
        self.fields["kind"].choices = kinds  # type: ignore[attr-defined]
        self.lines = items.everything(order) if order else ()
        for line in self.lines:
            widget = forms.NumberInput({"class": "rg-input", "style": "width: 5rem", "placeholder": "0"})
            self.fields[f"item-{line.index}"] = forms.IntegerField(
                required=False, min_value=0, max_value=line.quantity, widget=widget
            )

    def item_rows(self) -> list[tuple[items.Item, forms.BoundField]]:
        return [(self.order.items[line.index], self[f"item-{line.index}"]) for line in self.lines if self.order]

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("kind") == Ticket.Kind.PROMISE and not (given.get("owner") and given.get("due")):
            raise forms.ValidationError(_("A promise needs an owner and a due date."))
        if given.get("amount") is not None and given.get("kind") not in Ticket.MOVE_MONEY:
            self.add_error("amount", _("This ticket moves no money, so it takes no amount."))

    @transaction.atomic
    def save(self, user: User, session_id: uuid.UUID | None) -> Ticket:
        """Once for each time that the form was shown. Raises `ValidationError` if the order's tickets forbid it."""
        given, customer = self.cleaned_data, self.customer and identity.lock(self.customer.pk)
        order = self.order and Order.objects.select_for_update().get(pk=self.order.pk)
        key = f"staff:{given['key']}"
        if opened := Ticket.objects.filter(customer=customer, order=order, key=key).first():
            return opened
        units = +Counter({line.index: given[f"item-{line.index}"] or 0 for line in self.lines})
        ticket = tickets.open_ticket(
            customer=customer,
            kind=given["kind"],
            order=order,
            lines=items.lines_of(units),
            amount=_allowed_amount(given["kind"], units, given["amount"], Claims.on(order)) if order else None,
            summary=mask(customer, given["summary"], from_shop=True) if customer else _scrubbed(given["summary"]),
            owner=given["owner"],
            due_at=self.due_at(),
            priority=Ticket.Priority.HIGH if given["urgent"] else Ticket.Priority.NORMAL,
            cause="staff",
            session_id=session_id,
            key=key,
        )
        audit.record("ticket.opened", actor=user, customer=customer, target=ticket, kind=ticket.kind)
        return ticket


def _allowed_amount(kind: str, units: Counter[int], amount: Decimal | None, claims: Claims) -> Decimal | None:
    if kind in WITHOUT_AN_ORDER:
        return None
    if kind in Ticket.REMEDIES and claims.bought and not units:
        raise forms.ValidationError(_("Say how many of which items this is about."))
    if claims.order.status == Order.Status.REFUNDED:
        raise forms.ValidationError(_("This order has already been refunded."))
    if claims.order.status == Order.Status.CANCELLED and kind != Ticket.Kind.REFUND:
        raise forms.ValidationError(_("This order has been cancelled."))
    free, blocking = rules.available(kind, units, claims)
    is_goodwill = kind == Ticket.Kind.PRICE_ADJUSTMENT and not units
    if blocking and not is_goodwill and (not free or free != units):
        raise forms.ValidationError(_("%s already covers this.") % blocking)
    if kind not in Ticket.MOVE_MONEY:
        return None
    worth = claims.refund_for(units) if kind == Ticket.Kind.REFUND else None
    most = claims.left_to_repay if worth is None else worth
    if not amount and worth is None:
        raise forms.ValidationError(_("Give the amount to repay."))
    if amount and amount > most:
        raise forms.ValidationError(_("At most %s can be repaid for this.") % f"{most} {claims.order.currency}")
    return amount or worth


def _scrubbed(text: str) -> str:
    """With no customer there is no vault to keep personal data in."""
    for span in reversed(pii.find(text)):
        text = f"{text[: span.start]}[{span.kind}]{text[span.end :]}"
    return text
