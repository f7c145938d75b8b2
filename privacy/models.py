import uuid
from datetime import date, timedelta

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from customers.vault.fields import EncryptedTextField


class Person(Customer):
    """A customer as compliance staff deal with them."""

    class Meta:
        proxy = True
        verbose_name = _("person")
        verbose_name_plural = _("people")
        default_permissions = ["view"]
        permissions = [
            ("export_person", "Can export everything held about a person"),
            ("erase_person", "Can erase a person"),
            ("hold_person", "Can place and lift a legal hold"),
        ]


class Erasure(models.Model):
    """The receipt. It names the person only by an internal number, which is never used again."""

    id = models.UUIDField(_("receipt"), primary_key=True, default=uuid.uuid4, editable=False)
    customer_number = models.BigIntegerField(_("customer number"), db_index=True)
    guest_numbers = models.JSONField(default=list)  # of the linked guests who are erased with the customer
    ordered_by = models.CharField(_("ordered by"), max_length=200)
    replayed = models.BooleanField(_("repeated after a restore"), default=False)
    requested_at = models.DateTimeField(_("started"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    counts = models.JSONField(_("records"), default=dict)  # by model, as they were at the start
    verified = models.JSONField(_("verified"), default=list)  # the names of the `receipts.CHECKS` that passed
    left_out = models.JSONField(default=dict)  # counts, by the names in `receipts.LEFT_OUT`
    session_ids = models.JSONField(default=list)  # to find hot copies once the rows are gone; emptied at the end

    class Meta:
        verbose_name = _("erasure receipt")
        verbose_name_plural = _("erasure receipts")
        ordering = ["-requested_at"]
        default_permissions = ["view"]

    def __str__(self) -> str:
        return str(self.id)[:8]

    @property
    def status(self) -> str:
        return "done" if self.finished_at else "running"


def usual_due_date() -> date:
    return timezone.localdate() + timedelta(days=settings.PRIVACY_REQUEST_DAYS)


class DataRequest(models.Model):
    """One entry in the register of what people have asked for, and what came of it."""

    class Kind(models.TextChoices):
        ACCESS = "access", _("Access")
        CORRECTION = "correction", _("Correction")
        ERASURE = "erasure", _("Erasure")
        OBJECTION = "objection", _("Objection to being remembered")

    class IdentityCheck(models.TextChoices):
        SIGNED_IN = "signed_in", _("Asked while signed in")
        CONTACT = "contact", _("Confirmed through the e-mail address or phone number on file")
        ORDER = "order", _("Knew the details of an order")
        DOCUMENT = "document", _("Showed an identity document")

    class Outcome(models.TextChoices):
        OPEN = "open", _("Open")
        FULFILLED = "fulfilled", _("Fulfilled")
        REFUSED = "refused", _("Refused")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        ERASED = "erased", _("Closed by the erasure")

    customer = models.ForeignKey(
        Customer, models.SET_NULL, null=True, blank=True, related_name="data_requests", verbose_name=_("customer")
    )
    customer_erased = models.BooleanField(default=False, editable=False)
    kind = models.CharField(_("kind"), max_length=12, choices=Kind)
    received_on = models.DateField(_("received"), default=timezone.localdate)
    due_on = models.DateField(_("due"), default=usual_due_date)
    identity_check = models.CharField(_("identity check"), max_length=12, choices=IdentityCheck, blank=True)
    note = EncryptedTextField(_("note"), max_length=4000, blank=True)
    outcome = models.CharField(_("outcome"), max_length=12, choices=Outcome, default=Outcome.OPEN, db_index=True)
    refusal_reason = EncryptedTextField(_("reason for refusing"), max_length=4000, blank=True)
    closed_at = models.DateTimeField(_("closed"), null=True, blank=True)
    erasure = models.ForeignKey(
        Erasure, models.SET_NULL, null=True, blank=True, related_name="requests", verbose_name=_("erasure receipt")
    )

    class Meta:
        verbose_name = _("privacy request")
        verbose_name_plural = _("privacy requests")
        default_permissions = ["view", "add", "change"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} #{self.pk}"

    @property
    def overdue(self) -> bool:
        return self.outcome == self.Outcome.OPEN and self.due_on < timezone.localdate()


class ExportLink(models.Model):
    """The right to download an export. The file is built on demand, so no copy lies about to be erased later."""

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    guest_numbers = models.JSONField(default=list)  # of the linked guests whom the officer included
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    expires_at = models.DateTimeField(_("expires"))

    class Meta:
        verbose_name = _("export link")
        verbose_name_plural = _("export links")
        default_permissions = ()

    def __str__(self) -> str:
        return f"#{self.pk}"


class HeldRecord(models.Model):
    """The copy of a row that was deleted during a legal hold."""

    # No cascade: copies are made while a guest is being deleted, and follow them to the account.
    customer = models.ForeignKey(Customer, models.DO_NOTHING, related_name="held_records")
    table = models.CharField(max_length=100)
    record = models.JSONField(encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("deleted record kept under the legal hold")
        verbose_name_plural = _("deleted records kept under the legal hold")
        default_permissions = ()

    def __str__(self) -> str:
        return f"#{self.pk}"


class RetentionPeriod(models.Model):
    class Kind(models.TextChoices):
        CONVERSATIONS = "conversations", _("Chats, and the contact details typed in them")
        TRACES = "traces", _("Traces of how replies were made")
        MEMORIES = "memories", _("Memories and summaries")
        TICKETS = "tickets", _("The personal part of closed tickets")
        GUESTS = "guests", _("Everything about a guest who has not come back")
        REQUESTS = "requests", _("Closed privacy requests")
        AUDIT = "audit", _("The audit log and erasure receipts")

    kind = models.CharField(_("kind of data"), max_length=16, choices=Kind, unique=True)
    days = models.PositiveIntegerField(
        _("kept for (days)"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36500)],
        help_text=_("Older data is removed within the hour, and cannot be brought back. Empty keeps it for good."),
    )
    enforced_at = models.DateTimeField(_("last enforced"), null=True, blank=True)

    class Meta:
        verbose_name = _("retention period")
        verbose_name_plural = _("retention periods")
        ordering = ["pk"]
        default_permissions = ["view", "change"]

    def __str__(self) -> str:
        return str(self.get_kind_display())
