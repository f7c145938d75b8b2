"""What is remembered about a customer, what used to be, and what waits for review."""

import uuid
from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from memory import ages, catalogue
from memory.fields import PackedVectorField
from sessions_app.models import Message, Session


class Category(models.TextChoices):
    IDENTITY = "identity", _("name, city and age")
    CONTACT = "contact", _("contact details")
    HOUSEHOLD = "household", _("family and home")
    SIZES = "sizes", _("sizes")
    CONSTRAINTS = "constraints", _("things to avoid")
    SENSITIVE = "sensitive", _("constraints from health or belief")
    BUYING = "buying", _("budget and payment")
    DELIVERY = "delivery", _("delivery wishes")
    COMMUNICATION = "communication", _("language and reply style")
    TASTES = "tastes", _("likes and dislikes")
    OTHER = "other", _("other notes")


class Statement(models.Model):
    """One value for one key, and the message in which the customer said it."""

    key = models.CharField(_("key"), max_length=150)
    value = models.TextField(_("value"))
    confidence = models.FloatField(_("confidence"))
    sensitive = models.BooleanField(_("sensitive"), default=False)
    told = models.BooleanField(_("in the customer's own words"), default=True)  # not staff's, nor from a request
    stated_at = models.DateTimeField(_("said"))
    valid_from = models.DateTimeField(_("valid from"))
    valid_until = models.DateTimeField(_("valid until"), null=True, blank=True)
    source_message = models.ForeignKey(
        Message, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("source message")
    )
    created_at = models.DateTimeField(_("stored"), default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"#{self.pk}"

    @property
    def attribute(self) -> catalogue.Attribute:
        return catalogue.attribute(catalogue.split(self.key)[1])

    @property
    def topic(self) -> str:
        return catalogue.split(self.key)[2].replace("_", " ")

    @property
    def value_today(self) -> str:
        return self.value


class Recallable(models.Model):
    """What recall searches, and what decay weighs."""

    text = models.TextField(_("text"), blank=True)
    vector = PackedVectorField(null=True, editable=False)
    vector_model = models.CharField(max_length=300, blank=True, editable=False)
    importance = models.FloatField(_("importance"), default=0.5)
    use_count = models.PositiveIntegerField(_("times used"), default=0)
    last_used_at = models.DateTimeField(_("last used"), default=timezone.now)
    updated_at = models.DateTimeField(_("changed"), auto_now=True)

    class Meta:
        abstract = True

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text, self.vector, self.vector_model = text, None, ""


class MemoryQuerySet(models.QuerySet["UserMemory"]):
    def of(self, customer: Customer | int) -> Self:
        return self.filter(customer=customer)

    def usable(
        self, customer: Customer | int, session: Session | uuid.UUID | None = None, now: datetime | None = None
    ) -> Self:
        """What may go into an answer, in this session if one is given."""
        return self.of(customer).filter(
            Q(session=None) | Q(session=session),
            Q(valid_until=None) | Q(valid_until__gt=now or timezone.now()),
            status=UserMemory.Status.ACTIVE,
        )


class UserMemory(Statement, Recallable):
    """The current value of one key for one customer."""

    class Status(models.TextChoices):
        ACTIVE = "active", _("active")
        MASKED = "masked", _("masked")

    class Kind(models.TextChoices):
        FACT = "fact", _("fact")
        PREFERENCE = "preference", _("preference")
        CONSTRAINT = "constraint", _("constraint")

    customer = models.ForeignKey(
        Customer,
        models.CASCADE,
        db_column="user_id",
        db_index=False,
        related_name="memories",
        verbose_name=_("customer"),
    )
    session = models.ForeignKey(
        Session, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("only for the chat")
    )
    subject = models.CharField(_("about"), max_length=20)
    category = models.CharField(_("category"), max_length=20, choices=Category)
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.ACTIVE)
    hard = models.BooleanField(_("hard constraint"), default=False)
    inferred = models.BooleanField(_("inferred"), default=False)
    verified = models.BooleanField(_("verified"), default=False)
    pinned = models.BooleanField(_("pinned"), default=False)
    confirmed_at = models.DateTimeField(_("last said"))
    sessions_used = models.PositiveIntegerField(_("chats used in"), default=0)
    last_session = models.UUIDField(null=True, editable=False)

    objects = MemoryQuerySet.as_manager()

    class Meta:
        db_table = "user_memory"
        verbose_name = _("memory")
        verbose_name_plural = _("memories")
        constraints = [models.UniqueConstraint(fields=["customer", "key"], name="one_memory_for_a_key")]
        default_permissions = ["view", "change", "delete"]
        permissions = [("mask_usermemory", "Can mask memory"), ("unmask_usermemory", "Can unmask memory")]

    @property
    def scope(self) -> str:
        return "session" if self.session_id else "user"

    @property
    def value_today(self) -> str:
        return ages.today(self.value, self.confirmed_at) if self.attribute.name == "age" else self.value

    @property
    def masked(self) -> bool:
        return self.status == self.Status.MASKED


