from django.db import models
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from memory.fields import PackedVectorField
from sessions_app.models import Message


class MessageVector(models.Model):
    """Replaced, never updated: a higher id tells other processes that there is something new to read."""

    message = models.OneToOneField(Message, models.CASCADE, related_name="embedding")
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+", db_index=False)
    vector = PackedVectorField()
    vector_model = models.CharField(_("embedding model"), max_length=300)

    class Meta:
        verbose_name = _("search entry for a message")
        verbose_name_plural = _("search entries for messages")
        indexes = [models.Index(fields=["customer", "id"], name="vectors_of_a_customer")]

    def __str__(self) -> str:
        return f"#{self.message_id}"


class IndexStatus(models.Model):
    """The model with which all of a customer's rows were last embedded; empty while some wait for one."""

    customer = models.OneToOneField(Customer, models.CASCADE, primary_key=True, related_name="+")
    vector_model = models.CharField(_("embedding model"), max_length=300, blank=True)

    class Meta:
        verbose_name = _("search status")
        verbose_name_plural = _("search statuses")

    def __str__(self) -> str:
        return f"#{self.pk}"
