"""The order and ticket routes."""

from decimal import Decimal
from typing import Any

from django.db import transaction
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from customers import audit
from customers.api import CURSOR, RoleView, Text, page_of
from customers.models import Role
from customers.vault import references
from shop import orders
from shop.models import Order, Ticket
from shop.records import MAX_ITEMS, YEARS, Item, OrderRecord, buyer_id, order_number

MAX_ORDERS = 5000
OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True, "allow_blank": True}


def amount(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(max_digits=14, decimal_places=2, min_value=Decimal(0), **options)


def plausible(moment: Any) -> None:
    if moment.year not in YEARS:
        raise ValidationError(f"The year must be from {YEARS[0]} to {YEARS[-1]}.")


class ItemSerializer(serializers.Serializer):
    name = Text(max_length=500)
    quantity = serializers.IntegerField(min_value=0, max_value=1_000_000)
    price = amount(allow_null=True)
    options = serializers.DictField(child=serializers.CharField(max_length=500, allow_blank=True), required=False)


class OrderSerializer(serializers.Serializer):
    id = Text(source="number", max_length=64)
    customer_id = Text(max_length=200, help_text="Leave it out for a guest's order.", **OPTIONAL)
    status = serializers.ChoiceField(Order.Status.values)
    placed_at = serializers.DateTimeField(validators=[plausible])
    delivered_at = serializers.DateTimeField(validators=[plausible], required=False, allow_null=True)
    currency = serializers.RegexField(r"^[A-Za-z]{3}$", error_messages={"invalid": "Use a code such as USD or CNY."})
    total = amount()
    carrier = Text(max_length=100, **OPTIONAL)
    tracking_number = Text(max_length=200, **OPTIONAL)
    address = Text(max_length=1000, **OPTIONAL)
    email = Text(max_length=254, write_only=True, help_text="Lets a guest read the order.", **OPTIONAL)
    phone = Text(max_length=50, write_only=True, help_text="Lets a guest read the order.", **OPTIONAL)
    items = ItemSerializer(many=True, max_length=MAX_ITEMS)  # type: ignore[call-arg]

    def validate_id(self, value: str) -> str:
        if not 0 < len(number := order_number(value)) <= 64:
            raise ValidationError("An id has 1 to 64 characters after its leading #.")
        return number

    def to_representation(self, order: Order) -> dict[str, Any]:
        shown = super().to_representation(order)
        shown["customer_id"] = order.customer.external_id if order.customer else None
        return shown


class CountsSerializer(serializers.Serializer):
    created = serializers.IntegerField()
    updated = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    unclaimed = serializers.IntegerField(help_text="How many of them belong to no customer.")


class TicketSerializer(serializers.ModelSerializer[Ticket]):
    order_id = serializers.CharField(source="order.number", allow_null=True)
    customer_id = serializers.CharField(source="customer.external_id", allow_null=True)
    details = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = Ticket
        fields = [
            "id",
            "kind",
            "order_id",
            "status",
            "customer_id",
            "priority",
            "details",
            "created_at",
            "decided_at",
            "decision_reason",
        ]

    def to_representation(self, ticket: Ticket) -> dict[str, Any]:
        shown = super().to_representation(ticket)
        if restore := self.context.get("restore"):
            shown["decision_reason"] = restore(ticket.decision_reason)
            shown["details"] = {name: restore(text) for name, text in ticket.details.items()}
        return shown


class OrdersView(RoleView):
    roles = {"POST": {Role.SERVICE}}

    @extend_schema(summary="Insert or update orders", request=OrderSerializer(many=True), responses=CountsSerializer)
    def post(self, request: Request) -> Response:
        records = [_record(fields) for fields in self.valid(OrderSerializer, many=True, max_length=MAX_ORDERS)]
        with transaction.atomic():
            counts = orders.upsert(records)
            audit.record("orders.imported", actor=self.token, orders=len(records))
        return Response(CountsSerializer(counts).data)


class OrderView(RoleView):
    roles = {"GET": {Role.SERVICE, Role.SUPPORT}}

    @extend_schema(summary="Read an order; a support token sees a masked address", responses=OrderSerializer)
    def get(self, request: Request, id: str) -> Response:
        order = Order.objects.select_related("customer").filter(number=order_number(id)).first()
        if order is None:
            raise NotFound("No such order.")
        shown = OrderSerializer(order).data
        if self.token.role != Role.SERVICE and order.address:
            shown["address"] = references.obscure("ADDRESS", order.address)
        return Response(shown)


class TicketsView(RoleView):
    roles = {"GET": {Role.SERVICE, Role.SUPPORT, Role.CUSTOMER}}

    @extend_schema(
        summary="List tickets, newest first; a customer's token lists their own",
        parameters=[OpenApiParameter("customer_id", str), CURSOR],
        responses=page_of(TicketSerializer),
    )
    def get(self, request: Request) -> Response:
        named = request.query_params.get("customer_id")
        customer = self.token.customer if named is None else self.customer_for(named)
        tickets = Ticket.objects.select_related("order", "customer")
        if customer:
            tickets = tickets.filter(customer=customer)
        restore = references.restorer(self.token.customer) if self.token.customer else None
        return self.page(tickets, TicketSerializer, ordering="-pk", restore=restore)


def _record(fields: dict[str, Any]) -> OrderRecord:
    said = {name: value for name, value in fields.items() if value is not None}
    said["customer_id"] = buyer_id(said.get("customer_id", ""))
    said["currency"] = said["currency"].upper()
    said["items"] = tuple(Item(**item) for item in said["items"])
    return OrderRecord(**said)
