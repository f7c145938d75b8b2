"""Links at which a customer sets a password: an invitation from the shop, or a reset that they asked for.

A link is signed together with the present password and the number of accounts deleted. Using one changes the first,
and deleting the account changes the second, so no link works twice.
"""

from datetime import timedelta
from typing import Literal

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core import signing
from django.http import HttpRequest
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from chat.portal.models import Account
from customers import audit, emails, identity, limits
from customers.models import Customer
from customers.vault import crypto
from sessions_app import email_addresses, mail

Purpose = Literal["invitation", "reset"]
LASTS = {"invitation": timedelta(days=7), "reset": timedelta(hours=1)}
RESETS_AN_HOUR = 3


def invite(request: HttpRequest, customer: Customer, actor: audit.Actor, *, send: bool = True) -> tuple[str, bool]:
    """The link, and whether it was also mailed, as it is when the customer's address is known."""
    link = _link(request, customer, "invitation")
    address = email_addresses.for_sign_in(customer) if send and mail.configured() else ""
    if address:
        with translation.override({"zh": "zh-hans", "en": "en"}.get(customer.language, translation.get_language())):
            lines = [
                _("Choose a password to chat with us about your orders. The link works once, for seven days:"),
                link,
            ]
            subject = _("Your account at %(shop)s") % {"shop": settings.SHOP_NAME}
            mail.send(customer, address, subject, "\n".join(lines))
    audit.record("customer.invited", actor=actor, customer=customer, mailed=bool(address))
    return link, bool(address)


def request_reset(request: HttpRequest, login: str) -> None:
    """Says nothing either way, so that it does not tell who has an account."""
    digest = Account.digest_of(login)
    account = Account.objects.filter(login_digest=digest, customer__erasing_since=None).first()
    if not (account and mail.configured() and limits.allow(f"reset:{digest}", RESETS_AN_HOUR, 3600)):
        return
    # Never the address as it was typed: another mailbox may be spelled so that it has the same digest.
    spelled = crypto.canonical("EMAIL", login)
    address = spelled if emails.is_usable(spelled) else email_addresses.for_sign_in(account.customer)
    if address:
        lines = [
            _("Choose a new password here. The link works once, for an hour:"),
            _link(request, account.customer, "reset"),
            "",
            _("If you did not ask for this, ignore this e-mail. Your password stays as it is."),
        ]
        subject = _("Reset your password at %(shop)s") % {"shop": settings.SHOP_NAME}
        mail.send(account.customer, address, subject, "\n".join(lines))
    audit.record("account.reset_requested", actor=AnonymousUser(), customer=account.customer, mailed=bool(address))


def owner(code: str, purpose: Purpose) -> Customer | None:
    """Call it in the transaction that sets the password: it locks the customer, so that two uses cannot both pass."""
    try:
        pk, mark = signing.loads(code, salt=purpose, max_age=LASTS[purpose])
        customer = identity.lock(pk)
    except (signing.BadSignature, identity.CustomerGone):
        return None
    return customer if mark == _mark(customer) else None


def _link(request: HttpRequest, customer: Customer, purpose: Purpose) -> str:
    site = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    return f"{site}/#{purpose}={signing.dumps([customer.pk, _mark(customer)], salt=purpose)}"


def _mark(customer: Customer) -> str:
    password = Account.objects.filter(customer=customer).values_list("password", flat=True).first()
    state = f"{customer.created_at.isoformat()}{password}{customer.accounts_deleted or ''}"
    return salted_hmac("invitation", state, algorithm="sha256").hexdigest()[:20]
