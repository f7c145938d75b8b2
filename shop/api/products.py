from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from customers import audit
from customers.api import RoleView, Text
from customers.json_input import LimitedList
from customers.models import Role
from shop.api.fields import OPTIONAL, CountsSerializer, amount, currency, pairs
from shop.catalogue import products
from shop.models.products import DESCRIPTION_LENGTH
from shop.records import MAX_STOCK, MAX_VARIANTS, ProductRecord, VariantRecord

MAX_PRODUCTS = 5000


class VariantSerializer(serializers.Serializer):
    sku = Text(max_length=255, **OPTIONAL)
    options = pairs()
    price = amount()
    stock = serializers.IntegerField(
        min_value=-MAX_STOCK, max_value=MAX_STOCK, required=False, allow_null=True, help_text="Null: not counted."
    )

    def validate_stock(self, stock: int | None) -> int | None:
        """A shop that has oversold counts below zero."""
        return stock and max(stock, 0)


class ProductSerializer(serializers.Serializer):
    id = Text(source="external_id", max_length=255)
    name = Text(max_length=500)
    description = Text(max_length=DESCRIPTION_LENGTH, **OPTIONAL)
    attributes = pairs()
    currency = currency()
    published = serializers.BooleanField(default=True, help_text="False takes it off sale.")
    variants = LimitedList(child=VariantSerializer(), max_length=MAX_VARIANTS, help_text="They replace those stored.")

    def validate_variants(self, variants: list[Any]) -> list[Any]:
        if not variants:
            raise ValidationError("A product needs at least one variant, which holds its price.")
        return variants


class ProductsView(RoleView):
    roles = {"POST": {Role.SERVICE}}

    @extend_schema(
        summary="Insert or update products", request=ProductSerializer(many=True), responses=CountsSerializer
    )
    def post(self, request: Request) -> Response:
        records = [*map(_record, self.valid(LimitedList, child=ProductSerializer(), max_length=MAX_PRODUCTS))]
        with transaction.atomic():
            counts = products.upsert(records)
            audit.record("products.imported", actor=self.token, products=len(records))
        return Response(CountsSerializer(counts).data)


def _record(fields: dict[str, Any]) -> ProductRecord:
    variants = tuple(VariantRecord(**variant | {"sku": variant.get("sku") or ""}) for variant in fields["variants"])
    return ProductRecord(**fields | {"variants": variants, "currency": fields["currency"].upper()})
