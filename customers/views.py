from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from customers import audit, tokens
from customers.api import RoleView, Text
from customers.models import Role


class SignInSerializer(serializers.Serializer):
    name = Text(max_length=200, required=False, allow_blank=True)


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class CustomerTokenView(RoleView):
    roles = {"POST": {Role.SERVICE}}

    @extend_schema(summary="Sign a customer in", request=SignInSerializer, responses=TokenSerializer)
    def post(self, request: Request, customer: str) -> Response:
        signed_in = self.enrolled(customer, self.valid(SignInSerializer).get("name", ""))
        audit.record("customer.signed_in", actor=self.token, customer=signed_in)
        return Response({"token": tokens.issue(Role.CUSTOMER, customer=signed_in)})
