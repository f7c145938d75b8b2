"""The one search box. Each kind of result comes from its own list's search, which shows the rest."""

from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from chat.console import chat_search, pages
from customers.models import Customer
from sessions_app.models import Session
from shop.models import Order, Ticket

LONGEST_QUERY = 200
SHOWN = 8
# Each with what its rows show of other tables, and their order.
KINDS: dict[str, tuple[type[Model], tuple[str, ...], str]] = {
    "customers": (Customer, (), "-pk"),
    "tickets": (Ticket, ("order", "customer", "owner"), "-pk"),
    "orders": (Order, (), "-placed_at"),
    "chats": (Session, ("customer", "outcome"), "-created_at"),
}


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    context: dict[str, Any] = {"title": _("Search"), "query": query, "limit": LONGEST_QUERY}
    if 0 < len(query) <= LONGEST_QUERY:
        context["found"] = found = {name: rows for name in KINDS if (rows := _find(request, name, query))}
        if "chats" in found:
            chat_search.attach_best_messages(found["chats"]["rows"], query)
    return pages.render(request, "search", context)


def _find(request: HttpRequest, name: str, query: str) -> dict[str, Any] | None:
    model, related, order = KINDS[name]
    model_admin = admin.site.get_model_admin(model)
    if not model_admin.has_view_permission(request):
        return None
    matches, repeats = model_admin.get_search_results(request, model_admin.get_queryset(request), query)
    matches = matches.select_related(*related) if related else matches
    rows = list((matches.distinct() if repeats else matches).order_by(order)[: SHOWN + 1])
    meta = model_admin.opts
    url = reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
    return {"title": meta.verbose_name_plural, "url": url, "rows": rows[:SHOWN], "more": rows[SHOWN:]} if rows else None
