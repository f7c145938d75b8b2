"""The shop's own data: the only authority on an order, a ticket or a product."""

from shop.models.connection import SyncCursor, UnreadableOrder, WebhookDelivery
from shop.models.orders import GuestAccess, Order
from shop.models.products import CatalogueVersion, Product, Variant
from shop.models.tickets import ConfirmedChange, ShopRules, Ticket

__all__ = [
    "CatalogueVersion",
    "ConfirmedChange",
    "GuestAccess",
    "Order",
    "Product",
    "ShopRules",
    "SyncCursor",
    "Ticket",
    "UnreadableOrder",
    "Variant",
    "WebhookDelivery",
]
