"""A guest has signed in: what they said becomes the customer's, and the guest is deleted."""

from django.db import transaction

from customers import audit, identity
from customers.models import Customer
from customers.vault import references
from memory import guest_merge as memories
from sessions_app import guest_merge as chats
from shop import guest_orders


@transaction.atomic
def merge_guest(guest: Customer, customer: Customer) -> None:
    locked = {pk: identity.lock(pk) for pk in sorted([guest.pk, customer.pk])}
    guest, owner = locked[guest.pk], locked[customer.pk]
    references.carry_over(guest, owner)
    guest_orders.carry_over(guest, owner)
    chats.carry_over(guest, owner)
    memories.carry_over(guest, owner)  # after the chats, on which it builds
    guest.data_requests.update(customer=owner)
    if guest.legal_hold and not owner.legal_hold:
        Customer.objects.filter(pk=owner.pk).update(legal_hold=guest.legal_hold)
    if guest.notice_seen_at:
        identity.acknowledge_notice(customer)
    audit.record("guest.merged", actor=owner, customer=owner, guest_number=guest.pk)
    Customer.objects.filter(pk=guest.pk).delete()
    guest.held_records.update(customer=owner)  # last, because under a hold deleting the guest adds to them
