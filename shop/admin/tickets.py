from typing import Any, cast
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Case, Q, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from customers import audit
from customers.identity import CustomerGone
from customers.models import Customer
from customers.vault import references
from shop import orders, tickets
from shop.admin import ticket_page
from shop.admin.base import TONES, RecordAdmin
from shop.admin.ticket_forms import AssignmentForm, DecisionForm, NewTicketForm
from shop.approvals import CannotDecide
from shop.backends import ShopUnavailable
from shop.models import Order, Ticket
from shop.models.tickets import WAITING
from shop.records import order_number

ORDERS_OFFERED = 12
BEING_ERASED = _("This customer is being erased. Try again in a moment.")


class Attention(admin.SimpleListFilter):
    title = _("attention")
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("mine", _("Mine")), ("overdue", _("Overdue")), ("by_hand", Ticket.Fulfilment.BY_HAND.label)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Ticket]) -> QuerySet[Ticket]:
        conditions = {
            "mine": WAITING & Q(owner=request.user),
            "overdue": WAITING & Q(due_at__lt=timezone.now()),
            "by_hand": Q(fulfilment=Ticket.Fulfilment.BY_HAND),
        }
        return queryset.filter(conditions.get(self.value() or "", Q()))


@admin.register(Ticket)
class TicketAdmin(RecordAdmin):
    list_display = ["name", "state", "urgency", "asker", "order", "about", "money", "created_at"]
    list_filter = [Attention, "status", "kind", "priority"]
    list_select_related = ["customer", "order"]
    search_fields = ["order__number"]
    search_help_text = _("Ticket number, order number, customer id or name")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("shop.add_ticket")

    def waiting_count(self, request: HttpRequest) -> int:
        return Ticket.objects.waiting().count()

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        """Waiting tickets first, the urgent and the oldest on top; then the rest, newest first."""
        waiting = Case(When(WAITING & Q(priority="high"), then=0), When(WAITING, then=1), default=2)
        return [waiting.asc(), Case(When(WAITING, then="created_at")).asc(), "-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Ticket]:
        return super().get_queryset(request).exclude(customer__erasing_since__isnull=False)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Ticket], term: str) -> tuple[Any, bool]:
        if not (term := term.strip()):
            return queryset, False
        found = Q(order__number__iexact=order_number(term)) | Q(details__return_parcel__iexact=term)
        found |= Q(customer__external_id__iexact=term) | Q(customer__name__icontains=term)
        number = order_number(term.split()[-1])  # also of "Refund 12"
        if number.isdecimal() and len(number) < 18:
            found |= Q(pk=int(number))
        return queryset.filter(found), False

    def add_view(self, request: HttpRequest, *_args: Any, **_options: Any) -> HttpResponse:
        """From a chat (`?session=`), from an order (`?order=` its key, or `?number=`), or both."""
        if not self.has_add_permission(request):
            raise PermissionDenied
        session_id, customer, order = _subject(request)
        title = _("Open a ticket")
        if not (customer or order):
            return self.page(request, "new_ticket", title=title, number=request.GET.get("number", ""))
        form = NewTicketForm(request.POST or None, customer, order, initial={"owner": request.user})
        if form.is_valid():
            try:
                ticket = form.save(cast(User, request.user), session_id)
            except forms.ValidationError as error:
                form.add_error(None, error)
            except CustomerGone:
                form.add_error(None, BEING_ERASED)
            else:
                if customer and session_id:
                    customer.sessions.get(pk=session_id).photos.filter(ticket=None).update(ticket=ticket)
                return redirect("admin:shop_ticket_change", ticket.pk)
        choices = orders.readable_by(customer)[:ORDERS_OFFERED] if customer and session_id else ()
        shown = {"form": form, "customer": customer, "order": order, "session_id": session_id, "choices": choices}
        return self.page(request, "new_ticket", title=title, **shown)

    def change_view(self, request: HttpRequest, object_id: str, *_args: Any, **_options: Any) -> HttpResponse:
        ticket, user = self.find(request, object_id), cast(User, request.user)
        due = ticket.due_at and timezone.localdate(ticket.due_at)
        assigning = request.POST if "assign" in request.POST else None
        assignment = AssignmentForm(assigning, initial={"owner": ticket.owner_id, "due": due})
        revealing = "reveal" in request.POST
        deciding = request.method == "POST" and not (assigning or revealing or "done_by_hand" in request.POST)
        decision = DecisionForm(request.POST if deciding else None, initial={"amount": ticket.amount})
        may_decide, may_assign = tickets.may_decide(user, ticket), user.has_perm("shop.change_ticket")
        if request.method == "POST" and not (may_assign if assigning else may_decide):
            raise PermissionDenied
        if revealing:
            self._record_reveal(request, ticket)
        if assignment.is_valid():
            assignment.assign(ticket, user)
            return redirect(request.path)
        if "done_by_hand" in request.POST and not assigning:
            waiting = Ticket.objects.filter(pk=ticket.pk, fulfilment=Ticket.Fulfilment.BY_HAND)
            if waiting.update(fulfilment=Ticket.Fulfilment.DONE_BY_HAND):
                audit.record("ticket.done_by_hand", actor=user, customer=ticket.customer_id, target=ticket)
            return redirect(request.path)
        if decision.is_valid() and (decided := self._decide(request, ticket, decision.cleaned_data)):
            return redirect(request.path if decided.state == "by_hand" else "admin:shop_ticket_changelist")
        ticket.refresh_from_db()
        rights = {"may_decide": may_decide, "may_assign": may_assign}
        return self.page(
            request,
            "ticket",
            assignment=assignment,
            decision=decision,
            **rights,
            **ticket_page.context(ticket, revealed=revealing),
        )

    def _record_reveal(self, request: HttpRequest, ticket: Ticket) -> None:
        """A new address or an invoice's e-mail address is needed whole to carry the request out."""
        if not request.user.has_perm("console.reveal_value"):
            raise PermissionDenied
        for kind in ticket_page.masked_kinds(ticket):
            details = {"kind": kind, "reason": "delivery" if kind == "ADDRESS" else "contact"}
            audit.record("vault.revealed", actor=request.user, customer=ticket.customer, target=ticket, **details)

    def _decide(self, request: HttpRequest, ticket: Ticket, given: dict[str, Any]) -> Ticket | None:
        approve = given["decision"] == "approve"
        try:
            ticket = tickets.decide(ticket, approve, given["reason"], cast(User, request.user), given["amount"])
        except CannotDecide as error:
            messages.error(request, str(error))
        except ShopUnavailable as error:
            messages.error(request, _("The order could not be checked, so nothing was decided. %s") % error)
        except CustomerGone:
            messages.error(request, BEING_ERASED)
        else:
            messages.success(request, f"{ticket}: {ticket.state_label}")
            return ticket
        return None

    @display(description=_("ticket"), ordering="pk")
    def name(self, ticket: Ticket) -> str:
        return str(ticket)

    @display(description=_("status"), ordering="status", label=TONES)
    def state(self, ticket: Ticket) -> tuple[str, str]:
        return ticket.state, ticket.state_label

    @display(description=_("priority"), ordering="priority", label={"high": "danger", "normal": ""})
    def urgency(self, ticket: Ticket) -> tuple[str, str]:
        return ticket.priority, ticket.get_priority_display()

    @display(description=_("customer"))
    def asker(self, ticket: Ticket) -> str | None:
        if ticket.customer_erased:
            return str(_("Customer erased"))
        return (ticket.customer.name or ticket.customer.external_id) if ticket.customer else None

    @display(description=_("about"))
    def about(self, ticket: Ticket) -> str:
        goods = ", ".join(f"{item['quantity']} × {item['name']}" for item in ticket.items)
        return Truncator(goods or references.without_codes(ticket.summary)).chars(50)

    @display(description=_("amount"), ordering="amount")
    def money(self, ticket: Ticket) -> str | None:
        return f"{ticket.amount} {ticket.order.currency}" if ticket.order and ticket.amount is not None else None


def _subject(request: HttpRequest) -> tuple[UUID | None, Customer | None, Order | None]:
    """The chat, the customer and the order that the address names."""
    session_id, customer, order, among = None, None, None, Order.objects.all()
    try:
        if named := request.GET.get("session"):
            session_id = UUID(named)
            customer = get_object_or_404(Customer, sessions=session_id, erasing_since=None)
            among = orders.readable_by(customer)
        if named := request.GET.get("order"):
            order = get_object_or_404(among, pk=int(named))
    except ValueError:
        raise Http404 from None
    if named := request.GET.get("number", "").replace("\0", ""):
        order = among.filter(number=order_number(named)).first()
    return session_id, customer or (order.customer if order else None), order