class PastValue(Statement):
    """What a key held from `stated_at` until `replaced_at`."""

    class Reason(models.TextChoices):
        SUPERSEDED = "superseded", _("a newer value")
        WITHDRAWN = "withdrawn", _("no longer true")
        CORRECTED = "corrected", _("corrected")
        EXPIRED = "expired", _("expired")
        FADED = "faded", _("long unused")

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="past_values", verbose_name=_("customer"))
    reason = models.CharField(_("why it ended"), max_length=10, choices=Reason)
    replaced_at = models.DateTimeField(_("ended"))

    class Meta:
        verbose_name = _("earlier value of a memory")
        verbose_name_plural = _("memory history")
        default_permissions = ["view"]

    @property
    def subject(self) -> str:
        return catalogue.split(self.key)[0]


class MemoryCandidate(Statement):
    """A value that stays out of answers until somebody confirms it. A rejected one is kept, so it can be undone."""

    class Reason(models.TextChoices):
        HEDGED = "hedged", _("the customer was unsure")
        PLANNED = "planned", _("not true yet")
        VERIFIED = "verified", _("contradicts a verified value")
        LIFT = "lift", _("lifts a hard constraint")
        CONSENT = "consent", _("needs the customer's consent")
        INSTRUCTION = "instruction", _("tries to give instructions or rights")
        DOUBTFUL = "doubtful", _("may have been misread")
        MASKED = "masked", _("would replace a masked value")

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="candidates", verbose_name=_("customer"))
    memory = models.ForeignKey(
        UserMemory, models.CASCADE, null=True, blank=True, related_name="candidates", verbose_name=_("would replace")
    )
    reason = models.CharField(_("why it waits"), max_length=12, choices=Reason)
    withdraws = models.BooleanField(_("only takes a memory back"), default=False)
    rejected = models.BooleanField(_("rejected"), default=False)
    expires_at = models.DateTimeField(_("expires"))

    class Meta:
        verbose_name = _("memory to review")
        verbose_name_plural = _("memory review")
        indexes = [models.Index(fields=["expires_at"], condition=Q(rejected=False), name="memories_to_review")]
        default_permissions = ["view", "change"]


class Evidence(models.Model):
    """What one message has to do with one key. It holds no value, so it can outlive a deletion."""

    class State(models.TextChoices):
        CURRENT = "current", _("states the current value")
        ECHO = "echo", _("repeats the value")
        HELD = "held", _("states a value that is not in use")
        OUTDATED = "outdated", _("states an earlier value")
        RETRACTS = "retracts", _("takes a value back")
        WITHDRAWN = "withdrawn", _("states something forgotten")
        UNUSED = "unused", _("not to be remembered")
        QUOTES = "quotes", _("repeats other messages")
        UNREAD = "unread", _("imported, and not read yet")

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, related_name="evidence", verbose_name=_("message"))
    memory = models.ForeignKey(UserMemory, models.SET_NULL, null=True, related_name="evidence")
    key = models.CharField(_("key"), max_length=150, blank=True)
    state = models.CharField(_("status"), max_length=10, choices=State)
    told = models.BooleanField(default=True, editable=False)  # it comes of reading the message
    sources = models.JSONField(_("source messages"), default=list)  # of one that quotes

    class Meta:
        verbose_name = _("source of a memory")
        verbose_name_plural = _("sources of memories")
        default_permissions = []

    def __str__(self) -> str:
        return f"#{self.pk}"


