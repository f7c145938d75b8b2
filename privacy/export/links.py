"""Links that staff can send to the person who asked. Only a hash is stored, so a link is shown once."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from customers import audit, identity
from customers.models import Customer
from privacy.models import ExportLink


@transaction.atomic
def issue(customer: Customer, *, actor: audit.Actor) -> tuple[str, datetime]:
    """The path of a new link and its expiry. Earlier links stop working, which is how to recall a misdirected one."""
    identity.lock(customer.pk)
    ExportLink.objects.filter(customer=customer).delete()
    secret = secrets.token_urlsafe(32)
    expires_at = timezone.now() + timedelta(hours=settings.EXPORT_LINK_HOURS)
    link = ExportLink.objects.create(customer=customer, digest=_digest(secret), expires_at=expires_at)
    audit.record("export.link_issued", actor=actor, customer=customer, target=link)
    return reverse("privacy-export", args=[secret]), expires_at


def owner(secret: str) -> Customer | None:
    usable = ExportLink.objects.filter(expires_at__gt=timezone.now(), customer__erasing_since=None)
    link = usable.filter(digest=_digest(secret)).select_related("customer").first()
    return link.customer if link else None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
