from enum import StrEnum
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Queue(StrEnum):
    URGENT = "urgent"
    ORDINARY = "ordinary"
    BULK = "bulk"


class JobQuerySet(models.QuerySet["Job"]):
    def due(self) -> Self:
        """Waiting to run, or running."""
        return self.filter(parked=False, due_at__lte=timezone.now())

    def claimable(self) -> Self:
        return self.due().filter(Q(leased_until=None) | Q(leased_until__lt=timezone.now()))


class Job(models.Model):
    """Pending work, written in the transaction that made it necessary. Celery only carries its id."""

    kind = models.CharField(_("kind"), max_length=60)
    ref = models.CharField(_("reference"), max_length=100)
    queue = models.CharField(_("queue"), max_length=10, db_default=Queue.ORDINARY.value)
    customer_id = models.BigIntegerField(null=True, db_index=True, editable=False)
    request = models.UUIDField(editable=False)  # changes each time the work is asked for
    due_at = models.DateTimeField(_("due"), db_index=True)
    sent_at = models.DateTimeField(null=True, editable=False)
    runner = models.UUIDField(null=True, editable=False)
    leased_until = models.DateTimeField(null=True, editable=False)
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    parked = models.BooleanField(_("parked"), default=False)
    error = models.CharField(_("last error"), max_length=200, blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    objects = JobQuerySet.as_manager()

    class Meta:
        verbose_name = _("job")
        verbose_name_plural = _("jobs")
        constraints = [models.UniqueConstraint(fields=["kind", "ref"], name="one_job_for_a_kind_and_ref")]

    def __str__(self) -> str:
        return f"{self.kind} #{self.pk}"
