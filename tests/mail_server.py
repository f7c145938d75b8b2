"""A real SMTP server on loopback."""

import re
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from config.services import free_port


class Mailbox:
    def __init__(self):
        self.port, self.received, self.refusal = free_port(), [], None
        self.url = f"smtp://127.0.0.1:{self.port}"

    def to(self, address):
        return [email for email in self.received if email["To"] == address]

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos += [] if self.refusal else [address]
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@contextmanager
def serving(**options):
    mailbox = Mailbox()
    controller = Controller(mailbox, hostname="127.0.0.1", port=mailbox.port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


def use(settings, mailbox):
    """Points this process at it. Django's test runner had swapped the back end for one in memory."""
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_URL, settings.EMAIL_HOST, settings.EMAIL_PORT = mailbox.url, "127.0.0.1", mailbox.port


def links(email):
    return re.findall(r"https?://\S+", email.get_content())
