from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from sessions_app.models import Message, Session


class Trace(models.Model):
    """Why one reply was what it was. Its primary key is the reply's."""

    class Planner(models.TextChoices):
        BUILTIN = "builtin", _("built-in reader")
        MODEL = "model", _("language model")
        CODE = "code", _("a button or a plain yes")

    class Overrun(models.TextChoices):
        SPLIT = "split", _("the message was split into parts")
        FRESH = "fresh", _("no room for the earlier conversation")
        OVERFLOW = "overflow", _("too long for the model")
        STEPS = "steps", _("too many steps")
        DEADLINE = "deadline", _("out of time")

    reply = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="trace")
    session = models.ForeignKey(Session, models.CASCADE, related_name="traces", verbose_name=_("chat"))
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    planner = models.CharField(_("answered by"), max_length=10, choices=Planner)
    model = models.CharField(_("model"), max_length=200, blank=True)
    fallback = models.CharField(_("why the model did not answer"), max_length=30, blank=True)
    overrun = models.CharField(_("overrun"), max_length=10, choices=Overrun, blank=True)

    commands = models.JSONField(_("commands"), default=list)  # their names and codes, with none of the customer's words

    tokens = models.PositiveIntegerField(_("context tokens"))
    budget = models.PositiveIntegerField(_("budget"))
    blocks = models.JSONField(_("tokens by block"), default=dict)
    account = models.JSONField(_("kept, shortened and dropped"), default=list)  # rows of context.material.Decision
    timings = models.JSONField(_("timings"), default=dict)
    milliseconds = models.PositiveIntegerField(_("milliseconds"))

    # Null unless the provider reported them.
    prompt_tokens = models.PositiveBigIntegerField(_("prompt tokens"), null=True)
    completion_tokens = models.PositiveBigIntegerField(_("reply tokens"), null=True)
    cached_tokens = models.PositiveBigIntegerField(_("cached tokens"), null=True)
    cost = models.DecimalField(_("cost"), max_digits=18, decimal_places=6, null=True)

    # These quote the customer, and are emptied when one of their memories is withdrawn.
    requests = models.JSONField(_("requests"), default=list)
    used = models.JSONField(_("memories and articles used"), default=list)
    tool_calls = models.JSONField(_("tool calls"), default=list)
    state_change = models.JSONField(_("state change"), default=dict)
    redacted = models.BooleanField(_("texts removed"), default=False)

    class Meta:
        verbose_name = _("trace")
        verbose_name_plural = _("traces")

    def __str__(self) -> str:
        return f"#{self.pk}"
