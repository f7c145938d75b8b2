from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from customers import audit
from customers.models import Customer
from customers.vault import references
from shop import identities, orders
from shop.admin import upload
from shop.admin.base import TONES, RecordAdmin
from shop.models import Order, UnreadableOrder
from shop.personal_data import EMPTIED
from shop.records import order_number


class Attention(admin.SimpleListFilter):
    title = _("origin")
    parameter_name = "origin"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("changed", _("Changed here, not yet in the shop's data")), ("unclaimed", _("With no customer"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        conditions = {"changed": ~Q(superseded={}), "unclaimed": Q(customer=None)}
        return queryset.filter(conditions.get(self.value() or "", Q()))


@admin.register(Order)
class OrderAdmin(RecordAdmin):
    list_display = ["number", "state", "buyer", "goods", "amount", "placed_at"]
    list_filter = ["status", Attention]
    list_select_related = ["customer"]
    list_before_template = "shop/import_link.html"
    search_fields = ["number"]
    search_help_text = _("Order number, tracking number, customer id or name")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Order], term: str) -> tuple[Any, bool]:
        if term := term.strip():
            found = Q(number=order_number(term)) | Q(tracking_number__iexact=term) | Q(customer__external_id=term)
            queryset = queryset.filter(found | Q(customer__name__icontains=term))
        return queryset, False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        unreadable = UnreadableOrder.objects.order_by("-pk")
        return super().changelist_view(request, {"unreadable": unreadable[:20], "unreadable_count": unreadable.count})

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(lambda request: upload.page(self, request, upload.ORDERS))
        return [path("import/", view, name="shop_order_import"), *super().get_urls()]

    def change_view(self, request: HttpRequest, object_id: str, *_args: Any, **_options: Any) -> HttpResponse:
        order = self.find(request, object_id)
        if "anonymise" in request.POST:
            self._anonymise(request, order)
            return redirect(request.path)
        revealed = "reveal" in request.POST
        if revealed:
            if not request.user.has_perm("console.reveal_value"):
                raise PermissionDenied
            details = {"kind": "ADDRESS", "reason": "delivery"}
            audit.record("vault.revealed", actor=request.user, customer=order.customer, target=order, **details)
        return self.page(
            request,
            "order",
            title=_("Order %s") % order.number,
            order=order,
            tone=TONES.get(order.status),
            address=order.address if revealed or not order.address else references.obscure("ADDRESS", order.address),
            revealed=revealed,
            scans=[(datetime.fromisoformat(scan["at"]), orders.obscured(scan["text"])) for scan in order.events[::-1]],
        )

    @transaction.atomic
    def _anonymise(self, request: HttpRequest, order: Order) -> None:
        """For a buyer who has no customer record to erase."""
        order = Order.objects.select_for_update().get(pk=order.pk)
        if not request.user.has_perm("shop.anonymise_order") or order.customer_id:
            raise PermissionDenied
        held = Customer.objects.filter(pk__in=identities.held())
        if order.guest_accesses.filter(customer__in=held).exists() or identities.unclaimed(held).contains(order):
            messages.error(request, _("The buyer's data is under a legal hold, so nothing was erased."))
            return
        orders.anonymise(order)
        order.tickets.filter(customer=None).update(**EMPTIED)
        order.save()
        order.guest_accesses.all().delete()
        audit.record("order.anonymised", actor=request.user, target=order)
        messages.success(request, _("The order is now anonymous."))

    @display(description=_("status"), ordering="status", label=TONES)
    def state(self, order: Order) -> tuple[str, str]:
        return order.status, order.get_status_display()

    @display(description=_("customer"))
    def buyer(self, order: Order) -> str | None:
        return (order.customer.name or order.customer.external_id) if order.customer else None

    @display(description=_("items"))
    def goods(self, order: Order) -> str:
        return Truncator(", ".join(item["name"] for item in order.items if item["quantity"])).chars(60)

    @display(description=_("total"), ordering="total")
    def amount(self, order: Order) -> str:
        return f"{order.total} {order.currency}"
