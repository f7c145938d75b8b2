"""What happens to a guest's memories when they sign in."""

from django.db.models.functions import Least

from customers.models import Customer
from memory import catalogue, editing, store, tasks
from memory.conflicts import comparison, resolution
from memory.extraction import Candidate
from memory.gate import Rule
from memory.models import Evidence, Finding, MemoryCandidate, MemoryProgress, MemorySummary, StaffReply, UserMemory
from memory.recall.models import MessageVector

State = Evidence.State


def carry_over(guest: Customer, customer: Customer) -> None:
    """All that memory holds of the guest. The caller has locked both, and has already moved the chats."""
    StaffReply.objects.filter(customer=guest).update(customer=customer)
    if not customer.memory_enabled:
        editing.remove_everything(customer)
        return
    for masked in guest.memories.filter(status=UserMemory.Status.MASKED):
        store.purge(masked)
    memories = list(guest.memories.filter(inferred=False).order_by("confirmed_at", "pk"))
    Evidence.objects.filter(customer=guest, memory__inferred=True).delete()
    waiting = list(guest.candidates.select_related("memory"))
    for rows in (Evidence.objects, Finding.objects, MemorySummary.objects, MessageVector.objects):
        rows.filter(customer=guest).update(customer=customer)
    guest.past_values.update(customer=customer)
    for memory in memories:
        _adopt(memory, customer)
    for card in waiting:
        held = customer.memories.filter(key=card.memory.key if card.memory else card.key).first()
        if not (held and (held.masked or held.verified or held.confirmed_at > card.stated_at)):
            MemoryCandidate.objects.filter(pk=card.pk).update(customer=customer, memory=held)
    _read_again(guest, customer)
    editing.publish(customer.pk)


def _adopt(memory: UserMemory, customer: Customer) -> None:
    """It has passed the gate, and now meets the customer's own memories under the usual conflict rules."""
    subject, attribute, _ = catalogue.split(memory.key)
    candidate = Candidate(subject=subject, attribute=attribute, topic=memory.topic, value=memory.value)
    said = MemoryCandidate(customer=customer, **store.fields_of(memory) | {"stated_at": memory.confirmed_at})
    resolution.resolve(candidate, said, Rule.KEEP)
    own = customer.memories.filter(key=memory.key).first()
    links = Evidence.objects.filter(memory=memory)
    if own and comparison.repeats(candidate, own):
        kept = {"verified": own.verified or memory.verified, "pinned": own.pinned or memory.pinned}
        customer.memories.filter(pk=own.pk).update(**kept)
        links.update(memory=own)
    else:
        links.update(memory=own, state=State.OUTDATED if own else State.HELD)


def _read_again(guest: Customer, customer: Customer) -> None:
    """A message that left no trace with the guest, such as "I no longer live there", may matter to the customer."""
    if first := customer.messages.filter(created_at__gte=guest.created_at).order_by("pk").first():
        MemoryProgress.objects.filter(pk=customer.pk).update(
            read_up_to=Least("read_up_to", first.pk - 1), learnt_up_to=Least("learnt_up_to", first.pk - 1)
        )
    tasks.extract_memories.enqueue(customer.pk, customer_id=customer.pk)
