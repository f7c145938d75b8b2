"""A customer's "forget that"."""

from django.db import transaction
from django.utils import timezone

from customers import audit, identity
from customers.models import Customer
from language import lexical
from memory import catalogue, editing, exclusions, grammar, questions, signals, store
from memory.extraction import clauses, extract
from memory.models import Evidence, MemoryCandidate, PastValue, UserMemory
from memory.questions import Row
from sessions_app import transitions
from sessions_app.models import Message

State = Evidence.State
EVERYTHING, LAST_SAID = "*", "-"  # stand where a key would, in the record of what a request removed
LOOK_BACK = 3
MOST_SEARCHED = 500


def target_of(folded: str) -> str:
    """The request without its verb."""
    verb = grammar.cue("forget").search(folded)
    if verb is None:
        return folded
    before, after = folded[: verb.start()], folded[verb.end() :].strip()
    if questions.read(before).attributes and not questions.read(after).attributes:
        return before
    return after if any(map(str.isalnum, grammar.cue("trailer").sub("", f" {after}"))) else before


def is_unmistakable(request: Message, target: str) -> bool:
    """Whether it can only be about memory. "Forget it" and "forget the refund" drop a task."""
    if grammar.has("dropping", target) or grammar.has("asks_shop", target):
        return False
    if grammar.has("forget_last", target):
        previous = questions.earlier(request)[:1]
        just_told = Evidence.objects.filter(message__in=list(previous), memory__inferred=False).exists()
        return just_told and not transitions.load(request.session).requests
    return (
        not grammar.has("forget_all", target) or grammar.has("about_memory", target) or bool(clauses.mentions(target))
    )


@transaction.atomic
def forget(customer: Customer, request: Message, target: str) -> list[str]:
    """The keys that went, without their topics. A turn that is run again gets the same answer."""
    identity.lock(customer.pk)
    if done := list(request.evidence.filter(state=State.WITHDRAWN).values_list("key", flat=True)):
        return list(dict.fromkeys(done))
    keys = list(dict.fromkeys(_remove(customer, request, target)))
    for key in keys:
        exclusions.mark(customer.pk, [request.pk], State.WITHDRAWN, key)
    if keys:
        audit.record("memory.forgotten", customer=customer, count=len(keys))
        signals.memory_withdrawn.send(UserMemory, customer=customer)
        editing.publish(customer.pk)
    return keys


def _remove(customer: Customer, request: Message, target: str) -> list[str]:
    memories = list(UserMemory.objects.of(customer).defer("vector"))
    if grammar.has("forget_last", target):
        return _remove_last(customer, request, memories)
    question = questions.read(target)
    only_past = {each.key: each for each in customer.past_values.exclude(key__in=[each.key for each in memories])}
    rows: list[UserMemory | PastValue] = [*memories, *only_past.values()]
    named = _named(question, target, rows)
    if grammar.has("forget_all", target) and question.subject == "self" and not question.attributes and not named:
        _purge(memories)
        editing.remove_everything(customer)
        return [EVERYTHING]
    waiting = MemoryCandidate.objects.filter(customer=customer, rejected=False)
    return (
        _purge(named)
        or _drop([each for each in waiting if each.key == question.key])
        or _remove_said(customer, request, question, memories)
    )


def _remove_said(
    customer: Customer, request: Message, question: questions.Question, memories: list[UserMemory]
) -> list[str]:
    """ "Forget what I said about my skin" names words of the message, which its memory may lack."""
    if not question.words or not grammar.has("asks_past", grammar.fold(request.text)):
        return []
    own = customer.messages.filter(role=Message.Role.CUSTOMER, pk__lt=request.pk).order_by("-pk")
    said = [each.pk for each in own[:MOST_SEARCHED] if question.words <= set(lexical.words(each.text))]
    removed = _purge([each for each in memories if each.source_message_id in said])
    exclusions.mark(customer.pk, said, State.WITHDRAWN)
    return removed or ([LAST_SAID] if said else [])


def _named(question: questions.Question, target: str, memories: list[Row]) -> list[Row]:
    """Stricter than answering: a near miss must not delete something else."""
    restated = {each.key for each in extract(target.removeprefix("that "), timezone.localtime())}
    if exact := [each for each in memories if each.key in restated]:
        return exact
    own = [each for each in memories if each.subject == question.subject]
    if question.subject != "self" and not question.attributes and not question.words:
        return own + [each for each in memories if each.key == f"self.family.{question.subject}"]
    of_attribute = [each for each in own if each.attribute.name in question.attributes]
    of_attribute += [
        each for each in own if each not in of_attribute and questions.is_taste_in(each, question.attributes)
    ]
    beyond_the_label = question.words - questions.label_words(question.attributes)
    names_a_value = any(catalogue.attribute(name).values.search(target) for name in question.attributes)
    whole = [
        each
        for each in of_attribute
        if not (
            each.attribute.many and (beyond_the_label if each.attribute.name in question.attributes else names_a_value)
        )
    ]
    return questions.by_words(question, of_attribute) or whole or questions.by_words(question, own)


def _remove_last(customer: Customer, request: Message, memories: list[UserMemory]) -> list[str]:
    """ "That" is what the latest exchange stated or repeated."""
    recent = list(questions.earlier(request)[:LOOK_BACK])
    for message in recent:
        keys = set(message.evidence.values_list("key", flat=True))
        told = [each for each in memories if each.key in keys and not each.inferred]
        waiting = list(MemoryCandidate.objects.filter(source_message=message, rejected=False))
        folded = grammar.fold(message.text)
        asked = grammar.has("asks", folded) and grammar.has("asks_self", folded) and questions.read(folded).attributes
        shown = questions.answers(questions.read(folded), memories) if asked else []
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
