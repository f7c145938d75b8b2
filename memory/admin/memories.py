"""The list of memories, and the page of one."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from customers.vault import references
from memory import decay, display, editing
from memory.admin.base import MEMORY_ACTIONS, CustomersRowsAdmin, brief, do_each, say_if_held
from memory.models import UserMemory

MOST_AT_ONCE = 500


def _in_bulk(name: str, description: Any, permission: str) -> Any:
    def action(_admin: Any, request: HttpRequest, memories: QuerySet[UserMemory]) -> None:
        if memories.count() > MOST_AT_ONCE:
            messages.error(request, gettext("Choose at most %(most)d at once.") % {"most": MOST_AT_ONCE})
        else:
            do_each(request, memories, lambda memory: MEMORY_ACTIONS[name][0](memory, request.user))

    action.__name__ = name
    return admin.action(action, description=description, permissions=[permission])


@admin.register(UserMemory)
class MemoryAdmin(CustomersRowsAdmin):
    list_display = ["what", "shown_value", "whose", "source", "marks", "strength"]
    list_filter = ["status", "category", "kind", "verified", "pinned"]
    search_fields = ["value"]
    search_help_text = _("A value, or a customer's id or name")
    ordering = ["-pk"]
    list_after_template = "memory/list_keys.html"
    actions = [
        _in_bulk("verify", _("Verify"), "change"),
        _in_bulk("pin", _("Pin"), "change"),
        _in_bulk("unpin", _("Unpin"), "change"),
        _in_bulk("mask", _("Mask"), "mask"),
        _in_bulk("unmask", _("Unmask"), "unmask"),
    ]

    def has_mask_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("memory.mask_usermemory")

    def has_unmask_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("memory.unmask_usermemory")

    def get_queryset(self, request: HttpRequest) -> QuerySet[UserMemory]:
        return display.with_quotes(super().get_queryset(request).defer("vector"))

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[UserMemory], search_term: str
    ) -> tuple[QuerySet[UserMemory], bool]:
        if not (term := search_term.replace("\0", "").strip()):
            return queryset, False
        visible = Q(status=UserMemory.Status.ACTIVE, text__icontains=term)
        return queryset.filter(visible | Q(customer__external_id=term) | Q(customer__name__icontains=term)), False

    @admin.display(description=_("value"))
    def shown_value(self, memory: UserMemory) -> str:
        return (
            "••••••"
            if memory.masked
            else format_html('<span class="rg-strong rg-text">{}</span>', brief(display.value(memory)))
        )

    @admin.display(description=_("status"))
    def marks(self, memory: UserMemory) -> str:
        marks = (
            (memory.masked, "danger", _("masked")),
            (memory.hard, "warning", _("hard constraint")),
            (memory.sensitive, "warning", _("sensitive")),
            (memory.verified, "success", _("verified")),
            (memory.pinned, "info", _("pinned")),
            (memory.inferred, "", _("inferred")),
            (memory.session_id, "", _("this chat only")),
        )
        return format_html_join(" ", '<span class="rg-badge {}">{}</span>', (mark[1:] for mark in marks if mark[0]))

    @admin.display(description=_("strength"), ordering="last_used_at")
    def strength(self, memory: UserMemory) -> str:
        percent = round(decay.strength(memory, timezone.now()) * 100)
        return format_html(
            '<progress class="rg-meter" max="100" value="{0}" aria-label="{1}">{0}</progress>', percent, _("strength")
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (memory := self.get_object(request, object_id)) is None:
            raise Http404
        if request.method == "POST":
            return self._act(request, memory)
        past = [] if memory.masked else memory.customer.past_values.filter(key=memory.key).order_by("-replaced_at")
        rows = [] if memory.masked else [memory, *display.with_quotes(past)[:50]]  # type: ignore[type-var]
        previews = iter(
            references.preview_many(
                memory.customer, [text for row in rows for text in (display.value(row), display.source(row) or "")]
            )
        )
        return self.page(
            request,
            "memory",
            title=self.what(memory),
            memory=memory,
            whose=self.whose(memory),
            marks=self.marks(memory),
            strength=self.strength(memory),
            timeline=[{"row": row, "value": next(previews), "quote": next(previews)} for row in rows],
        )

    def _act(self, request: HttpRequest, memory: UserMemory) -> HttpResponse:
        value, kept = request.POST.get("value", ""), [memory]
        correct = (lambda row, user: kept.append(editing.correct(row, value, user)), "memory.change_usermemory")
        action, permission = (MEMORY_ACTIONS | {"correct": correct}).get(request.POST.get("do", ""), (None, ""))
        if action is None or not request.user.has_perm(permission):
            raise PermissionDenied
        do_each(request, [memory], lambda row: action(row, request.user))
        if kept[-1].pk is None:
            say_if_held(request, kept)
            return redirect("admin:memory_usermemory_changelist")
        return redirect("admin:memory_usermemory_change", kept[-1].pk)

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        names = [f"{self.what(row)}: {'••••••' if row.masked else brief(row.value)}" for row in objs[:MOST_AT_ONCE]]
        return names, {str(self.opts.verbose_name_plural): len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: UserMemory) -> None:
        self.delete_queryset(request, [obj])

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        do_each(request, queryset, lambda memory: editing.delete(memory, request.user), report=False)
        say_if_held(request, queryset)
