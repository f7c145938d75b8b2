from typing import Any

from django.db import transaction
from django.db.models import Q

from customers.holdings import impersonal, outside_copy, personal
from shop import identities
from shop.models import (
    CatalogueVersion,
    ConfirmedChange,
    GuestAccess,
    Order,
    Product,
    ShopRules,
    SyncCursor,
    Ticket,
    UnreadableOrder,
    Variant,
    WebhookDelivery,
)
from shop.orders import ANONYMOUS, without_options

# A ticket's items and amount stay with its order: without them the order could be refunded a second time.
EMPTIED: dict[str, Any] = {
    "customer": None,
    "details": {},
    "summary": "",
    "decision_reason": "",
    "session_id": None,
    "message_id": None,
    "key": "",
    "fulfilment_note": "",
}

personal(
    Order,
    omit=("email_index", "phone_index", "phone_ending_index", "superseded", "address_needs_staff"),
    anonymise=ANONYMOUS,
)
personal(
    Ticket,
    omit=("key", "decided_by", "owner", "fulfilment_note"),
    anonymise=EMPTIED | {"customer_erased": True},
    expire=lambda tickets: tickets.update(**EMPTIED),
    expires=("tickets", "decided_at"),
    expirable=Q(customer__isnull=False),
)
personal(ConfirmedChange, omit=("key",))
personal(GuestAccess)
personal(WebhookDelivery, expires=("tickets", "created_at"))
impersonal(ShopRules, SyncCursor, UnreadableOrder, Product, Variant, CatalogueVersion)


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
    GuestAccess.objects.filter(order__customer=customer_id).exclude(customer__in=identities.held()).delete()
