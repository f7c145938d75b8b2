"""What the memory pages share."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from customers.identity import CustomerGone
from customers.vault.references import without_codes
from memory import display, editing
from memory.models import Statement
from shop import identities

# For each thing that staff can do to a memory: the function, and the permission that it needs.
MEMORY_ACTIONS: dict[str, tuple[Callable[..., object], str]] = {
    "verify": (editing.verify, "memory.change_usermemory"),
    "pin": (editing.pin, "memory.change_usermemory"),
    "unpin": (editing.unpin, "memory.change_usermemory"),
    "mask": (editing.mask, "memory.mask_usermemory"),
    "unmask": (editing.unmask, "memory.unmask_usermemory"),
    "delete": (editing.delete, "memory.delete_usermemory"),
}


class CustomersRowsAdmin(ModelAdmin):
    """Rows that belong to a customer and that only the product creates."""

    list_per_page = 50
    list_select_related = ["customer"]
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """A free filter on the value would let staff guess a masked one."""
        return lookup == "customer__id__exact" or lookup.split("__")[0] in self.list_filter

    def page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts}
        return TemplateResponse(request, f"memory/{name}.html", context)

    @admin.display(description=_("customer"))
    def whose(self, row: Any) -> str:
        url = reverse("admin:customers_customer_change", args=[row.customer_id])
        return format_html('<a class="rg-link" href="{}">{}</a>', url, row.customer.name or row.customer.external_id)

    @admin.display(description=_("what"), ordering="key")
    def what(self, row: Statement) -> str:
        return capfirst(display.label(row))

    @admin.display(description=_("source message"))
    def source(self, row: Any) -> str:
        quote = display.source(row)
        return format_html('<div class="rg-quote rg-muted">{}</div>', brief(quote)) if quote else "–"


def brief(text: str, length: int = 120) -> str:
    return Truncator(without_codes(text)).chars(length)


def say_if_held(request: HttpRequest, deleted: Iterable[Any]) -> None:
    if any(map(identities.is_held, {row.customer_id for row in deleted})):
        messages.warning(
            request, gettext("Hidden everywhere. Because of a legal hold, a copy is kept for compliance staff.")
        )


def do_each(request: HttpRequest, rows: Iterable[Any], action: Callable[[Any], object], *, report: bool = True) -> None:
    """One refusal does not stop the rest, and each is reported."""
    done, refusals = 0, set()
    for row in rows:
        try:
            action(row)
            done += 1
        except editing.Refused as refusal:
            refusals.add(str(refusal))
        except CustomerGone:
            refusals.add(gettext("This customer is being erased."))
    if done and report:
        messages.success(request, ngettext("Done for %(n)d memory.", "Done for %(n)d memories.", done) % {"n": done})
    for reason in refusals:
        messages.error(request, reason)
