"""What is on its way between Regulars and a connected shop."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from customers.vault.fields import EncryptedTextField


class SyncCursor(models.Model):
    """How far the orders or products of a back end have been read."""

    source = models.CharField(max_length=300, unique=True)
    modified_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.source


class WebhookDelivery(models.Model):
    """An event that the shop has not yet acknowledged. It is deleted once it has."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, related_name="+")
    body = EncryptedTextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("notice to the shop")
        verbose_name_plural = _("notices to the shop")

    def __str__(self) -> str:
        return f"Webhook {self.pk}"


class UnreadableOrder(models.Model):
    """An order that the back end sent and that could not be stored. The row goes once it can be."""

    remote_id = models.CharField(max_length=64, unique=True)
    # Names the field, never its value.
    reason = models.TextField()

    def __str__(self) -> str:
        return self.remote_id
