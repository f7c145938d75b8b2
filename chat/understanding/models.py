from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from sessions_app.models import Message
from shop.articles.models import Article


class Lesson(models.Model):
    """Something that staff taught about a phrase. One taken from a message goes when the message does."""

    text = models.TextField(_("phrase"))
    message = models.OneToOneField(
        Message, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("message")
    )
    taught_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("taught by")
    )
    updated_at = models.DateTimeField(_("changed"), auto_now=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"#{self.pk}"


class TaughtPhrase(Lesson):
    """What the phrase means."""

    label = models.CharField(_("meaning"), max_length=60)

    class Meta:
        verbose_name = _("taught phrase")
        verbose_name_plural = _("taught phrases")


class Pin(Lesson):
    """The article that answers the question. With none, staff have said that no article fits."""

    article = models.ForeignKey(
        Article, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("help article")
    )

    class Meta:
        verbose_name = _("pinned answer")
        verbose_name_plural = _("pinned answers")
