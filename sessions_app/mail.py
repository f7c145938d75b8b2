"""E-mail to a customer. It waits in the database, encrypted, until the mail server has taken it."""

import logging
import smtplib
from email.utils import formataddr, parseaddr
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db import transaction

from customers import identity
from customers.models import Customer
from jobs import connections, queue
from sessions_app.models import OutgoingEmail

logger = logging.getLogger(__name__)


class Unreachable(Exception):
    """Its message names the cause."""


def configured() -> bool:
    return bool(settings.EMAIL_URL)


def send(customer: Customer, to: str, subject: str, body: str, *, unsubscribe_url: str = "") -> None:
    """Queues a plain-text e-mail, signed with the shop's name. With no mail server it does nothing."""
    if not configured():
        return
    with transaction.atomic():
        email = OutgoingEmail.objects.create(
            customer=identity.lock(customer.pk),
            to=to,
            subject=" ".join(subject.split())[:300],
            body=f"{body}\n\n{settings.SHOP_NAME}\n",
            unsubscribe_url=unsubscribe_url,
        )
        # Not tied to the customer: the job must outlive a guest who signs in. Erasure removes the row.
        queue.enqueue("sessions_app.tasks.send_email", email.pk)


def deliver(email_id: str) -> None:
    email = OutgoingEmail.objects.filter(pk=email_id, customer__erasing_since=None).first()
    if email is None:
        return
    connections.release()
    try:
        if configured():
            _compose(email).send()
    except smtplib.SMTPRecipientsRefused as refusal:
        if any(code < 500 for code, _ in refusal.recipients.values()):
            raise
        logger.warning("The mail server refused a recipient for good, so that e-mail is dropped")
    email.delete()


def check() -> str:
    """Connects and signs in, sends nothing, and says where mail goes."""
    server = ":".join(str(part) for part in (settings.EMAIL_HOST, settings.EMAIL_PORT) if part)
    try:
        with get_connection():
            return f"{server}, from {_sender()}"
    except smtplib.SMTPAuthenticationError:
        raise Unreachable(f"{server} refused the user or the password in EMAIL_URL.") from None
    except OSError as error:
        raise Unreachable(f"Cannot send through {server}: {error}. Check EMAIL_URL.") from None


def _compose(email: OutgoingEmail) -> EmailMessage:
    # If a crash makes it go twice, the fixed id lets a mailbox show it once.
    headers = {"Message-ID": f"<{email.pk}@{_sender().rpartition('@')[2]}>", "Auto-Submitted": "auto-generated"}
    if email.unsubscribe_url:
        headers["List-Unsubscribe"] = f"<{email.unsubscribe_url}>"
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    sender = formataddr((parseaddr(settings.EMAIL_FROM)[0] or settings.SHOP_NAME, _sender()))
    return EmailMessage(email.subject, email.body, sender, [email.to], headers=headers)


def _sender() -> str:
    given = parseaddr(settings.EMAIL_FROM or settings.EMAIL_HOST_USER)[1]
    return given if "@" in given else f"no-reply@{urlsplit(settings.PUBLIC_URL).hostname or 'localhost'}"
