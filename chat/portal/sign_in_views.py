"""The routes at which the portal's scripts get a customer's token. They are not part of the public API."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import NotFound, PermissionDenied, Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from chat.guest_merge import merge_guest
from chat.portal import password_links, signing_in
from customers import api_tokens, audit, identity, limits
from customers.api import RoleView, Text
from customers.models import Customer, Role
from sessions_app import unread
from sessions_app.models import Session

ENTRIES_PER_MINUTE = 30


class Entry(serializers.Serializer):
    guest_token = Text(required=False, allow_blank=True, max_length=200)


class ShopEntry(Entry):
    jwt = Text(max_length=4000)


class PasswordEntry(Entry):
    login = Text(max_length=200)
    password = Text(max_length=200, trim_whitespace=False)


class RegistrationEntry(PasswordEntry):
    name = Text(required=False, allow_blank=True, max_length=200)
    invitation = Text(required=False, allow_blank=True, max_length=500)


class ForgottenEntry(Entry):
    login = Text(max_length=200)


class ResetEntry(Entry):
    reset = Text(max_length=500)
    password = Text(max_length=200, trim_whitespace=False)


class SignInView(RoleView):
    """Gives a customer's token to a visitor who has none, and carries a guest's chat over."""

    authentication_classes: list[Any] = []
    schema = None
    body: type[Entry] = Entry
    way = ""

    def check_permissions(self, request: Request) -> None:
        if not limits.allow(f"sign-in:{request.META.get('REMOTE_ADDR')}", ENTRIES_PER_MINUTE, 60):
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
            audit.record("customer.signed_in", actor=customer, customer=customer, way=self.way)
        return Response({"token": api_tokens.issue(Role.CUSTOMER, customer=customer)})


class GuestSignIn(SignInView):
    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        if not settings.PORTAL_GUESTS:
            raise PermissionDenied(_("Please sign in to chat."))
        return guest or identity.new_guest()


class ShopSignIn(SignInView):
    body, way = ShopEntry, "jwt"

    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        return signing_in.by_shop(body["jwt"])


class ShopVoucher(SignInView):
    """What the widget asks on each page view, before it is opened."""

    def post(self, request: Request) -> Response:
        vouched = signing_in.named_in_jwt(self.valid(ShopEntry)["jwt"])
        customer_id = vouched.customer_id
        chatting = Session.objects.filter(customer__external_id=customer_id, status=Session.Status.OPEN).exists()
        waiting = unread.messages().filter(customer__external_id=customer_id, customer__erasing_since=None).count()
        return Response({"voucher": signing_in.voucher(vouched), "chatting": chatting, "unread": waiting})


class PasswordSignIn(SignInView):
    body: type[Entry] = PasswordEntry
    way = "password"

    def check_permissions(self, request: Request) -> None:
        if not settings.PORTAL_ACCOUNTS:
            raise NotFound
        super().check_permissions(request)

    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        return signing_in.by_password(body["login"], body["password"])


class Registration(PasswordSignIn):
    body = RegistrationEntry

    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        if not body.get("invitation") and not settings.PORTAL_GUESTS:
            raise PermissionDenied(_("An account here needs an invitation from the shop."))
        chosen = {"name": body.get("name", ""), "invitation": body.get("invitation", "")}
        return signing_in.register(body["login"], body["password"], customer=guest, **chosen)


class ForgottenPassword(PasswordSignIn):
    def post(self, request: Request) -> Response:
        password_links.request_reset(request, self.valid(ForgottenEntry)["login"])
        return Response(status=204)


class PasswordReset(PasswordSignIn):
    body = ResetEntry

    def identify(self, body: dict[str, str], guest: Customer | None) -> Customer:
        return signing_in.reset_password(body["reset"], body["password"])
