"""What the order, product and ticket routes share."""

from decimal import Decimal
from typing import Any

from rest_framework import serializers

from customers.json_input import LimitedDict
from shop.records import MAX_PAIRS

OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True, "allow_blank": True}


def amount(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=14, decimal_places=2, min_value=Decimal(0), **options)


def currency() -> serializers.RegexField:
    return serializers.RegexField(r"^[A-Za-z]{3}$", error_messages={"invalid": "Use a code such as USD or CNY."})


def pairs() -> LimitedDict:
    """Such as {"size": "42"}."""
    value = serializers.CharField(max_length=500, allow_blank=True)
    return LimitedDict(child=value, max_length=MAX_PAIRS, required=False)


class CountsSerializer(serializers.Serializer):
    created = serializers.IntegerField()
    updated = serializers.IntegerField()
    unchanged = serializers.IntegerField()
