from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from sessions_app.models import Message


class TaughtPhrase(models.Model):
    """What staff say that a phrase means. One taken from a message goes when the message does."""

    text = models.TextField(_("phrase"))
    label = models.CharField(_("meaning"), max_length=60)
    message = models.OneToOneField(
        Message, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("message")
    )
    taught_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("taught by")
    )
    updated_at = models.DateTimeField(_("changed"), auto_now=True)

    class Meta:
        verbose_name = _("taught phrase")
        verbose_name_plural = _("taught phrases")

    def __str__(self) -> str:
        return f"#{self.pk}"
