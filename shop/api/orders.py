from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from customers import audit
from customers.api import RoleView, Text
from customers.json_input import LimitedList
from customers.models import Role
from customers.vault import references
from shop import orders
from shop.api.fields import OPTIONAL, CountsSerializer, amount, currency, pairs
from shop.models import Order
from shop.records import MAX_EVENTS, MAX_ITEMS, YEARS, Event, Item, OrderRecord, buyer_id, order_number

MAX_ORDERS = 5000


def plausible(moment: Any) -> None:
    if moment.year not in YEARS:
        raise ValidationError(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")


class ItemSerializer(serializers.Serializer):
    name = Text(max_length=500)
    quantity = serializers.IntegerField(min_value=0, max_value=1_000_000)
    price = amount(allow_null=True)
    options = pairs()
    sku = Text(max_length=255, **OPTIONAL)
    paid = amount(required=False, allow_null=True, help_text="For the whole line, with its own discount and tax.")

    def to_representation(self, item: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in super().to_representation(item).items() if name in item}


class ScanSerializer(serializers.Serializer):
    at = serializers.DateTimeField(validators=[plausible])
    text = Text(max_length=500)


class OrderSerializer(serializers.Serializer):
    id = Text(source="number", max_length=64)
    customer_id = Text(max_length=200, help_text="Leave it out for a guest's order.", **OPTIONAL)
    customer_name = Text(max_length=200, write_only=True, help_text="For a customer who has no name yet.", **OPTIONAL)
    status = serializers.ChoiceField(Order.Status.values)
    placed_at = serializers.DateTimeField(validators=[plausible])
    delivered_at = serializers.DateTimeField(validators=[plausible], required=False, allow_null=True)
    currency = currency()
    total = amount()
    carrier = Text(max_length=100, **OPTIONAL)
    tracking_number = Text(max_length=200, **OPTIONAL)
    address = Text(max_length=1000, **OPTIONAL)
    email = Text(max_length=254, write_only=True, help_text="Lets a guest read the order.", **OPTIONAL)
    phone = Text(max_length=50, write_only=True, help_text="Lets a guest read the order.", **OPTIONAL)
    items = LimitedList(child=ItemSerializer(), max_length=MAX_ITEMS)
    estimated_delivery = serializers.DateField(validators=[plausible], required=False, allow_null=True)
    events = LimitedList(child=ScanSerializer(), max_length=MAX_EVENTS, required=False, allow_null=True)
    repaid = amount(required=False, allow_null=True, help_text="How much of the total the shop has refunded.")

    def validate_id(self, value: str) -> str:
        if not 0 < len(number := order_number(value)) <= 64:
            raise ValidationError("An id has 1 to 64 characters after its leading #.")
        return number

    def to_representation(self, order: Order) -> dict[str, Any]:
        shown = super().to_representation(order)
        shown["customer_id"] = order.customer.external_id if order.customer else None
        return shown


class OrderCountsSerializer(CountsSerializer):
    unclaimed = serializers.IntegerField(help_text="How many of them belong to no customer.")


class OrdersView(RoleView):
    roles = {"POST": {Role.SERVICE}}

    @extend_schema(
        summary="Insert or update orders", request=OrderSerializer(many=True), responses=OrderCountsSerializer
    )
    def post(self, request: Request) -> Response:
        records = [*map(_record, self.valid(LimitedList, child=OrderSerializer(), max_length=MAX_ORDERS))]
        with transaction.atomic():
            counts = orders.upsert(records)
            audit.record("orders.imported", actor=self.token, orders=len(records))
        return Response(OrderCountsSerializer(counts).data)


class OrderView(RoleView):
    roles = {"GET": {Role.SERVICE, Role.SUPPORT}}

    @extend_schema(summary="Read an order; a support token sees a masked address", responses=OrderSerializer)
    def get(self, request: Request, id: str) -> Response:
        order = Order.objects.select_related("customer").filter(number=order_number(id)).first()
        if order is None:
            raise NotFound("No such order.")
        shown = OrderSerializer(order).data
        if self.token.role != Role.SERVICE:
            shown["address"] = order.address and references.obscure("ADDRESS", order.address)
            shown["events"] = [scan | {"text": orders.obscured(scan["text"])} for scan in shown["events"]]
        return Response(shown)


def _record(fields: dict[str, Any]) -> OrderRecord:
    said = {name: value for name, value in fields.items() if value is not None}
    said["customer_id"] = buyer_id(said.get("customer_id", ""))
    said["currency"] = said["currency"].upper()
    said["items"] = tuple(Item(**item | {"sku": item.get("sku") or ""}) for item in said["items"])
    said["events"] = tuple(Event(**scan) for scan in said.get("events", ()))
    return OrderRecord(**said)
