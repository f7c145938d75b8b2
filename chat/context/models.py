from django.db import models
from django.utils.translation import gettext_lazy as _

from sessions_app.models import Message, Session


class TurnNote(models.Model):
    """The structure of one turn, and the line that stands for it once it is too old to be quoted."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="+")
    reply = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    topic = models.CharField(_("topic"), max_length=250)
    entities = models.JSONField(_("numbers mentioned"), default=list)
    importance = models.PositiveSmallIntegerField(_("importance"))
    overrides = models.BooleanField(_("overrides an earlier request"), default=False)
    request = models.TextField(_("request"), blank=True)
    text = models.TextField(_("note"), blank=True)

    class Meta:
        verbose_name = _("note on a turn")
        verbose_name_plural = _("notes on turns")
        indexes = [
            models.Index(fields=["session", "message"], name="notes_of_a_session"),
            models.Index(fields=["session", "topic", "message"], name="notes_of_a_topic"),
            models.Index(fields=["session", "importance", "message"], name="notes_by_importance"),
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"


class TopicSummary(models.Model):
    """Covers a topic's turns up to the message `last_id`, but for those in `left_out`."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    topic = models.CharField(_("topic"), max_length=250)
    text = models.TextField(_("summary"))
    by_model = models.BooleanField(_("written by the language model"), default=False)
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()
    left_out = models.JSONField(default=list)

    class Meta:
        verbose_name = _("topic summary")
        verbose_name_plural = _("topic summaries")
        constraints = [models.UniqueConstraint(fields=["session", "topic"], name="one_summary_for_a_topic")]

    def __str__(self) -> str:
        return f"#{self.pk}"

    def excluded_among(self, excluded: frozenset[int]) -> list[int]:
        return sorted(each for each in excluded if self.first_id <= each <= self.last_id)

    def stands(self, excluded: frozenset[int]) -> bool:
        """False once a message behind it has been withdrawn or superseded."""
        return self.excluded_among(excluded) == self.left_out
