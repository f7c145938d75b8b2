"""A customer's e-mail address: one that the shop gave, or one that they left here and confirmed."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from customers import identity, limits
from customers.models import Customer
from customers.vault import crypto
from sessions_app import mail, unread
from sessions_app.models import EmailAddress

CONFIRMATION_LASTS = timedelta(days=7)
CONFIRMATIONS_A_DAY = 5


class TooManyConfirmations(Exception):
    pass


def of(customer: Customer) -> EmailAddress:
    """Unsaved, if they have none."""
    return EmailAddress.objects.filter(customer=customer).first() or EmailAddress(customer=customer)


def for_sign_in(customer: Customer) -> str:
    """Where a link that sets a password may go. Whoever finds a chat left open must not be able to redirect it."""
    row = of(customer)
    return row.confirmed if customer.is_guest else row.from_shop


def keep_from_shop(addresses: Mapping[int, tuple[str, datetime]], *, from_orders: bool) -> None:
    """An address from a sign-in replaces any. One from an order replaces only that of an older order."""
    known = {row.customer_id: row for row in EmailAddress.objects.filter(customer__in=addresses)}
    changed = []
    for pk, (address, at) in addresses.items():
        row, ordered_at = known.get(pk), at if from_orders else None
        outranked = row and row.from_shop and from_orders and (row.ordered_at is None or row.ordered_at > at)
        if not outranked and not (row and (row.from_shop, row.ordered_at) == (address, ordered_at)):
            changed.append(EmailAddress(customer_id=pk, from_shop=address, ordered_at=ordered_at))
    EmailAddress.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["customer"], update_fields=["from_shop", "ordered_at"]
    )


@transaction.atomic
def leave(customer: Customer, address: str, portal_url: str) -> None:
    """Until its link has been followed, an address gets nothing but the request to confirm it."""
    row = of(identity.lock(customer.pk))
    if row.address and _digest(address) == _digest(row.address):
        row.unconfirmed, row.notify = "", True
        row.save()
        return
    keys = (f"confirm:{customer.pk}", f"confirm:{_digest(address)}")
    if not all(limits.allow(key, CONFIRMATIONS_A_DAY, 24 * 3600) for key in keys):
        raise TooManyConfirmations
    row.unconfirmed = address
    row.save()
    code = signing.dumps([row.pk, _digest(address)], salt="email.confirm")
    lines = [
        _("You asked us to tell you by e-mail when our team replies. Please confirm that this is your address:"),
        f"{portal_url}/email/confirm/{code}?lang={translation.get_language()}",
        "",
        _("If that was not you, ignore this e-mail and you will get no more."),
    ]
    subject = _("Confirm your address for %(shop)s") % {"shop": settings.SHOP_NAME}
    mail.send(customer, address, subject, "\n".join(lines))


@transaction.atomic
def confirm(code: str) -> bool:
    """Safe to repeat. False if the link is too old, or another address has been left since."""
    try:
        pk, digest = signing.loads(code, salt="email.confirm", max_age=CONFIRMATION_LASTS)
    except signing.BadSignature:
        return False
    if (row := _locked(pk)) is None:
        return False
    if row.unconfirmed and _digest(row.unconfirmed) == digest:
        row.confirmed, row.unconfirmed, row.notify = row.unconfirmed, "", True
        row.save()
        unread.mail_later(row.customer_id)  # staff may have answered in the meantime
    return _digest(row.confirmed) == digest


@transaction.atomic
def set_notify(customer: Customer, *, on: bool) -> None:
    EmailAddress.objects.update_or_create(customer=identity.lock(customer.pk), defaults={"notify": on})


@transaction.atomic
def remove(customer: Customer) -> None:
    """What the customer left. What the shop gave stays the shop's to change."""
    EmailAddress.objects.filter(customer=identity.lock(customer.pk)).update(confirmed="", unconfirmed="")


def turn_off_link(row: EmailAddress, portal_url: str) -> str:
    return f"{portal_url}/email/off/{signing.dumps(row.pk, salt='email.off')}?lang={translation.get_language()}"


@transaction.atomic
def turn_off(code: str) -> bool:
    try:
        row = _locked(signing.loads(code, salt="email.off"))
    except signing.BadSignature:
        return False
    if row:
        set_notify(row.customer, on=False)
    return row is not None


def carry_over(guest: Customer, customer: Customer) -> None:
    """A guest's address follows them to a customer who has none, unless it could then reset that one's password."""
    if not customer.is_guest and not of(customer).pk:
        EmailAddress.objects.filter(customer=guest).update(customer=customer)


def _locked(pk: int) -> EmailAddress | None:
    rows = EmailAddress.objects.filter(pk=pk, customer__erasing_since=None)
    if customer_id := rows.values_list("customer", flat=True).first():
        identity.lock(customer_id)
    return rows.first()


def _digest(address: str) -> str:
    return crypto.blind_index("EMAIL", address)[:20]
