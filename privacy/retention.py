"""Removing what has been kept for long enough. Nothing about a customer under a legal hold is touched."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import groupby

from django.db import transaction
from django.utils import timezone

from customers import audit, identity
from customers.holdings import Holding, Rows
from customers.models import AuditEvent, Customer
from customers.vault.models import VaultEntry
from privacy import erasure_steps, holds, inventory, process_caches
from privacy.export.collecting import rows_of
from privacy.models import Erasure, ExportLink, RetentionPeriod
from shop import identities

Kind = RetentionPeriod.Kind
USUAL_DAYS = {
    Kind.CONVERSATIONS: 730,
    Kind.TRACES: 30,
    Kind.MEMORIES: 730,
    Kind.TICKETS: 730,
    Kind.GUESTS: 30,
    Kind.REQUESTS: 1095,
    Kind.AUDIT: 1095,
}


def periods() -> list[RetentionPeriod]:
    if RetentionPeriod.objects.count() < len(USUAL_DAYS):
        usual = [RetentionPeriod(kind=kind, days=days) for kind, days in USUAL_DAYS.items()]
        RetentionPeriod.objects.bulk_create(usual, ignore_conflicts=True)
    return list(RetentionPeriod.objects.all())


def enforce() -> dict[str, int]:
    """Returns how many records of each kind were overdue."""
    now = timezone.now()
    ExportLink.objects.filter(expires_at__lt=now).delete()
    holds.drop_needless_copies()
    removed = {}
    # Chats last: a vault value goes with them only if no memory or ticket refers to it any more.
    for period in sorted(periods(), key=lambda period: period.kind == Kind.CONVERSATIONS):
        if period.days and (count := _expire(period.kind, now - timedelta(days=period.days))):
            removed[period.kind] = count
        RetentionPeriod.objects.filter(pk=period.pk).update(enforced_at=now)
    if removed:
        audit.record("retention.enforced", actor=None, customer=None, target=None, **removed)
        process_caches.empty_everywhere()
    return removed


def _expire(kind: str, before: datetime) -> int:
    count = sum(_expire_declared(holding, kind, before) for holding in inventory.holdings())
    return count + (_UNDECLARED[kind](before) if kind in _UNDECLARED else 0)


def _expire_declared(holding: Holding, kind: str, before: datetime) -> int:
    if holding.expires is None or holding.expires[0] != kind:
        return 0
    rows = holding.model._base_manager
    overdue = rows.filter(holding.expirable, **{f"{holding.expires[1]}__lt": before})
    if holding.anonymise and not holding.expire:
        overdue = overdue.filter(**{f"{holding.via}__isnull": False})

    def not_held() -> Rows:
        """Asked again for each batch, so that a hold placed meanwhile counts."""
        return overdue.exclude(**{f"{holding.via}__in": identities.held()})

    ids = list(not_held().values_list("pk", flat=True))
    erasure_steps.in_short_transactions(
        ids, lambda batch: (holding.expire or holding.remove)(not_held().filter(pk__in=batch))
    )
    return len(ids)


def _expire_vault(before: datetime) -> int:
    """A value goes once nothing that is still kept, such as a ticket or a memory, refers to it."""
    overdue = VaultEntry.objects.filter(last_used_at__lt=before).exclude(customer__in=identities.held())
    count = 0
    for customer_id, entries in groupby(overdue.defer("value").order_by("customer"), lambda entry: entry.customer_id):
        kept = json.dumps([rows_of(holding, customer_id) for holding in inventory.holdings()], default=str)
        count += overdue.filter(pk__in=[entry.pk for entry in entries if str(entry) not in kept]).delete()[0]
    return count


def _expire_guests(before: datetime) -> int:
    """Someone who chose a password is a guest only to the shop's back end, and expects to sign in again."""
    gone = Customer.objects.filter(is_guest=True, account=None, created_at__lt=before)
    gone = gone.exclude(sessions__last_active_at__gte=before).exclude(data_requests__outcome="open")
    gone = gone.exclude(tickets__status="open")
    count = 0
    for pk in list(gone.values_list("pk", flat=True)):
        with transaction.atomic():
            with suppress(identity.CustomerGone):  # an earlier run was cut short
                identity.lock(pk)
            if (guest := gone.filter(pk=pk).first()) is None or identities.is_held(pk):
                continue
            session_ids = erasure_steps.shut_out(guest)
        erasure_steps.remove_rows([pk], session_ids)
        count += 1
    return count


def _expire_audit(before: datetime) -> int:
    """The one place where the audit log loses rows: its ordinary manager refuses to."""
    events = AuditEvent._base_manager.filter(at__lt=before).exclude(customer_number__in=identities.held())
    return events.delete()[0] + Erasure.objects.filter(finished_at__lt=before).delete()[0]


_UNDECLARED: dict[str, Callable[[datetime], int]] = {
    Kind.CONVERSATIONS: _expire_vault,
    Kind.GUESTS: _expire_guests,
    Kind.AUDIT: _expire_audit,
}
