"""The demo shop, and its staff accounts."""

import secrets

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, User
from django.core.management.base import CommandError

from chat.console import demo as console
from customers.models import Customer
from customers.staff import ROLES
from shop import demo as orders
from shop.articles import demo as articles
from shop.models import Order

STAFF = {f"demo-{role}": role for role in ROLES}
FIRST_NAMES = dict(zip(ROLES, ["Mia", "Wen", "Kai", "Ada"], strict=True))  # customers see them


def load() -> str:
    """Returns the staff password, which is new at each start."""
    is_demo = User.objects.filter(username__in=STAFF).exists()
    if not is_demo and (Order.objects.exists() or Customer.objects.exists()):
        raise CommandError("This database holds a real shop. Give the demo another DATA_DIR or DATABASE_URL.")
    password = secrets.token_urlsafe(9)
    account = {"password": make_password(password), "is_staff": True, "is_active": True}
    for username, role in STAFF.items():
        user, _ = User.objects.update_or_create(username=username, defaults=account | {"first_name": FIRST_NAMES[role]})
        user.groups.set([Group.objects.get(name=role)])
    orders.load()
    articles.load()
    console.load()
    return password


def lock_staff_out() -> bool:
    """Says whether this database has been a demo."""
    return bool(User.objects.filter(username__in=STAFF).update(is_active=False))
