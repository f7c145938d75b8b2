"""Everything about one customer on one page. Each part is there only for a user who may see that kind of thing."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from chat.console import pages, remembered
from chat.console.previews import Previews
from chat.console.templatetags.console import who
from customers.models import Customer
from memory.models import MemoryCandidate
from shop import orders

LATEST = 10
VERSION = "still here"  # the page asks only so that it is cleared when its customer is erased


def page(request: HttpRequest, customer: Customer) -> HttpResponse:
    if pages.unchanged(request, VERSION):
        return HttpResponse(status=204)
    lists, memory = _lists(request, customer), _memory(request, customer)
    texts = [
        *(text for story in memory.get("stories", ()) for text in story.texts),
        *(trial.found.text for trial in memory.get("trials", ())),
        *(summary.text for summary in lists.get("summaries", {}).get("latest", ())),
    ]
    context = {"title": who(customer), "customer": customer, "previews": Previews(customer, texts, request.user)}
    return pages.render(request, "customer", context | lists | memory | {"version": VERSION})


def _lists(request: HttpRequest, customer: Customer) -> dict[str, Any]:
    lists: dict[str, Any] = {
        "chats": (
            "sessions_app.view_session",
            customer.sessions.select_related("state", "outcome").order_by("-started_at"),
        ),
        "orders": ("shop.view_order", orders.readable_by(customer)),
        "tickets": ("shop.view_ticket", customer.tickets.select_related("order", "owner")),
        "summaries": ("memory.view_memorysummary", customer.summaries.exclude(text="").order_by("-ended_at")),
    }
    return {
        name: {"latest": list(rows[:LATEST]), "count": rows.count()}
        for name, (permission, rows) in lists.items()
        if request.user.has_perm(permission)
    }


def _memory(request: HttpRequest, customer: Customer) -> dict[str, Any]:
    if not request.user.has_perm("memory.view_usermemory"):
        return {}
    review_queue = admin.site.get_model_admin(MemoryCandidate).get_queryset(request)
    context: dict[str, Any] = {
        "stories": remembered.stories(customer, request.user),
        "memory_count": customer.memories.count(),
        "to_review": review_queue.filter(customer=customer).count(),
    }
    if request.user.has_perm("sessions_app.view_session"):  # recall quotes messages
        # A POST, because the question may hold a phone number, which must not end up in an address bar or a log.
        context["recall_form"] = form = remembered.RecallForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            context["trials"] = remembered.try_recall(customer, form.cleaned_data["query"])
    return context