class Finding(models.Model):
    """What extraction found in one message, until it has been checked for conflicts."""

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, related_name="+", verbose_name=_("message"))
    statements = models.JSONField(_("statements"))

    class Meta:
        verbose_name = _("statement to be checked")
        verbose_name_plural = _("statements to be checked")
        default_permissions = []

    def __str__(self) -> str:
        return f"#{self.pk}"


class StaffReply(models.Model):
    """A staff message that has been read for promises. It holds no words, only where they stand in the message."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="staff_reply")
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    undertakes = models.BooleanField(_("promises something"))
    spans = models.JSONField(default=list)

    class Meta:
        verbose_name = _("staff reply read for promises")
        verbose_name_plural = _("staff replies read for promises")
        default_permissions = []

    def __str__(self) -> str:
        return f"#{self.pk}"


class SummaryQuerySet(models.QuerySet["MemorySummary"]):
    def of(self, customer: Customer | int) -> Self:
        return self.filter(customer=customer)


class MemorySummary(Recallable):
    """A stretch of one chat, or several old chats merged. `text` is those of `lines` that may be shown."""

    class Status(models.TextChoices):
        ACTIVE = "active", _("active")
        SUPERSEDED = "superseded", _("superseded")

    customer = models.ForeignKey(Customer, models.CASCADE, related_name="summaries", verbose_name=_("customer"))
    session = models.ForeignKey(
        Session, models.SET_NULL, null=True, blank=True, related_name="summaries", verbose_name=_("chat")
    )
    stretch = models.PositiveIntegerField(default=0, editable=False)
    language = models.CharField(_("language"), max_length=2, default="en")
    lines = models.JSONField(_("lines"), default=list)  # see summaries/lines.py
    source_ids = models.JSONField(_("source messages"), default=list)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.ACTIVE)
    confidence = models.FloatField(_("confidence"), default=0.8)
    started_at = models.DateTimeField(_("from"))
    ended_at = models.DateTimeField(_("to"))
    created_at = models.DateTimeField(_("stored"), default=timezone.now)

    objects = SummaryQuerySet.as_manager()

    class Meta:
        verbose_name = _("summary")
        verbose_name_plural = _("summaries")
        constraints = [models.UniqueConstraint(fields=["session", "stretch"], name="one_summary_for_a_stretch")]
        default_permissions = ["view", "delete"]

    def __str__(self) -> str:
        return f"#{self.pk}"


class MemoryProgress(models.Model):
    customer = models.OneToOneField(Customer, models.CASCADE, primary_key=True, related_name="memory_progress")
    read_up_to = models.BigIntegerField(default=0)  # the id of the last message from which findings were extracted
    learnt_up_to = models.BigIntegerField(default=0)  # and of the last whose findings have been checked
    last_vector = models.BigIntegerField(default=0)  # the id of the newest vector of a message
    forgotten = models.JSONField(default=dict)  # see tombstones.py
    revision = models.UUIDField(default=uuid.uuid4)

    class Meta:
        verbose_name = verbose_name_plural = _("learning progress")
        default_permissions = []

    def __str__(self) -> str:
        return f"#{self.pk}"


class CategoryPolicy(models.Model):
    class Rule(models.TextChoices):
        KEEP = "keep", _("keep")
        ASK = "ask", _("ask first")
        NEVER = "never", _("never keep")

    category = models.CharField(_("category"), max_length=20, choices=Category, unique=True)
    rule = models.CharField(_("rule"), max_length=5, choices=Rule, default=Rule.KEEP)

    class Meta:
        verbose_name = _("memory policy")
        verbose_name_plural = _("memory policies")
        default_permissions = ["view", "change"]

    def __str__(self) -> str:
        return str(self.get_category_display())
