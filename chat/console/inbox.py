"""The live list of open chats, as a page of its own and beside each chat."""

from typing import Any

from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from chat import staff_on_duty
from chat.console import figures, inbox_queues, pages
from shop.models import Ticket

SHOWN = 100


def page(request: HttpRequest) -> HttpResponse:
    pages.require(request, "sessions_app.view_session")
    colleagues = list(staff_on_duty.users().order_by("username"))
    sizes = inbox_queues.sizes(request.user)
    overdue = _overdue_promises(request)
    listed = [*(user.pk for user in colleagues), *(f"{ticket.pk}.{ticket.owner_id}" for ticket in overdue)]
    shown = "-".join(map(str, [version(request), *sizes.values(), *listed]))
    if pages.unchanged(request, shown):
        return HttpResponse(status=204)
    context = {"title": _("Inbox"), "version": shown, "on_duty": colleagues, "orders": inbox_queues.ORDERS}
    tabs = [(name, label, sizes[name]) for name, label in inbox_queues.QUEUES.items()]
    return pages.render(request, "inbox", context | listing(request) | {"tabs": tabs, "overdue": overdue})


def _overdue_promises(request: HttpRequest) -> list[Ticket]:
    """This user's own first, and then the oldest."""
    if not request.user.has_perm("shop.view_ticket"):
        return []
    own_first = Case(When(owner=request.user.pk, then=0), default=1)
    return list(figures.promises("overdue").select_related("customer", "owner").order_by(own_first, "due_at")[:SHOWN])


def version(request: HttpRequest) -> str:
    return inbox_queues.version(request.user, _choice(request, "queue", inbox_queues.QUEUES))


def listing(request: HttpRequest) -> dict[str, Any]:
    queue, order = _choice(request, "queue", inbox_queues.QUEUES), _choice(request, "order", inbox_queues.ORDERS)
    chats = list(inbox_queues.chats(request.user, queue, order)[: SHOWN + 1])
    return {
        "queue": queue,
        "queue_title": inbox_queues.QUEUES[queue],
        "order": order,
        "chats": chats[:SHOWN],
        "more_chats": len(chats) > SHOWN,
    }


def _choice(request: HttpRequest, name: str, choices: dict[str, Any]) -> str:
    return request.GET[name] if request.GET.get(name) in choices else next(iter(choices))
