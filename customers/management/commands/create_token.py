from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from customers import api_tokens, audit
from customers.models import Role


class Command(BaseCommand):
    help = "Prints a new API token. Only its hash is kept, so it cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--role", required=True, choices=[role for role in Role.values if role != Role.CUSTOMER])
        parser.add_argument("--label", default="", help="what the token is for, as the admin will show it")

    def handle(self, *, role: str, label: str, **options: Any) -> None:
        secret = api_tokens.issue(role, label=label[:100])
        audit.record("token.created", target=api_tokens.find(secret), way="terminal")
        self.stdout.write(secret)
