from django.db import transaction
from django.db.models import Q

from customers.holdings import impersonal, outside_copy, personal
from shop.models import ConfirmedChange, GuestAccess, Order, ShopRules, SyncCursor, Ticket, WebhookDelivery
from shop.orders import ANONYMOUS, without_options

personal(Order, omit=("email_index", "phone_index", "superseded"), anonymise=ANONYMOUS)
personal(
    Ticket,
    omit=("key", "decided_by"),
    anonymise={"customer": None, "details": {}, "decision_reason": "", "session_id": None, "key": ""},
    expires=("tickets", "decided_at"),
    expirable=Q(customer__isnull=False),
)
personal(ConfirmedChange, omit=("key",))
personal(GuestAccess)
personal(WebhookDelivery, expires=("tickets", "created_at"))
impersonal(ShopRules, SyncCursor)


@outside_copy
@transaction.atomic
def drop_item_options(customer_id: int) -> None:
    """Options can hold an engraving or a gift message, and one UPDATE cannot reach inside the list of items."""
    for order in Order.objects.select_for_update().filter(customer=customer_id):
        order.items = without_options(order.items)
        order.save(update_fields=["items"])


@outside_copy
def drop_guest_access(customer_id: int) -> None:
    """Such a row belongs to the guest, but it ties that guest to this customer's order."""
    GuestAccess.objects.filter(order__customer=customer_id).delete()
