import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers.models import Customer, Language
from customers.vault.fields import EncryptedTextField


class Session(models.Model):
    """Which messages belong together."""

    class Status(models.TextChoices):
        OPEN = "open", _("open")
        CLOSED = "closed", _("closed")
        EXPIRED = "expired", _("expired")

    class Handler(models.TextChoices):
        ASSISTANT = "assistant", _("assistant")
        WAITING = "waiting", _("waiting for staff")
        STAFF = "staff", _("staff")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="sessions", verbose_name=_("customer"))
    status = models.CharField(_("status"), max_length=8, choices=Status, default=Status.OPEN)
    imported = models.BooleanField(_("imported"), default=False)
    external_id = models.CharField(_("id in the import"), max_length=200, blank=True)
    language = models.CharField(_("language"), max_length=2, choices=Language, blank=True)
    mood = models.CharField(_("mood"), max_length=20, blank=True)
    rating = models.PositiveSmallIntegerField(_("rating"), null=True, blank=True)
    # For the links in an e-mail: the shop's site, if it was opened in the widget, and ours, if PUBLIC_URL is unset.
    site = models.CharField(_("opened on"), max_length=300, blank=True, default="", db_default="")
    portal_url = models.CharField(max_length=100, blank=True, default="", db_default="")

    handler = models.CharField(_("answered by"), max_length=10, choices=Handler, default=Handler.ASSISTANT)
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("assignee")
    )
    handoff_reason = models.CharField(_("reason for the handoff"), max_length=40, blank=True)
    handed_off_at = models.DateTimeField(_("handed off"), null=True, blank=True)

    started_at = models.DateTimeField(_("started"), default=timezone.now)
    last_active_at = models.DateTimeField(_("last active"), default=timezone.now)
    ended_at = models.DateTimeField(_("ended"), null=True, blank=True)
    created_at = models.DateTimeField(_("stored"), default=timezone.now, db_index=True)

    revision = models.PositiveIntegerField(default=0, editable=False)  # counts every change; see changes.py
    runner = models.UUIDField(null=True, editable=False)
    leased_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("chat")
        verbose_name_plural = _("chats")
        indexes = [models.Index(fields=["last_active_at"], condition=Q(status="open"), name="open_sessions")]
        constraints = [
            models.UniqueConstraint(
                fields=["customer", "external_id"], condition=Q(imported=True), name="one_session_for_an_external_id"
            )
        ]

    def __str__(self) -> str:
        return str(self.id)[:8]


class Message(models.Model):
    """Its text is masked before it is stored, and never edited."""

    class Role(models.TextChoices):
        CUSTOMER = "customer", _("customer")
        ASSISTANT = "assistant", _("assistant")
        STAFF = "staff", _("staff")

    session = models.ForeignKey(Session, models.CASCADE, related_name="messages", db_index=False)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="messages", db_index=False)
    role = models.CharField(_("role"), max_length=10, choices=Role)
    text = models.TextField(_("text"))
    client_id = models.CharField(max_length=200, blank=True)
    external_id = models.CharField(max_length=200, blank=True)
    speaker = models.CharField(_("speaker"), max_length=200, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    sent_at = models.DateTimeField(_("sent"), default=timezone.now)
    created_at = models.DateTimeField(_("stored"), default=timezone.now)

    pending = models.BooleanField(default=False)  # its turn has not finished
    reply_to = models.OneToOneField("self", models.CASCADE, null=True, blank=True, related_name="reply")
    understood = models.JSONField(_("understood as"), default=list, blank=True)
    extras = models.JSONField(default=dict, blank=True)  # a pressed button; a reply's sources, cards and buttons
    # A staff reply or a decision that has not been shown yet; see unread.py.
    unread = models.BooleanField(_("not seen yet"), default=False, db_default=False)
    mailed = models.BooleanField(_("announced by e-mail"), default=False, db_default=False)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        indexes = [
            models.Index(fields=["session", "id"], name="messages_of_a_session"),
            models.Index(fields=["customer", "id"], name="messages_of_a_customer"),
            models.Index(fields=["session"], condition=Q(pending=True), name="unanswered_messages"),
            models.Index(fields=["customer"], condition=Q(unread=True), name="unread_messages"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["session", "client_id"], condition=~Q(client_id=""), name="one_message_for_a_client_id"
            ),
            models.UniqueConstraint(
                fields=["customer", "external_id"], condition=~Q(external_id=""), name="one_message_for_an_external_id"
            ),
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"


class SessionState(models.Model):
    """How far the task has got. Written only by `transitions.save`."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="state")
    version = models.PositiveIntegerField(_("version"), default=0)
    status = models.CharField(_("status"), max_length=12, default="initial")
    data = models.JSONField(_("state"), default=dict)

    def __str__(self) -> str:
        return f"{self.status} v{self.version}"


class Transition(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="transitions")
    at = models.DateTimeField(_("time"), default=timezone.now)
    version = models.PositiveIntegerField(_("version"))
    from_status = models.CharField(_("from"), max_length=12)
    to_status = models.CharField(_("to"), max_length=12)
    cause = models.CharField(_("cause"), max_length=300)
    changes = models.JSONField(_("changes"), default=dict)

    class Meta:
        verbose_name = _("state change")
        verbose_name_plural = _("state changes")

    def __str__(self) -> str:
        return f"{self.from_status} → {self.to_status}"


class PhotoManager(models.Manager["Photo"]):
    def get_queryset(self) -> models.QuerySet["Photo"]:
        return super().get_queryset().defer("content")


class Photo(models.Model):
    """Kept in the database, so that whatever backs up, moves, re-keys or erases rows does the same for photos."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="photos")
    ticket = models.ForeignKey("shop.Ticket", models.SET_NULL, null=True, blank=True, related_name="photos")
    client_id = models.CharField(max_length=200)  # of the message that it came with
    content = EncryptedTextField()  # a JPEG, in base64
    created_at = models.DateTimeField(_("sent"), default=timezone.now)

    objects = PhotoManager()

    class Meta:
        ordering = ["id"]
        verbose_name = _("photo")
        verbose_name_plural = _("photos")

    def __str__(self) -> str:
        return f"#{self.pk}"


class EmailAddress(models.Model):
    """Where a customer is told of a reply that they have not seen."""

    customer = models.OneToOneField(Customer, models.CASCADE, related_name="email_address")
    from_shop = EncryptedTextField(_("given by the shop"), blank=True, default="")
    ordered_at = models.DateTimeField(null=True, blank=True)  # set if `from_shop` came with an order
    confirmed = EncryptedTextField(_("confirmed by the customer"), blank=True, default="")
    unconfirmed = EncryptedTextField(_("waiting to be confirmed"), blank=True, default="")
    notify = models.BooleanField(_("e-mail about unread replies"), default=True)

    class Meta:
        verbose_name = _("address for e-mail")
        verbose_name_plural = _("addresses for e-mail")

    def __str__(self) -> str:
        return f"#{self.pk}"

    @property
    def address(self) -> str:
        return self.confirmed or self.from_shop


class OutgoingEmail(models.Model):
    """Deleted once the mail server has taken it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    to = EncryptedTextField(_("recipient"))
    subject = models.CharField(_("subject"), max_length=300)
    body = EncryptedTextField()
    unsubscribe_url = EncryptedTextField(blank=True, default="")
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("e-mail waiting to be sent")
        verbose_name_plural = _("e-mails waiting to be sent")

    def __str__(self) -> str:
        return str(self.id)[:8]
