"""The ways in which a visitor becomes a known customer: the shop's JWT, a password, or an invitation."""

from contextlib import suppress
from typing import Any

import jwt
from django.conf import settings
from django.contrib.auth import hashers, password_validation
from django.core import signing
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.exceptions import APIException

from chat.portal.models import Account
from customers import audit, identity, limits, tokens
from customers.api import ID_CHARACTERS
from customers.models import Customer

AUDIENCE = "regulars"
JWT_SECONDS = 600
CLOCK_SKEW_SECONDS = 30
SHORTEST_SECRET = 32
INVITATION_SECONDS = 7 * 24 * 3600
PASSWORD_ATTEMPTS, PASSWORD_PAUSE_SECONDS = 10, 900


class Refused(APIException):
    """Its message is shown to the visitor."""

    status_code = 400


def shop_secret() -> str:
    made_up = salted_hmac("demo-shop", "", algorithm="sha256").hexdigest() if settings.DEMO else ""
    return settings.SHOP_JWT_SECRET or made_up


def vouched_for(text: str) -> tuple[str, str]:
    """The customer's id and name, from the shop's JWT or from our own voucher for one."""
    with suppress(signing.BadSignature):
        return tuple(signing.loads(text, salt="voucher", max_age=settings.CUSTOMER_TOKEN_HOURS * 3600))
    return named_in_jwt(text)


def named_in_jwt(text: str) -> tuple[str, str]:
    if len(shop_secret()) < SHORTEST_SECRET:
        raise Refused(f"SHOP_JWT_SECRET must be set, and have at least {SHORTEST_SECRET} characters.")
    try:
        options: Any = {"require": ["exp", "sub"]}
        claims = jwt.decode(text, shop_secret(), ["HS256"], options, audience=AUDIENCE, leeway=CLOCK_SKEW_SECONDS)
    except jwt.InvalidTokenError as error:
        raise Refused(f"The shop's JWT is not valid: {error}.") from None
    if float(claims["exp"]) > timezone.now().timestamp() + JWT_SECONDS + CLOCK_SKEW_SECONDS:
        raise Refused(f"The shop's JWT must expire within {JWT_SECONDS} seconds.")
    customer_id, name = claims["sub"], str(claims.get("name") or "")
    if not 0 < len(customer_id) <= ID_CHARACTERS or not customer_id.isprintable():
        raise Refused(f"The JWT's sub must be a customer id of 1 to {ID_CHARACTERS} characters.")
    return customer_id, "".join(filter(str.isprintable, name))[:200]


def voucher(customer_id: str, name: str) -> str:
    """Outlasts the JWT and stores nothing, so that somebody who never opens the widget never becomes a customer."""
    return signing.dumps([customer_id, name], salt="voucher")


def by_password(login: str, password: str) -> Customer:
    digest = Account.digest_of(login)
    if not limits.allow(f"password:{digest}", PASSWORD_ATTEMPTS, PASSWORD_PAUSE_SECONDS):
        raise Refused(_("Too many attempts. Please try again in a quarter of an hour."))
    account = Account.objects.filter(login_digest=digest, customer__erasing_since=None).first()
    if (
        not hashers.check_password(password, account.password if account else hashers.make_password(None))
        or not account
    ):
        raise Refused(_("That name and password do not match."))
    return account.customer


def register(login: str, password: str, *, customer: Customer | None) -> Customer:
    """Without an invitation nothing proves whose orders are theirs, so the customer keeps a guest's rights."""
    try:
        password_validation.validate_password(password)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    fields = {"login_digest": Account.digest_of(login), "password": hashers.make_password(password)}
    try:
        with transaction.atomic():
            customer = identity.lock((customer or identity.new_guest()).pk)
            Account.objects.update_or_create(customer=customer, defaults=fields)
            tokens.revoke(customer.tokens.all())
    except IntegrityError:
        raise Refused(_("That name is taken. Sign in, or choose another.")) from None
    return customer


def invite(customer: Customer, actor: audit.Actor) -> str:
    """The path at which this customer sets a password. It works once, so it also replaces a forgotten one."""
    audit.record("customer.invited", actor=actor, customer=customer)
    return f"/#invitation={signing.dumps([customer.pk, _password_mark(customer)], salt='invitation')}"


def invited(code: str) -> Customer:
    try:
        pk, mark = signing.loads(code, salt="invitation", max_age=INVITATION_SECONDS)
        customer = Customer.objects.get(pk=pk, erasing_since=None)
        if mark == _password_mark(customer):
            return customer
    except (signing.BadSignature, Customer.DoesNotExist):
        pass
    raise Refused(_("This invitation has expired or has been used. Please ask the shop for a new one."))


def passing_guest(token: str) -> Customer | None:
    """The guest who holds this token, unless they have an account and so are somebody in their own right."""
    customer = getattr(tokens.find(token), "customer", None) if token else None
    return customer if customer and customer.is_guest and not hasattr(customer, "account") else None


def _password_mark(customer: Customer) -> str:
    current = Account.objects.filter(customer=customer).values_list("password", flat=True).first()
    return salted_hmac("invitation", f"{customer.created_at.isoformat()}{current}", algorithm="sha256").hexdigest()[:20]
