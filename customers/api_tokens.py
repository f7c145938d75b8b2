"""API tokens. Only a hash is stored, so a token is shown once."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from customers.models import Customer, Token

GUEST_DAYS = 30


def issue(role: str, *, customer: Customer | None = None, label: str = "") -> str:
    secret = f"rg_{secrets.token_urlsafe(32)}"
    expires_at = timezone.now() + _lifetime(customer) if customer else None
    Token.objects.create(digest=_digest(secret), role=role, customer=customer, label=label, expires_at=expires_at)
    return secret


def _lifetime(customer: Customer) -> timedelta:
    """A guest cannot sign in again, so their token must outlast a wait for staff."""
    passing = customer.is_guest and not hasattr(customer, "account")
    return timedelta(days=GUEST_DAYS) if passing else timedelta(hours=settings.CUSTOMER_TOKEN_HOURS)


def usable(now: datetime) -> QuerySet[Token]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=now)
    return Token.objects.filter(unexpired, revoked_at=None, customer__erasing_since=None)


def find(secret: str) -> Token | None:
    return next(iter(_with_digest(_digest(secret), timezone.now())), None)


def _with_digest(digest: str, now: datetime) -> QuerySet[Token]:
    return usable(now).select_related("customer").filter(digest=digest)


def revoke(tokens: QuerySet[Token]) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Token] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if (token := find(secret.strip())) is None:
            raise AuthenticationFailed("The token is unknown, expired or revoked.")
        return AnonymousUser(), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearer"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
