from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers.models import Language
from sessions_app.models import Session


class Note(models.Model):
    """For staff only. It is not a message, so no stream, prompt or memory can pick it up."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="notes", verbose_name=_("chat"))
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField(_("text"))
    client_id = models.CharField(max_length=200, editable=False)
    created_at = models.DateTimeField(_("written"), default=timezone.now)

    class Meta:
        verbose_name = _("staff note")
        verbose_name_plural = _("staff notes")
        default_permissions = ["view", "add"]
        permissions = [("reveal_value", "Can reveal a masked value")]
        constraints = [models.UniqueConstraint(fields=["session", "client_id"], name="one_note_for_a_client_id")]

    def __str__(self) -> str:
        return f"#{self.pk}"


class CannedReply(models.Model):
    title = models.CharField(_("title"), max_length=60, help_text=_("Type / and part of it in the reply box."))
    language = models.CharField(_("language"), max_length=2, choices=Language)
    text = models.TextField(
        _("text"),
        max_length=2000,
        help_text=_("{customer}, {order} and {me} become the customer's name, the order in hand and your own name."),
    )

    class Meta:
        verbose_name = _("canned reply")
        verbose_name_plural = _("canned replies")
        ordering = ["language", "title"]
        constraints = [models.UniqueConstraint(fields=["language", "title"], name="one_canned_reply_for_a_title")]

    def __str__(self) -> str:
        return self.title


class Presence(models.Model):
    """When someone who answers chats last had the console open, and whether they said that they are away."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="presence")
    away = models.BooleanField(default=False)
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"#{self.pk}"


class DismissedQuestion(models.Model):
    """An unanswered question that staff have taken off the dashboard."""

    reply = models.OneToOneField("sessions_app.Message", models.CASCADE, primary_key=True, related_name="dismissal")

    class Meta:
        verbose_name = _("dismissed question")
        verbose_name_plural = _("dismissed questions")
        default_permissions = ["add"]

    def __str__(self) -> str:
        return f"#{self.pk}"


class Outcome(models.Model):
    """How an ended chat went, with all that the dashboard counts about it. Written only by `outcomes.record`."""

    class Kind(models.TextChoices):
        DONE = "done", _("Task done")
        ANSWERED = "answered", _("Question answered")
        HANDED_OVER = "handed_over", _("Handed over")
        ABANDONED = "abandoned", _("Abandoned at a question")
        NOT_UNDERSTOOD = "not_understood", _("Not understood")
        SMALL_TALK = "small_talk", _("Nothing was asked")
        EMPTY = "empty", _("Nothing was written")

    RATED = (Kind.DONE, Kind.ANSWERED, Kind.HANDED_OVER, Kind.ABANDONED, Kind.NOT_UNDERSTOOD)

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, verbose_name=_("chat"))
    day = models.DateField(_("day"))  # on which the chat began, in the shop's time zone
    kind = models.CharField(_("outcome"), max_length=16, choices=Kind)
    handoff_reason = models.CharField(_("reason for the handoff"), max_length=40, blank=True)
    rating = models.PositiveSmallIntegerField(_("rating"), null=True)
    orders = models.JSONField(_("orders"), default=list)
    came_back = models.BooleanField(_("came back about the same order"), default=False)
    spared = models.PositiveIntegerField(_("questions spared by a memory"), default=0)
    prompt_tokens = models.PositiveBigIntegerField(_("prompt tokens"), default=0)
    completion_tokens = models.PositiveBigIntegerField(_("reply tokens"), default=0)
    cost = models.DecimalField(_("cost"), max_digits=18, decimal_places=6, null=True)

    class Meta:
        verbose_name = _("chat outcome")
        verbose_name_plural = _("chat outcomes")
        default_permissions = ()
        indexes = [
            # The dashboard's one large query reads this index alone, in its order.
            models.Index(
                fields=[
                    "day",
                    "kind",
                    "handoff_reason",
                    "rating",
                    "spared",
                    "prompt_tokens",
                    "completion_tokens",
                    "cost",
                ],
                name="outcome_figures",
            ),
            models.Index(fields=["day"], condition=models.Q(came_back=True), name="outcomes_that_came_back"),
        ]

    def __str__(self) -> str:
        return self.kind


class PoorAnswer(models.Model):
    """A reply that found no answer, or that the customer marked as unhelpful."""

    reply = models.OneToOneField("sessions_app.Message", models.CASCADE, primary_key=True, related_name="+")
    day = models.DateField(_("day"), db_index=True)
    unhelpful = models.BooleanField(_("marked unhelpful"))
    wording = models.CharField(max_length=16, db_index=True)  # a digest, the same for each asking of one question

    class Meta:
        verbose_name = _("poor answer")
        verbose_name_plural = _("poor answers")
        default_permissions = ()

    def __str__(self) -> str:
        return f"#{self.pk}"


class ChatWords(models.Model):
    """What a search reads of one chat. An ordinary row, since a full-text index keeps words after they are deleted."""

    session = models.OneToOneField(
        Session, models.CASCADE, primary_key=True, related_name="words", verbose_name=_("chat")
    )
    revision = models.PositiveIntegerField()  # the session's, when this row, its outcome and poor answers were written
    withheld = models.JSONField(default=list)  # the messages behind masked or deleted memories, which are left out
    text = models.TextField()

    class Meta:
        verbose_name = verbose_name_plural = _("words for searching chats")
        default_permissions = ()
        indexes = [models.Index(fields=["session", "revision"], name="revision_of_chat_words")]

    def __str__(self) -> str:
        return f"#{self.pk}"
