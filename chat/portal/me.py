"""`/portal/me`: who is signed in, what waits for them, and their choices. Only the portal's scripts call it."""

from typing import Any, cast

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from customers import api_tokens, emails, identity
from customers.api import RoleView, Text
from customers.models import Customer, Role, Token
from sessions_app import email_addresses, mail, unread


class Choices(serializers.Serializer):
    memory_enabled = serializers.BooleanField(required=False)
    notice_seen = serializers.BooleanField(required=False)
    notify = serializers.BooleanField(required=False)
    email = Text(required=False, allow_blank=True, help_text="Blank removes the one that they left.")

    def validate_email(self, address: str) -> str:
        if not mail.configured():
            raise serializers.ValidationError(_("This shop sends no e-mail."))
        if address and not emails.is_usable(address):
            raise serializers.ValidationError(_("That does not look like an e-mail address."))
        return address


def show(customer: Customer) -> dict[str, Any]:
    has_account, email = hasattr(customer, "account"), email_addresses.of(customer)
    return {
        "id": customer.external_id,
        "name": customer.name,
        "language": customer.language,
        "guest": customer.is_guest and not has_account,
        "self_made": customer.is_guest and has_account,
        "unread": unread.by_session(customer),
        "email": {
            "address": email.address,
            "own": bool(email.confirmed),
            "unconfirmed": email.unconfirmed,
            "notify": email.notify,
        },
        "memory_enabled": customer.memory_enabled,
        "notice_seen": customer.notice_seen_at is not None,
    }


class Me(RoleView):
    schema = None
    roles = {method: {Role.CUSTOMER} for method in ("GET", "PATCH", "DELETE")}

    def get(self, request: Request) -> Response:
        return Response(show(cast(Customer, self.token.customer)))

    def patch(self, request: Request) -> Response:
        customer, choices = cast(Customer, self.token.customer), self.valid(Choices)
        if "memory_enabled" in choices:
            identity.switch_memory(customer, on=choices["memory_enabled"], actor=self.token)
        if choices.get("notice_seen"):
            identity.acknowledge_notice(customer)
        if "notify" in choices:
            email_addresses.set_notify(customer, on=choices["notify"])
        if "email" in choices:
            self.change_address(customer, choices["email"])
        return Response(show(customer))

    def change_address(self, customer: Customer, address: str) -> None:
        if not address:
            return email_addresses.remove(customer)
        portal_url = settings.PUBLIC_URL or self.request.build_absolute_uri("/").rstrip("/")
        try:
            return email_addresses.leave(customer, address, portal_url)
        except email_addresses.TooManyConfirmations:
            raise Throttled(detail=_("We have sent several e-mails already. Please try again tomorrow.")) from None

    def delete(self, request: Request) -> Response:
        """Signs out."""
        api_tokens.revoke(Token.objects.filter(pk=self.token.pk))
        return Response(status=204)
