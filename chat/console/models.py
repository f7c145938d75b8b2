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
