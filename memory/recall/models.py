from typing import Any

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy as _
from pgvector.django import VectorField

from customers.models import Customer
from sessions_app.models import Message


class PackedVectorField(VectorField):
    """On SQLite, raw floats: a fifth of the size of pgvector's text form, and read without parsing."""

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        text = super().get_db_prep_value(value, connection, prepared)
        if text is None or connection.vendor != "sqlite":
            return text
        return np.array(self.to_python(text), dtype="<f4").tobytes()

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        if isinstance(value, bytes):
            return np.frombuffer(value, dtype="<f4")
        return super().from_db_value(value, expression, connection)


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
