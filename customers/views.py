from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from customers import api_tokens, audit, emails
from customers.api import RoleView, Text
from customers.models import Role


class SignInSerializer(serializers.Serializer):
    name = Text(max_length=200, required=False, allow_blank=True)
    email = serializers.EmailField(required=False, allow_blank=True, help_text="Where notices and sign-in links go.")


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class CustomerTokenView(RoleView):
    roles = {"POST": {Role.SERVICE}}

    @extend_schema(summary="Sign a customer in", request=SignInSerializer, responses=TokenSerializer)
    def post(self, request: Request, customer: str) -> Response:
        given = self.valid(SignInSerializer)
        signed_in = self.enrolled(customer, given.get("name", ""))
        emails.given_at_sign_in(signed_in, given.get("email", ""))
        audit.record("customer.signed_in", actor=self.token, customer=signed_in)
        return Response({"token": api_tokens.issue(Role.CUSTOMER, customer=signed_in)})
