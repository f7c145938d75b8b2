"""Language and writing style are learnt over several messages, never from one."""

from statistics import median

from django.db.models import QuerySet

from language import lexical
from memory import conflicts
from memory.extraction import Candidate
from memory.models import Evidence, UserMemory
from sessions_app.models import Message

MESSAGES_FOR_LANGUAGE = 4
MESSAGES_FOR_STYLE = 12
BRIEF_BYTES, DETAILED_BYTES = 20, 160  # in UTF-8 a Chinese character weighs about as much as it says


def notice(latest: Message) -> bool:
    """Whether the messages up to `latest` showed a habit that was not known."""
    texts = list(_texts(latest.customer_id, latest.pk))
    habits = {
        name: value for name, value in (("language", _language(texts)), ("writing_style", _style(texts))) if value
    }
    if not habits:
        return False
    keys = [f"self.{name}" for name in habits]
    # One that the customer stated, or had us forget, is not for us to guess at.
    settled = set(
        Evidence.objects.filter(customer=latest.customer_id, key__in=keys, state="withdrawn").values_list(
            "key", flat=True
        )
    )
    for memory in UserMemory.objects.of(latest.customer_id).filter(key__in=keys).defer("vector"):
        if not memory.inferred or memory.value == habits[memory.attribute.name]:
            settled.add(memory.key)
    new = [Candidate(attribute=name, value=value, confidence=0.6, inferred=True) for name, value in habits.items()]
    new = [candidate for candidate in new if candidate.key not in settled]
    for candidate in new:
        conflicts.consider(candidate, latest)
    return bool(new)


def _texts(customer_id: int, latest_id: int) -> QuerySet[Message, str]:
    said = Message.objects.filter(customer=customer_id, role=Message.Role.CUSTOMER, pk__lte=latest_id)
    usable = said.exclude(evidence__state__in=[Evidence.State.WITHDRAWN, Evidence.State.UNUSED])
    return usable.order_by("-pk").values_list("text", flat=True)[: MESSAGES_FOR_STYLE * 2]


def _language(texts: list[str]) -> str | None:
    languages = list(filter(None, map(lexical.language_of, texts)))[:MESSAGES_FOR_LANGUAGE]
    return languages[0] if len(languages) == MESSAGES_FOR_LANGUAGE and len(set(languages)) == 1 else None


def _style(texts: list[str]) -> str | None:
    if len(texts) < MESSAGES_FOR_STYLE:
        return None
    lengths = sorted(len(text.encode()) for text in texts)
    typical = median(lengths[len(lengths) // 2 :])  # the shorter half is "yes" and "thanks" for everybody
    return "brief" if typical <= BRIEF_BYTES else "detailed" if typical >= DETAILED_BYTES else None
