from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model

from customers.models import AuditEvent, Customer, Token

Actor = AbstractBaseUser | AnonymousUser | Token | Customer | None


def record(
    action: str,
    *,
    actor: Actor = None,
    customer: Customer | int | None = None,
    target: Model | None = None,
    **details: Any,
) -> AuditEvent:
    """`details` are counts and codes: the log outlives an erasure, so nothing personal may go into it."""
    return AuditEvent.objects.create(
        action=action,
        actor=describe(actor),
        customer_number=customer.pk if isinstance(customer, Customer) else customer,
        target=f"{target._meta.label_lower}:{target.pk}" if target else "",
        details=details,
    )


def describe(actor: Actor) -> str:
    if actor is None:
        return "system"
    if isinstance(actor, Customer):
        return "customer"
    if isinstance(actor, AnonymousUser):
        return "visitor"
    return f"token:{actor.role}:{actor.pk}" if isinstance(actor, Token) else f"staff:{actor.get_username()}"
