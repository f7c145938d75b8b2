"""The ways in which a visitor becomes a known customer: the shop's JWT, a password, or an invitation."""

import re
from typing import Any, NamedTuple

import jwt
from django.conf import settings
from django.contrib.auth import hashers, password_validation
from django.contrib.auth.models import AnonymousUser
from django.core import signing
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.exceptions import APIException

from chat.portal import password_links
from chat.portal.models import Account
from customers import api_tokens, audit, emails, identity, limits
from customers.api import ID_CHARACTERS
from customers.models import Customer

AUDIENCE = "regulars"
JWT_SECONDS = 600
CLOCK_SKEW_SECONDS = 30
SHORTEST_SECRET = 32
PASSWORD_ATTEMPTS, PASSWORD_PAUSE_SECONDS = 10, 900


class Refused(APIException):
    """Its message is shown to the visitor."""

    status_code = 400


class Vouched(NamedTuple):
    customer_id: str
    name: str
    email: str = ""


def shop_secret() -> str:
    made_up = salted_hmac("demo-shop", "", algorithm="sha256").hexdigest() if settings.DEMO else ""
    return settings.SHOP_JWT_SECRET or made_up


def by_shop(text: str) -> Customer:
    """From the shop's JWT, or from our own voucher for one."""
    try:
        vouched = Vouched(*signing.loads(text, salt="voucher", max_age=settings.CUSTOMER_TOKEN_HOURS * 3600))
    except signing.BadSignature:
        vouched = named_in_jwt(text)
    customer = identity.enrol(vouched.customer_id, vouched.name)
    emails.given_at_sign_in(customer, vouched.email)
    return customer


def named_in_jwt(text: str) -> Vouched:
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
    return Vouched(customer_id, _printable(name), str(claims.get("email") or "")[: emails.LONGEST + 1])


def voucher(vouched: Vouched) -> str:
    """Outlasts the JWT and stores nothing, so that somebody who never opens the widget never becomes a customer."""
    return signing.dumps(vouched, salt="voucher")


def by_password(login: str, password: str) -> Customer:
    digest = Account.digest_of(login)
    account = Account.objects.filter(login_digest=digest, customer__erasing_since=None).first()
    stored = account.password if account else hashers.make_password(None)
    # Counted for each password, so that somebody who was locked out and has reset theirs is let in.
    attempts = f"password:{digest}:{account and stored}"
    if not limits.allow(attempts, PASSWORD_ATTEMPTS, PASSWORD_PAUSE_SECONDS):
        if account and limits.allow(f"{attempts}:logged", 1, PASSWORD_PAUSE_SECONDS):
            audit.record("account.locked_out", customer=account.customer_id)
        raise Refused(_("Too many attempts. Please try again in a quarter of an hour."))
    if not hashers.check_password(password, stored) or not account:
        if account:
            audit.record("customer.sign_in_failed", actor=AnonymousUser(), customer=account.customer_id)
        raise Refused(_("That name and password do not match."))
    return account.customer


def register(login: str, password: str, *, customer: Customer | None, name: str = "", invitation: str = "") -> Customer:
    """Without an invitation nothing proves whose orders are theirs, so the customer keeps a guest's rights."""
    fields = {"login_digest": Account.digest_of(login), "password": _hashed(password)}
    try:
        with transaction.atomic():
            if not invitation:
                customer = identity.lock((customer or identity.new_guest()).pk)
            elif not (customer := password_links.owner(invitation, "invitation")):
                raise Refused(_("This invitation has expired or has been used. Please ask the shop for a new one."))
            created = Account.objects.update_or_create(customer=customer, defaults=fields)[1]
            api_tokens.revoke(customer.tokens.all())
            if not customer.name:
                customer.name = _printable(name).strip() or (_name_in(login) if customer.is_guest else "")
                customer.save(update_fields=["name"])
            action = "account.created" if created else "account.password_reset"
            audit.record(action, actor=customer, customer=customer, invited=bool(invitation))
    except IntegrityError:
        raise Refused(_("That name is taken. Sign in, or choose another.")) from None
    return customer


def reset_password(code: str, password: str) -> Customer:
    """Whoever was signed in with the old one is signed out."""
    hashed = _hashed(password)
    with transaction.atomic():
        if not (customer := password_links.owner(code, "reset")):
            raise Refused(_("This link has expired or has been used. Please ask for a new one."))
        Account.objects.filter(customer=customer).update(password=hashed)
        api_tokens.revoke(customer.tokens.all())
        audit.record("account.password_reset", actor=customer, customer=customer)
    return customer


@transaction.atomic
def delete_account(account: Account, actor: audit.Actor) -> None:
    """The customer stays. They are signed out, and no link made so far works."""
    Customer.objects.filter(pk=account.customer_id).update(accounts_deleted=F("accounts_deleted") + 1)
    api_tokens.revoke(account.customer.tokens.all())
    audit.record("account.deleted", actor=actor, customer=account.customer_id)
    account.delete()


def passing_guest(token: str) -> Customer | None:
    """The guest who holds this token, unless they have an account and so are somebody in their own right."""
    customer = getattr(api_tokens.find(token), "customer", None) if token else None
    return customer if customer and customer.is_guest and not hasattr(customer, "account") else None


def _hashed(password: str) -> str:
    try:
        password_validation.validate_password(password)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    return hashers.make_password(password)


def _name_in(login: str) -> str:
    """A name is stored in clear, so it leaves out a mail domain and the digits of a phone or QQ number."""
    return re.sub(r"[+\d][\d ()-]{4,}", "", _printable(login).partition("@")[0]).strip()


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:200]
