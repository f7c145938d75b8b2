"""The shop's own data: the only authority on an order."""

import uuid

from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from customers.vault.fields import EncryptedTextField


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
    carrier = models.CharField(_("carrier"), max_length=100, blank=True)
    tracking_number = models.CharField(_("tracking number"), max_length=200, blank=True)
    address = EncryptedTextField(_("address"), blank=True, default="")
    # [{"name": str, "quantity": int, "price": "89.00" or None, "options": {str: str}}]
    items = models.JSONField(_("items"), default=list, blank=True)
    # Keyed hashes: enough to check what a guest types, without keeping the e-mail address or phone number.
    email_index = models.CharField(max_length=64, blank=True, db_index=True)
    phone_index = models.CharField(max_length=64, blank=True, db_index=True)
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


class Ticket(models.Model):
    """A request that waits for staff."""

    class Kind(models.TextChoices):
        REFUND = "refund", _("Refund")
        EXCHANGE = "exchange", _("Exchange")
        INVOICE = "invoice", _("Invoice")
        COMPLAINT = "complaint", _("Complaint")
        CHANGE_ADDRESS = "change_address", _("Address change")

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting for staff")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        RESOLVED = "resolved", _("Resolved")

    class Priority(models.TextChoices):
        NORMAL = "normal", _("Normal")
        HIGH = "high", _("High")

    customer = models.ForeignKey(
        Customer, models.SET_NULL, null=True, blank=True, related_name="tickets", verbose_name=_("customer")
    )
    order = models.ForeignKey(
        Order, models.PROTECT, null=True, blank=True, related_name="tickets", verbose_name=_("order")
    )
    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.OPEN, db_index=True)
    priority = models.CharField(_("priority"), max_length=8, choices=Priority, default=Priority.NORMAL)
    # Masked text by field: {"reason": ..., "size": ..., "address": ...}
    details = models.JSONField(_("details"), default=dict, blank=True)
    # The `rules.Reason` for which it went to staff.
    cause = models.CharField(max_length=32, blank=True)
    session_id = models.UUIDField(null=True, blank=True)
    # Repeating a complaint with the same key opens no second ticket.
    key = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(_("opened"), default=timezone.now)
    decided_at = models.DateTimeField(_("decided"), null=True, blank=True)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("decided by")
    )
    decision_reason = models.TextField(_("reason for the decision"), blank=True)

    class Meta:
        ordering = ["-id"]
        verbose_name = _("ticket")
        verbose_name_plural = _("tickets")
        permissions = [("approve_ticket", "Can approve or reject a ticket")]
        constraints = [
            models.UniqueConstraint(
                fields=["order", "kind"],
                condition=models.Q(status="open") & ~models.Q(kind="complaint"),
                name="one_open_ticket_per_order_and_kind",
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"


class ConfirmedChange(models.Model):
    """One confirmation by a customer. Its key is what makes the change happen exactly once."""

    key = models.CharField(max_length=200)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    order = models.ForeignKey(Order, models.CASCADE, related_name="+")
    change = models.CharField(max_length=16)
    outcome = models.CharField(max_length=16)
    reason = models.CharField(max_length=32)
    details = models.JSONField(default=dict)
    priority = models.CharField(max_length=8, choices=Ticket.Priority)
    session_id = models.UUIDField(null=True)
    ticket = models.ForeignKey(Ticket, models.SET_NULL, null=True, related_name="+")
    # False while the shop's back end has not yet acknowledged the write.
    finished = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("confirmed request")
        verbose_name_plural = _("confirmed requests")
        constraints = [models.UniqueConstraint(fields=["customer", "key"], name="one_change_per_key")]

    def __str__(self) -> str:
        return f"Change {self.pk}"


class ShopRules(models.Model):
    """The one row of rules that staff can edit."""

    return_window_days = models.PositiveSmallIntegerField(
        _("return window (days)"),
        default=7,
        validators=[MaxValueValidator(3650)],
        help_text=_("How long after delivery a customer may ask for a refund or an exchange."),
    )
    late_returns_go_to_staff = models.BooleanField(
        _("let staff decide late returns"),
        default=False,
        help_text=_("After the window, open a ticket instead of refusing."),
    )
    cancelling_needs_approval = models.BooleanField(
        _("cancelling needs approval"),
        default=False,
        help_text=_("Otherwise an order that has not shipped is cancelled at once. Repayment always needs approval."),
    )
    address_change_needs_approval = models.BooleanField(
        _("changing the address needs approval"),
        default=False,
        help_text=_("Otherwise the address of an order that has not shipped is changed at once."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("shop rules")

    def __str__(self) -> str:
        return str(_("Shop rules"))

    @classmethod
    def current(cls) -> "ShopRules":
        return cls.objects.first() or cls(pk=1)


class SyncCursor(models.Model):
    """How far the orders of a back end have been read."""

    source = models.CharField(max_length=300, unique=True)
    modified_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.source


class WebhookDelivery(models.Model):
    """An event that the shop has not yet acknowledged. It is deleted once it has."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, related_name="+")
    body = EncryptedTextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("notice to the shop")
        verbose_name_plural = _("notices to the shop")

    def __str__(self) -> str:
        return f"Webhook {self.pk}"
