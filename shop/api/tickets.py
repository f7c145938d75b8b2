from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import APIException, NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from customers.api import CURSOR, Conflict, RoleView, Text, page_of
from customers.models import Role
from customers.vault import references
from shop import tickets
from shop.api.fields import OPTIONAL, amount
from shop.approvals import CannotDecide, WrongAmount
from shop.backends import ShopUnavailable
from shop.models import Ticket


class ShopDown(APIException):
    status_code = 503


class TicketItemSerializer(serializers.Serializer):
    name = serializers.CharField()
    quantity = serializers.IntegerField()


class TicketDecisionSerializer(serializers.Serializer):
    approve = serializers.BooleanField()
    amount = amount(required=False, allow_null=True, help_text="To approve less than was asked.")
    reason = Text(max_length=1000, help_text="The customer sees it.", **OPTIONAL)


class TicketSerializer(serializers.ModelSerializer[Ticket]):
    order_id = serializers.CharField(source="order.number", allow_null=True)
    customer_id = serializers.CharField(source="customer.external_id", allow_null=True)
    details = serializers.DictField(child=serializers.CharField())
    items = TicketItemSerializer(many=True)
    currency = serializers.CharField(source="order.currency", allow_null=True)
    withdrawable = serializers.SerializerMethodField()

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
            "items",
            "amount",
            "currency",
            "summary",
            "due_at",
            "withdrawable",
            "fulfilment",
        ]

    def get_withdrawable(self, ticket: Ticket) -> bool:
        return tickets.can_withdraw(ticket)

    def to_representation(self, ticket: Ticket) -> dict[str, Any]:
        shown = super().to_representation(ticket)
        if restore := self.context.get("restore"):
            shown["decision_reason"] = restore(ticket.decision_reason)
            shown["summary"] = restore(ticket.summary)
            shown["details"] = {name: restore(text) for name, text in ticket.details.items()}
        return shown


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
        rows = Ticket.objects.select_related("order", "customer")
        if customer:
            rows = rows.filter(customer=customer)
        restore = references.restorer(self.token.customer) if self.token.customer else None
        return self.page(rows, TicketSerializer, ordering="-pk", restore=restore)


class DecisionView(RoleView):
    roles = {"POST": {Role.SERVICE}}

    @extend_schema(summary="Approve or reject a ticket", request=TicketDecisionSerializer, responses=TicketSerializer)
    def post(self, request: Request, id: int) -> Response:
        ticket = Ticket.objects.filter(pk=id).first()
        if ticket is None:
            raise NotFound("No such ticket.")
        given = self.valid(TicketDecisionSerializer)
        try:
            ticket = tickets.decide(
                ticket, given["approve"], given.get("reason") or "", self.token, given.get("amount")
            )
        except WrongAmount as error:
            raise ValidationError({"amount": [str(error)]}) from None
        except CannotDecide as error:
            raise Conflict(str(error)) from None
        except ShopUnavailable as error:
            raise ShopDown(f"The order could not be checked, so nothing was decided. {error}") from None
        return Response(TicketSerializer(ticket).data)
