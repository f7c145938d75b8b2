"""A customer's "forget that"."""

from django.db import transaction

from customers import audit, identity
from customers.models import Customer
from language import lexical
from memory import answers, catalogue, editing, exclusions, extraction, learning, provenance, store
from memory.answers import Row
from memory.extraction import Question, Target
from memory.models import Evidence, MemoryCandidate, PastValue, UserMemory
from sessions_app.models import Message

State = Evidence.State
EVERYTHING, LAST_SAID = "*", "-"  # stand where a key would, in the record of what a request removed
LOOK_BACK = 3
MOST_SEARCHED = 500


def forget(customer: Customer, request: Message, target: Target) -> list[str]:
    """The keys that went, without their topics. A turn that is run again gets the same answer."""
    if not customer.memory_enabled:
        return []
    learning.catch_up(customer.pk)
    return _forget(customer, request, target)


@transaction.atomic
def _forget(customer: Customer, request: Message, target: Target) -> list[str]:
    identity.lock(customer.pk)
    if done := list(request.evidence.filter(state=State.WITHDRAWN).values_list("key", flat=True)):
        return list(dict.fromkeys(done))
    keys = list(dict.fromkeys(_remove(customer, request, target)))
    for key in keys:
        exclusions.mark(customer.pk, [request.pk], State.WITHDRAWN, key)
    if keys:
        audit.record("memory.forgotten", customer=customer, count=len(keys))
        provenance.announce_withdrawal(customer)
        editing.publish(customer.pk)
    return keys


def _remove(customer: Customer, request: Message, target: Target) -> list[str]:
    memories = list(UserMemory.objects.of(customer).defer("vector"))
    question = target.about
    if target.keys:
        return _purge([each for each in memories if each.key in target.keys])
    if target.scope == "last":
        return _remove_last(customer, request, question, memories)
    if target.scope == "everything":
        _purge(memories)
        editing.remove_everything(customer)
        return [EVERYTHING]
    only_past = {each.key: each for each in customer.past_values.exclude(key__in=[each.key for each in memories])}
    rows: list[UserMemory | PastValue] = [*memories, *only_past.values()]
    waiting = MemoryCandidate.objects.filter(customer=customer, rejected=False)
    return (
        _purge(_named(target, rows))
        or _drop([each for each in waiting if each.key == question.key])
        or _remove_said(customer, request, question, memories)
    )


def _remove_said(customer: Customer, request: Message, question: Question, memories: list[UserMemory]) -> list[str]:
    """ "Forget what I said about my skin" names words of the message, which its memory may lack."""
    if not question.words or question.wants != "said":
        return []
    own = customer.messages.filter(role=Message.Role.CUSTOMER, pk__lt=request.pk).order_by("-pk")
    said = [each.pk for each in own[:MOST_SEARCHED] if question.words <= set(lexical.words(each.text))]
    removed = _purge([each for each in memories if each.source_message_id in said])
    exclusions.mark(customer.pk, said, State.WITHDRAWN)
    return removed or ([LAST_SAID] if said else [])


def _named(target: Target, memories: list[Row]) -> list[Row]:
    """Stricter than answering: a near miss must not delete something else."""
    question = target.about
    own = [each for each in memories if each.subject == question.subject]
    if question.subject != "self" and not question.attributes and not question.words:
        return own + [each for each in memories if each.key == f"self.family.{question.subject}"]
    of_attribute = [each for each in own if each.attribute.name in question.attributes]
    of_attribute += [
        each for each in own if each not in of_attribute and answers.is_taste_in(each, question.attributes)
    ]
    names_a_value = bool(extraction.kinds(question.text) & set(question.attributes))
    whole = [
        each
        for each in of_attribute
        if not (
            each.attribute.many and (question.words if each.attribute.name in question.attributes else names_a_value)
        )
    ]
    return answers.by_words(question, of_attribute) or whole or answers.by_words(question, own)


def _remove_last(customer: Customer, request: Message, asked: Question, memories: list[UserMemory]) -> list[str]:
    """ "That" is what the latest exchange stated or repeated."""
    said = Message.objects.filter(session=request.session_id, role=Message.Role.CUSTOMER, pk__lt=request.pk)
    recent = list(said.order_by("-pk")[:LOOK_BACK])
    for message in recent:
        keys = set(message.evidence.values_list("key", flat=True))
        told = [each for each in memories if each.key in keys and not each.inferred]
        waiting = list(MemoryCandidate.objects.filter(source_message=message, rejected=False))
        shown = answers.to(asked, memories) if asked.attributes else []
        if removed := _drop(waiting) or _purge(told or shown):
            return removed
        if not {"smalltalk", "answer"}.issuperset(message.understood or ["other"]):
            break
    exclusions.mark(customer.pk, [message.pk for message in recent[:1]], State.WITHDRAWN)
    return [LAST_SAID] if recent else []


def _purge(memories: list[Row]) -> list[str]:
    for memory in memories:
        store.purge(memory)
    return [catalogue.without_topic(memory.key) for memory in memories]


def _drop(waiting: list[MemoryCandidate]) -> list[str]:
    for candidate in waiting:
        Evidence.objects.filter(message=candidate.source_message_id, key=candidate.key).update(
            state=State.WITHDRAWN, key=""
        )
        candidate.delete()
    return [catalogue.without_topic(candidate.key) for candidate in waiting]
