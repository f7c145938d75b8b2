"""Links that staff can send to the person who asked. Only a hash is stored, so a link is shown once."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from customers import audit, identity
from customers.models import Customer
from privacy.models import ExportLink


@transaction.atomic
def issue(customer: Customer, guests: Collection[Customer] = (), *, actor: audit.Actor) -> str:
    """The path of a new link. Earlier links stop working, which is how to recall a misdirected one."""
    identity.lock(customer.pk)
    ExportLink.objects.filter(customer=customer).delete()
    secret = secrets.token_urlsafe(32)
    expires_at = timezone.now() + timedelta(hours=settings.EXPORT_LINK_HOURS)
    link = ExportLink.objects.create(
        customer=customer, digest=_digest(secret), expires_at=expires_at, guest_numbers=[guest.pk for guest in guests]
    )
    audit.record("export.link_issued", actor=actor, customer=customer, target=link, guests=len(guests))
    return reverse("privacy-export", args=[secret])


def people(secret: str) -> list[Customer]:
    """The customer, then the guests who were included and are still there. Nobody, if the link is dead."""
    usable = ExportLink.objects.filter(expires_at__gt=timezone.now(), customer__erasing_since=None)
    link = usable.filter(digest=_digest(secret)).select_related("customer").first()
    return [link.customer, *Customer.objects.filter(pk__in=link.guest_numbers, erasing_since=None)] if link else []


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
