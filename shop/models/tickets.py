from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from customers.models import Customer
from shop.models.orders import Order

# Money that an erased customer is owed still needs a decision. Their other requests do not.
WAITING = models.Q(fulfilment="by_hand") | models.Q(
    models.Q(customer_erased=False) | models.Q(kind__in=["refund", "price_adjustment"]), status="open"
)


class TicketQuerySet(models.QuerySet["Ticket"]):
    def waiting(self) -> "TicketQuerySet":
        return self.filter(WAITING)


class Ticket(models.Model):
    """A request that waits for staff."""

    class Kind(models.TextChoices):
        REFUND = "refund", _("Refund")
        EXCHANGE = "exchange", _("Exchange")
        INVOICE = "invoice", _("Invoice")
        COMPLAINT = "complaint", _("Complaint")
        CHANGE_ADDRESS = "change_address", _("Address change")
        RESHIPMENT = "reshipment", _("Reshipment")
        REPAIR = "repair", _("Repair")
        PRICE_ADJUSTMENT = "price_adjustment", _("Price adjustment")
        DELIVERY = "delivery", _("Delivery request")
        PROMISE = "promise", _("Promise")
        REQUEST = "request", _("Other request")

    class Status(models.TextChoices):
        OPEN = "open", _("Waiting for staff")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        RESOLVED = "resolved", _("Resolved")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    class Priority(models.TextChoices):
        NORMAL = "normal", _("Normal")
        HIGH = "high", _("High")

    class Fulfilment(models.TextChoices):
        """How far an approval has got in a connected shop."""

        SENDING = "sending", _("Being sent to the shop's system")
        SENT = "sent", _("Recorded in the shop's system")
        BY_HAND = "by_hand", _("To be done by hand")
        DONE_BY_HAND = "done_by_hand", _("Done by hand")

    # An item gets one of these at a time.
    REMEDIES = ("refund", "exchange", "reshipment", "repair")
    MOVE_MONEY = ("refund", "price_adjustment")
    # These are resolved rather than approved, and support may do it.
    NEED_NO_APPROVAL = ("complaint", "delivery", "promise", "request")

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
    # [{"index": its place in `Order.items`, "name": str, "quantity": int}]. A remedy with none is for the whole order.
    items = models.JSONField(_("items"), default=list, blank=True)
    # What is asked, and then what was approved. None if no money moves, or if staff must name the sum.
    amount = models.DecimalField(_("amount"), max_digits=14, decimal_places=2, null=True, blank=True)
    # Set when less was approved.
    asked_amount = models.DecimalField(_("amount asked"), max_digits=14, decimal_places=2, null=True, blank=True)
    # The request or the promise, in its author's masked words.
    summary = models.TextField(_("summary"), blank=True)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("owner")
    )
    due_at = models.DateTimeField(_("due"), null=True, blank=True)
    # The reply in which a promise was made.
    message_id = models.BigIntegerField(null=True, blank=True)
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="replaces")
    fulfilment = models.CharField(max_length=16, choices=Fulfilment, blank=True)
    # Why the back end could not do it.
    fulfilment_note = models.TextField(blank=True)
    customer_erased = models.BooleanField(default=False)
    # The `rules.Reason` for which it went to staff.
    cause = models.CharField(max_length=32, blank=True)
    session_id = models.UUIDField(null=True, blank=True)
    # Repeating a request with the same key opens no second ticket.
    key = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(_("opened"), default=timezone.now)
    decided_at = models.DateTimeField(_("decided"), null=True, blank=True)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("decided by")
    )
    decision_reason = models.TextField(_("reason for the decision"), blank=True)

    objects = TicketQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name = _("ticket")
        verbose_name_plural = _("tickets")
        permissions = [("approve_ticket", "Can approve or reject a ticket")]
        indexes = [models.Index(fields=["kind", "status", "due_at"], name="tickets_by_kind")]
        constraints = [
            models.UniqueConstraint(
                fields=["order", "kind"],
                condition=models.Q(status="open", kind__in=["change_address", "delivery", "invoice"]),
                name="one_open_whole_order_ticket_per_kind",
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def state(self) -> str:
        """The status as staff need it: also "by_hand", "erased", "overdue" or "kept"."""
        if self.fulfilment == self.Fulfilment.BY_HAND:
            return "by_hand"
        if self.status == self.Status.OPEN and self.customer_erased:
            return "erased"
        if self.status == self.Status.OPEN and self.due_at and self.due_at < timezone.now():
            return "overdue"
        return "kept" if (self.kind, self.status) == (self.Kind.PROMISE, self.Status.RESOLVED) else self.status

    @property
    def state_label(self) -> str:
        labels = {
            "by_hand": self.Fulfilment.BY_HAND.label,
            "erased": _("Customer erased"),
            "overdue": _("Overdue"),
            "kept": pgettext_lazy("promise", "Kept"),
        }
        return str(labels.get(self.state) or self.get_status_display())


class ConfirmedChange(models.Model):
    """One confirmation by a customer. Its key is what makes the change happen exactly once."""

    key = models.CharField(max_length=200)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    order = models.ForeignKey(Order, models.CASCADE, related_name="+")
    change = models.CharField(max_length=16)
    outcome = models.CharField(max_length=16)
    reason = models.CharField(max_length=32)
    details = models.JSONField(default=dict)
    summary = models.TextField(blank=True)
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
    warranty_days = models.PositiveSmallIntegerField(
        _("warranty (days)"),
        default=365,
        validators=[MaxValueValidator(20_000)],
        help_text=_("How long after delivery a customer may ask for a repair."),
    )
    price_protection_days = models.PositiveSmallIntegerField(
        _("price protection (days)"),
        default=7,
        validators=[MaxValueValidator(3650)],
        help_text=_("How long after ordering a customer may ask for the difference when the price falls."),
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
