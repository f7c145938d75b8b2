"""Everything about one customer on one page. Each part is there only for a user who may see that kind of thing."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from chat.console import pages
from chat.console.previews import Previews
from chat.console.templatetags.console import who
from customers.models import Customer
from shop import orders

LATEST = 10


def page(request: HttpRequest, customer: Customer) -> HttpResponse:
    lists: dict[str, Any] = {
        "chats": ("sessions_app.view_session", customer.sessions.select_related("state").order_by("-started_at")),
        "orders": ("shop.view_order", orders.readable_by(customer)),
        "tickets": ("shop.view_ticket", customer.tickets.select_related("order")),
    }
    context = {
        name: {"latest": list(rows[:LATEST]), "count": rows.count()}
        for name, (permission, rows) in lists.items()
        if request.user.has_perm(permission)
    }
    previews = Previews(customer, [], request.user)
    return pages.render(
        request, "customer", context | {"title": who(customer), "customer": customer, "previews": previews}
    )
