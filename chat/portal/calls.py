"""What the portal's own scripts call, beside the public API. These routes may change with the pages."""

from typing import Any, cast

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied, Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from chat.guest_merge import merge_guest
from chat.portal import signing_in
from customers import audit, emails, identity, limits, tokens
from customers.api import RoleView, Text
from customers.models import Customer, Role, Token
from sessions_app import email_addresses, mail, unread
from sessions_app.models import Session

ENTRIES_PER_MINUTE = 30


class Entry(serializers.Serializer):
    guest_token = Text(required=False, allow_blank=True, max_length=200)


class ShopEntry(Entry):
    jwt = Text(max_length=4000)


class PasswordEntry(Entry):
    login = Text(max_length=200)
    password = Text(max_length=200, trim_whitespace=False)
    invitation = Text(required=False, allow_blank=True, max_length=500)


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


class Door(RoleView):
    """Gives a customer's token to a visitor who has none, and carries a guest's chat over."""

    authentication_classes: list[Any] = []
    schema = None
    body: type[Entry] = Entry
    way = ""

    def check_permissions(self, request: Request) -> None:
        if not limits.allow(f"door:{request.META.get('REMOTE_ADDR')}", ENTRIES_PER_MINUTE, 60):
            raise Throttled(60)

    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        raise NotImplementedError

    def post(self, request: Request) -> Response:
        body = self.valid(self.body)
        guest = signing_in.passing_guest(body.get("guest_token", ""))
        customer = self.identify(body, guest)
        if guest and guest.pk != customer.pk:
            merge_guest(guest, customer)
        if self.way:
            audit.record("customer.signed_in", customer=customer, way=self.way)
        return Response({"token": tokens.issue(Role.CUSTOMER, customer=customer)})


class GuestDoor(Door):
    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        if not settings.PORTAL_GUESTS:
            raise PermissionDenied(_("Please sign in to chat."))
        return guest or identity.new_guest()


class ShopDoor(Door):
    body, way = ShopEntry, "jwt"

    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        return signing_in.by_shop(body["jwt"])


class ShopVoucher(Door):
    """What the widget asks on each page view, before it is opened."""

    def post(self, request: Request) -> Response:
        vouched = signing_in.named_in_jwt(self.valid(ShopEntry)["jwt"])
        customer_id = vouched.customer_id
        chatting = Session.objects.filter(customer__external_id=customer_id, status=Session.Status.OPEN).exists()
        waiting = unread.messages().filter(customer__external_id=customer_id, customer__erasing_since=None).count()
        return Response({"voucher": signing_in.voucher(vouched), "chatting": chatting, "unread": waiting})


class PasswordDoor(Door):
    body, way = PasswordEntry, "password"

    def check_permissions(self, request: Request) -> None:
        if not settings.PORTAL_ACCOUNTS:
            raise NotFound
        super().check_permissions(request)

    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        return signing_in.by_password(body["login"], body["password"])


class RegistrationDoor(PasswordDoor):
    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        if not body.get("invitation") and not settings.PORTAL_GUESTS:
            raise PermissionDenied(_("An account here needs an invitation from the shop."))
        chosen = {"name": body.get("name", ""), "invitation": body.get("invitation", "")}
        return signing_in.register(body["login"], body["password"], customer=guest, **chosen)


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
        tokens.revoke(Token.objects.filter(pk=self.token.pk))
        return Response(status=204)
