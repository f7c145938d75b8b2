import secrets
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from customers import audit
from customers.staff import ROLES


class Command(BaseCommand):
    help = "Creates a staff account with a role, and prints its first password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--role", required=True, choices=ROLES)

    def handle(self, *, username: str, role: str, **options: Any) -> None:
        user, password = User(username=username, is_staff=True), secrets.token_urlsafe(12)
        user.set_password(password)
        try:
            user.full_clean()
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        user.save()
        user.groups.add(Group.objects.get(name=role))
        audit.record("staff.created", target=user, roles=[role], way="terminal")
        self.stdout.write(password)
