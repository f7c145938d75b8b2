"""The review queue: old value, new value and source side by side."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from customers.vault import references
from memory import display
from memory.admin.base import MEMORY_ACTIONS, CustomersRowsAdmin, brief, do_each, say_if_held
from memory.conflicts import review
from memory.models import MemoryCandidate

PAGE_SIZE = 25
Reason = MemoryCandidate.Reason


@admin.register(MemoryCandidate)
class ReviewAdmin(CustomersRowsAdmin):
    def waiting_count(self, request: HttpRequest) -> int:
        return self.get_queryset(request).count()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[MemoryCandidate]:
        return self._rows(rejected=False)

    def _rows(self, *, rejected: bool) -> QuerySet[MemoryCandidate]:
        """Consent, and whether we read them rightly, are the customer's to say, so what waits for those is not here."""
        rows = MemoryCandidate.objects.filter(rejected=rejected).exclude(reason__in=[Reason.CONSENT, Reason.DOUBTFUL])
        return display.unmasked(rows)

    def change_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return redirect("admin:memory_memorycandidate_changelist")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if request.method == "POST":
            self._decide(request)
            return redirect(request.get_full_path())
        rejected = "rejected" in request.GET
        waiting = display.with_quotes(self._rows(rejected=rejected))
        waiting = waiting.order_by("-pk") if rejected else waiting.order_by("expires_at", "pk")
        if customer := _numbers([request.GET.get("customer__id__exact", "")]):
            waiting = waiting.filter(customer__in=customer)
        waiting = waiting.select_related("customer", "memory", "source_message").defer("memory__vector")
        page = Paginator(waiting, PAGE_SIZE).get_page(request.GET.get("page"))
        preview = references.previewer(row.customer_id for row in page)
        cards = [self._card(row, preview) for row in page]
        return self.page(request, "review", title=_("Memory review"), page=page, cards=cards, rejected=rejected)

    def _card(self, row: MemoryCandidate, preview: Callable[[int, str], str]) -> dict[str, Any]:
        texts = [row.memory.value if row.memory and not row.memory.masked else "", row.value, display.source(row) or ""]
        old, new, quote = (preview(row.customer_id, text) for text in texts)
        about = {"what": self.what(row), "whose": self.whose(row)}
        return {"row": row, "old": old, "new": new, "quote": brief(quote, 600), **about}

    def _decide(self, request: HttpRequest) -> None:
        """A card's button sends `accept:12`; a button above the list sends `accept`, for the ticked cards."""
        name, _colon, only = request.POST.get("do", "").partition(":")
        on_memory, permission = MEMORY_ACTIONS.get(name, (None, "memory.change_memorycandidate"))
        if not (on_memory or name in ("accept", "reject", "undo")) or not request.user.has_perm(permission):
            raise PermissionDenied
        ids = _numbers([only] if only else request.POST.getlist("chosen"))
        if not (chosen := list(self._rows(rejected=name == "undo").filter(pk__in=ids).order_by("pk"))):
            messages.error(request, _("This has already been settled.") if ids else _("Tick at least one first."))
        elif on_memory:
            do_each(
                request, {row.memory for row in chosen if row.memory}, lambda memory: on_memory(memory, request.user)
            )
            if name == "delete":
                say_if_held(request, chosen)
        elif name == "accept":
            do_each(
                request, chosen, lambda row: review.accept(row, request.user, value=request.POST.get(f"value-{row.pk}"))
            )
        else:
            decide = review.undo_rejection if name == "undo" else review.reject
            do_each(request, chosen, lambda row: decide(row, request.user))


def _numbers(texts: list[str]) -> list[int]:
    return [int(text) for text in texts if text.isdecimal() and len(text) < 18]
