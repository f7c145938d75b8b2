import json
from decimal import Decimal
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from customers.vault.fields import EncryptedTextField


class EncryptedListField(EncryptedTextField):
    """A JSON list that the database only ever sees encrypted."""

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return self.to_python(super().from_db_value(value))

    def to_python(self, value: Any) -> Any:
        return json.loads(value or "[]") if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str:
        return json.dumps(self.to_python(value), ensure_ascii=False) if value else ""

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)


class Order(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("Not yet shipped")
        SHIPPED = "shipped", _("Shipped")
        DELIVERED = "delivered", _("Delivered")
        CANCELLED = "cancelled", _("Cancelled")
        REFUNDED = "refunded", _("Refunded")

    number = models.CharField(_("order number"), max_length=64, unique=True)
    customer = models.ForeignKey(
        Customer, models.SET_NULL, null=True, blank=True, related_name="orders", verbose_name=_("customer")
    )
    status = models.CharField(_("status"), max_length=16, choices=Status)
    placed_at = models.DateTimeField(_("placed"), db_index=True)
    delivered_at = models.DateTimeField(_("delivered"), null=True, blank=True)
    currency = models.CharField(_("currency"), max_length=3)
    total = models.DecimalField(_("total"), max_digits=14, decimal_places=2)
    # What the shop's own data says has been refunded, through Regulars or not.
    repaid = models.DecimalField(_("refunded"), max_digits=14, decimal_places=2, default=Decimal(0))
    carrier = models.CharField(_("carrier"), max_length=100, blank=True)
    tracking_number = models.CharField(_("tracking number"), max_length=200, blank=True)
    address = EncryptedTextField(_("address"), blank=True, default="")
    # The back end cannot change the address without changing something else, such as the tax.
    address_needs_staff = models.BooleanField(default=False)
    estimated_delivery = models.DateField(_("expected"), null=True, blank=True)
    # The carrier's scans, oldest first: [{"at": ISO 8601, "text": str}]. They can name a person or a phone number.
    events: Any = EncryptedListField(_("carrier's scans"), blank=True, default=list)
    # [{"name": str, "quantity": int, "price": "89.00" or None, "options": {str: str}}], and "sku" and "paid" where
    # known. Tickets and chats point at an item by its place, so an import never moves one.
    items = models.JSONField(_("items"), default=list, blank=True)
    # Keyed hashes: enough to check what a guest types, without keeping the e-mail address or phone number.
    email_index = models.CharField(max_length=64, blank=True, db_index=True)
    phone_index = models.CharField(max_length=64, blank=True, db_index=True)
    phone_ending_index = models.CharField(max_length=64, blank=True, db_index=True)
    anonymised = models.BooleanField(_("anonymised"), default=False)
    # What the shop last said about fields that were since changed here, so that an old export does not undo that.
    superseded = models.JSONField(default=dict, blank=True)
    remote_id = models.CharField(max_length=64, blank=True)
    remote_modified_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-placed_at", "-id"]
        verbose_name = _("order")
        verbose_name_plural = _("orders")
        permissions = [("import_orders", "Can import orders"), ("anonymise_order", "Can anonymise an order")]

    def __str__(self) -> str:
        return f"#{self.number}"


class GuestAccess(models.Model):
    """A guest proved, with its e-mail address or phone number, that they may read this order."""

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    order = models.ForeignKey(Order, models.CASCADE, related_name="guest_accesses")

    class Meta:
        verbose_name = _("order opened as a guest")
        verbose_name_plural = _("orders opened as a guest")
        constraints = [models.UniqueConstraint(fields=["customer", "order"], name="one_access_per_guest_and_order")]

    def __str__(self) -> str:
        return f"Guest access {self.pk}"
