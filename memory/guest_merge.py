"""What happens to a guest's memories when they sign in."""

from customers.models import Customer
from memory import editing, learning, store
from memory.models import Evidence, MemoryCandidate, MemoryProgress, MemorySummary, PastValue, UserMemory

State = Evidence.State


def carry_over(guest: Customer, customer: Customer) -> None:
    """The guest's messages are read again as the customer's, so that they meet the usual conflict checks."""
    if not customer.memory_enabled:
        editing.remove_everything(customer)
        return
    evidence = Evidence.objects.filter(customer=guest)
    evidence.filter(memory__status=UserMemory.Status.MASKED).update(state=State.WITHDRAWN, key="")
    hidden = evidence.filter(state__in=[State.WITHDRAWN, State.UNUSED])
    not_read_again = {None, *hidden.values_list("message", flat=True)}
    hidden.update(customer=customer, memory=None)
    evidence.delete()
    MemorySummary.objects.of(guest).update(customer=customer)
    if first := customer.messages.filter(created_at__gte=guest.created_at).order_by("pk").first():
        MemoryProgress.objects.filter(pk=customer.pk, learnt_up_to__gte=first.pk).update(learnt_up_to=first.pk - 1)
    learning.catch_up(customer.pk)
    for past in guest.past_values.filter(reason=PastValue.Reason.CORRECTED):
        for wrong in customer.memories.filter(key=past.key, stated_at=past.stated_at):
            store.retire(wrong, past.reason, past.replaced_at)
    for memory in UserMemory.objects.usable(guest).filter(inferred=False):
        if memory.source_message_id in not_read_again or memory.attribute.name == "note":
            _copy(memory, customer)
    editing.publish(customer.pk)


def _copy(memory: UserMemory, customer: Customer) -> None:
    """For a value that no message will bring back, such as one corrected on the memory page."""
    own = customer.memories.filter(key=memory.key).first()
    if own is None or not (own.verified or own.hard or own.masked or own.confirmed_at > memory.confirmed_at):
        store.write(MemoryCandidate(customer=customer, **store.fields_of(memory)), verified=memory.verified)
