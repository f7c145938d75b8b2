from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from customers.identity import CustomerGone
from customers.vault import references
from shop import tickets
from shop.admin.base import TONES, RecordAdmin
from shop.approvals import CannotDecide
from shop.backends import ShopUnavailable, is_live
from shop.models import Ticket

CAUSES = {
    "cancelled": _("The order was cancelled before it shipped. Any payment has to be returned."),
    "not_shipped": _("The order had not shipped."),
    "shipped": _("The order was on its way."),
    "within_window": _("The order was delivered within the return window."),
    "no_delivery_date": _("The delivery date is not known, so the return window could not be checked."),
    "window_passed": _("The return window had passed."),
    "needs_approval": _("The shop rules say that this needs approval."),
    "guest": _("A guest asked, knowing only the order's number and its e-mail address or phone number."),
}
DETAILS = {
    "reason": _("Reason"),
    "address": _("New address"),
    "size": _("Size"),
    "title": _("Invoice title"),
    "complaint": _("Complaint"),
    "email": _("E-mail"),
    "replacement": _("Replacement"),
    "tax_number": _("Tax number"),
}


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=[("approve", ""), ("reject", "")])
    reason = forms.CharField(max_length=1000, required=False)


@admin.register(Ticket)
class TicketAdmin(RecordAdmin):
    list_display = ["name", "state", "urgency", "asker", "order", "amount", "created_at"]
    list_filter = ["status", "kind", "priority"]
    list_select_related = ["customer", "order"]
    search_fields = ["=order__number", "=customer__external_id"]
    search_help_text = _("Order number or customer id")

    def waiting_count(self, request: HttpRequest) -> int:
        return Ticket.objects.filter(status=Ticket.Status.OPEN).count()

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        """Open tickets first, the urgent and the oldest on top; then the rest, newest first."""
        waiting = Case(When(status="open", priority="high", then=0), When(status="open", then=1), default=2)
        return [waiting.asc(), Case(When(status="open", then="created_at")).asc(), "-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Ticket]:
        return super().get_queryset(request).exclude(customer__erasing_since__isnull=False)

    def change_view(self, request: HttpRequest, object_id: str, *_args: Any, **_options: Any) -> HttpResponse:
        ticket = self.find(request, object_id)
        if request.method == "POST" and self._decide(request, ticket):
            return redirect("admin:shop_ticket_changelist")
        ticket.refresh_from_db()
        texts = [*map(str, ticket.details.values()), ticket.decision_reason]
        *details, decision_reason = references.preview_many(ticket.customer, texts) if ticket.customer else texts
        labels = [DETAILS.get(name, name.replace("_", " ").capitalize()) for name in ticket.details]
        return self.page(
            request,
            "ticket",
            title=str(ticket),
            ticket=ticket,
            tone=TONES[ticket.status],
            cause=CAUSES.get(ticket.cause),
            details=list(zip(labels, details, strict=True)),
            decision_reason=decision_reason,
            may_decide=tickets.may_decide(cast(User, request.user), ticket),
            live=is_live(),
            typed=request.POST.get("reason", ""),
        )

    def _decide(self, request: HttpRequest, ticket: Ticket) -> bool:
        form = DecisionForm(request.POST)
        if not form.is_valid():
            messages.error(request, _("Approve or reject, with a reason of at most 1,000 characters."))
            return False
        approve, reason = form.cleaned_data["decision"] == "approve", form.cleaned_data["reason"]
        if not approve and not reason and tickets.may_decide(cast(User, request.user), ticket):
            messages.error(request, _("Give a reason for rejecting: the customer will see it."))
            return False
        try:
            ticket = tickets.decide(ticket, approve, reason, cast(User, request.user))
        except CannotDecide as error:
            messages.error(request, str(error))
        except ShopUnavailable as error:
            messages.error(request, _("The order could not be checked, so nothing was decided. %s") % error)
        except CustomerGone:
            messages.error(request, _("This customer is being erased. Try again in a moment."))
        else:
            messages.success(request, f"{ticket}: {ticket.get_status_display()}")
            return True
        return False

    @display(description=_("ticket"), ordering="pk")
    def name(self, ticket: Ticket) -> str:
        return str(ticket)

    @display(description=_("status"), ordering="status", label=TONES)
    def state(self, ticket: Ticket) -> tuple[str, str]:
        return ticket.status, ticket.get_status_display()

    @display(description=_("priority"), ordering="priority", label={"high": "danger", "normal": ""})
    def urgency(self, ticket: Ticket) -> tuple[str, str]:
        return ticket.priority, ticket.get_priority_display()

    @display(description=_("customer"))
    def asker(self, ticket: Ticket) -> str | None:
        return (ticket.customer.name or ticket.customer.external_id) if ticket.customer else None

    @display(description=_("order total"))
    def amount(self, ticket: Ticket) -> str | None:
        return f"{ticket.order.total} {ticket.order.currency}" if ticket.order else None
