from django.db import models
from django.utils.translation import gettext_lazy as _
from pgvector.django import VectorField

from customers.models import Language

TITLE_LENGTH = 300
BODY_LENGTH = 50_000
SOURCE_LENGTH = 300


class Article(models.Model):
    """One question or topic of the shop's help pages. It is knowledge, not memory: no customer owns it."""

    title = models.CharField(
        _("title"),
        max_length=TITLE_LENGTH,
        db_index=True,
        help_text=_("Best written as the question that a customer would ask."),
    )
    body = models.TextField(
        _("answer"),
        max_length=BODY_LENGTH,
        help_text=_("Plain text. The assistant quotes a short answer whole, and the best passage of a long one."),
    )
    language = models.CharField(
        _("language"), max_length=2, choices=Language, blank=True, help_text=_("Leave empty to have it detected.")
    )
    published = models.BooleanField(_("published"), default=True)
    source = models.CharField(_("imported from"), max_length=SOURCE_LENGTH, blank=True, editable=False, db_index=True)
    updated_at = models.DateTimeField(_("updated"), auto_now=True, db_index=True)

    class Meta:
        verbose_name = _("help article")
        verbose_name_plural = _("help articles")

    def __str__(self) -> str:
        return self.title


class Passage(models.Model):
    """What is searched: a stretch of an article under its title or, with no text, the title alone."""

    article = models.ForeignKey(Article, models.CASCADE, related_name="passages")
    text = models.TextField(blank=True)
    vector = VectorField(null=True)
    vector_model = models.CharField(max_length=300, blank=True, db_index=True)

    def __str__(self) -> str:
        return f"#{self.pk}"
