"""Chats and customers are registered here because their pages draw on every layer below."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import display

from chat.console import chat_actions, chat_page, chat_search, customer_page, digests, labels, pages, people
from chat.console.chat_filters import ByMark, ByOutcome, ByPeriod, ByPromise, ByRating
from chat.console.models import CannedReply
from chat.console.search import LONGEST_QUERY
from chat.console.templatetags.console import who
from customers.admin_bases import ReadOnly
from customers.models import Customer
from customers.vault import references
from sessions_app.models import Session


def _typed(term: str) -> str:
    return term.strip()[:LONGEST_QUERY]


class OwnPageAdmin(ReadOnly):
    """A read-only list whose rows open a hand-made page."""

    show_full_result_count = False
    list_per_page = 50

    def viewable(self, request: HttpRequest, object_id: str) -> Any:
        pages.require(request, f"{self.opts.app_label}.view_{self.opts.model_name}")
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        return row


@admin.register(Session)
class SessionAdmin(OwnPageAdmin):
    list_display = ["person", "started_at", "standing", "answered_by", "reason", "rating"]
    list_filter = [ByPeriod, ByOutcome, ByMark, ByPromise, ByRating, "status", "handler", "language", "imported"]
    search_fields = ["customer__name"]
    search_help_text = _("Words that were said, or the customer")
    ordering = ["-created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        erasing = Customer.objects.filter(erasing_since__isnull=False)  # a join would slow the count of a long list
        return Session.objects.exclude(customer__in=erasing).select_related("customer", "assignee", "outcome")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Session], search_term: str) -> Any:
        if not (term := _typed(search_term)):
            return queryset, False
        digests.catch_up(digests.stale().filter(status=Session.Status.OPEN), seconds=0.3)
        return chat_search.narrow(queryset, term, people.find(term)), False

    def get_list_display(self, request: HttpRequest) -> Any:
        return ["person", "started_at", "standing", "said"] if _typed(request.GET.get("q", "")) else self.list_display

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        if term := _typed(listing.query):
            chat_search.attach_best_messages(listing.result_list, term)
        return listing

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "customer__id__exact" or super().lookup_allowed(lookup, value, request)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        return chat_page.page(request, self.viewable(request, object_id))

    def get_urls(self) -> list[Any]:
        views = [
            chat_actions.reply,
            chat_actions.note,
            chat_actions.assign,
            chat_actions.hand_back,
            chat_actions.resolve,
            chat_actions.promise,
        ]
        named = {view.__name__: self.admin_site.admin_view(view) for view in views}
        own = [path(f"<uuid:session_id>/{name}/", view, name=f"chat_{name}") for name, view in named.items()]
        return own + super().get_urls()

    @display(description=_("customer"), ordering="customer__name")
    def person(self, session: Session) -> str:
        return who(session.customer)

    @display(description=_("status"), ordering="status", label=labels.STANDINGS)
    def standing(self, session: Session) -> tuple[str, str]:
        if outcome := getattr(session, "outcome", None):
            return outcome.kind, outcome.get_kind_display()
        return session.status, session.get_status_display()

    @display(description=_("matching message"))
    def said(self, session: Any) -> str | None:
        return session.best_message and Truncator(references.without_codes(session.best_message.text)).chars(120)

    @display(description=_("answered by"), ordering="handler")
    def answered_by(self, session: Session) -> str:
        user = session.assignee
        return (user.get_full_name() or user.username) if user else session.get_handler_display()

    @display(description=_("reason for the handoff"), ordering="handoff_reason")
    def reason(self, session: Session) -> str:
        return labels.label(session.handoff_reason, "handoff")


@admin.register(Customer)
class CustomerAdmin(OwnPageAdmin):
    list_display = ["person", "external_id", "language", "memory_enabled", "created_at"]
    list_filter = ["is_guest", "language", "memory_enabled"]
    search_fields = ["external_id", "name"]
    search_help_text = _("Part of a name, an id, an order, an e-mail or a phone's last four digits")
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Customer]:
        return Customer.objects.filter(erasing_since=None)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Customer], search_term: str) -> Any:
        term = _typed(search_term)
        return queryset.filter(pk__in=people.find(term)) if term else queryset, False

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        return customer_page.page(request, self.viewable(request, object_id))

    @display(description=_("name"), ordering="name")
    def person(self, customer: Customer) -> str:
        return who(customer)


@admin.register(CannedReply)
class CannedReplyAdmin(ModelAdmin):
    list_display = ["title", "language", "text"]
    list_filter = ["language"]
    search_fields = ["title", "text"]
