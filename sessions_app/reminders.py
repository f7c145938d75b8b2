"""The e-mail that tells a customer who has left that something waits for them. It holds nothing of the chat."""

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from customers import identity
from customers.models import Customer
from jobs.errors import Permanent
from sessions_app import email_addresses, handoff, mail, unread
from sessions_app.models import EmailAddress, Message

OPENS_THE_CHAT = "#support-chat"  # in the portal and in the widget


@transaction.atomic
def remind(customer_id: int) -> None:
    """One e-mail for all that is unread and has had none."""
    customer = identity.lock(customer_id)
    row = EmailAddress.objects.filter(customer=customer, notify=True).first()
    waiting = list(unread.messages().filter(customer=customer, mailed=False).select_related("session").order_by("pk"))
    if not (row and row.address and waiting):
        return
    session = waiting[-1].session
    if not (portal := settings.PUBLIC_URL or session.portal_url):
        raise Permanent("Set PUBLIC_URL, so that an e-mail can link back to the chat.")
    Message.objects.filter(pk__in=[message.pk for message in waiting]).update(mailed=True)
    with handoff.in_language_of(session):
        turn_off = email_addresses.turn_off_link(row, portal)
        subject, news = _wording({message.role == Message.Role.STAFF for message in waiting})
        lines = [news, _("Read it here:"), _way_back(customer, session.site or portal), ""]
        if customer.is_guest and not hasattr(customer, "account"):
            lines += [_("Open the link in the browser in which you chatted with us."), ""]
        lines += [_("Please answer in the chat, not by e-mail. To stop these e-mails:"), turn_off]
        mail.send(customer, row.address, subject, "\n".join(lines), unsubscribe_url=turn_off)


def _wording(from_staff: set[bool]) -> tuple[str, str]:
    shop = {"shop": settings.SHOP_NAME}
    if from_staff == {False}:
        return _("%(shop)s has news of your request") % shop, _("Our team has decided on your request.")
    both = _("Our team has replied to you, and has decided on your request.")
    return _("%(shop)s has replied to you") % shop, both if False in from_staff else _("Our team has replied to you.")


def _way_back(customer: Customer, site: str) -> str:
    page = settings.SHOP_CHAT_URL if settings.SHOP_CHAT_URL and not customer.is_guest else f"{site}/"
    return page if "#" in page else page + OPENS_THE_CHAT
