import uuid
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from chat.conversation import converse
from chat.turn import greet
from config import startup
from customers import audit, identity
from customers.models import Customer
from customers.vault.references import restore
from sessions_app import lifecycle
from sessions_app.messages import SessionEnded
from sessions_app.models import Session


class Command(BaseCommand):
    help = "Chats in the terminal, as a customer or a guest. Ctrl-D ends the session."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--customer", help="the shop's id for the customer, such as demo-emma or demo-lin")

    def handle(self, **options: Any) -> None:
        startup.reach_database()
        startup.open_database()
        startup.load_models()
        startup.rehearse()
        if not settings.REDIS_URL:
            startup.start_worker_thread()
        customer = _customer(options["customer"])
        session = lifecycle.open_session(customer)
        self.stdout.write(restore(customer, greet(session).text))
        with suppress(EOFError, KeyboardInterrupt, SessionEnded):
            while True:
                if text := input("> ").encode(errors="replace").decode().replace("\0", "").strip():
                    self.stdout.write(_answer(session, text))
        lifecycle.close_session(session)
        self.stdout.write("\nThe session has ended.")


def _customer(external_id: str | None) -> Customer:
    if external_id is None:
        return identity.new_guest()
    customer = Customer.objects.filter(external_id=external_id, erasing_since=None).first()
    if customer is None:
        raise CommandError(f"No customer has the id {external_id!r}. Leave --customer out to chat as a guest.")
    audit.record("customer.signed_in", customer=customer, way="terminal")
    return customer


def _answer(session: Session, text: str) -> str:
    if len(text) > settings.MESSAGE_CHARACTERS:
        return f"(Not sent: the limit is {settings.MESSAGE_CHARACTERS} characters.)"
    _, reply = converse(session, text, client_id=uuid.uuid4().hex)
    if reply is None:
        return "(The chat is with staff, who answer in the portal.)"
    return restore(session.customer, reply.text)
