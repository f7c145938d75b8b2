"""The rows of every declared model, as plain data."""

from typing import Any

from django.db.models import BinaryField, Field
from pgvector.django import VectorField

from customers.holdings import Holding

Row = dict[str, Any]


def fields_of(holding: Holding) -> list["Field[Any, Any]"]:
    return [
        field
        for field in holding.model._meta.fields
        if field.name not in holding.omit and not isinstance(field, BinaryField | VectorField)
    ]


def rows_of(holding: Holding, customer_id: int) -> list[Row]:
    return list(holding.rows(customer_id).order_by("pk").values(*(field.attname for field in fields_of(holding))))
