"""A bare value, such as "sorry, I meant 43", which takes its topic from the message before it."""

import re
from datetime import datetime

from django.utils import timezone

from memory import catalogue, grammar, questions
from memory.extraction import Candidate, extract
from memory.models import UserMemory
from sessions_app.models import Message


def of(message: Message) -> list[Candidate]:
    folded = grammar.fold(message.text)
    if not (lead := grammar.cue("correction").match(folded)):
        return []
    value = re.match(r"[\w. ]{1,30}?(?=[码号]?[了吧]?(?:\W*$|,| not | now\b))", folded[lead.end() :])
    if not value or (previous := questions.earlier(message).first()) is None:
        return []
    words = message.text[lead.end() : lead.end() + value.end()]
    at = timezone.localtime(message.sent_at)
    corrected = _restated(previous, words, at)
    if not corrected and (words[0].isdigit() or words[0].isupper() or lead[0].endswith("是")):
        corrected = _answered(previous, words, at)
    return corrected if len(corrected) == 1 else []


def _restated(previous: Message, words: str, at: datetime) -> list[Candidate]:
    """The previous statement with another value."""
    keys = set(UserMemory.objects.filter(evidence__message=previous).values_list("key", flat=True))
    return [
        new
        for old in extract(previous.text, at)
        if old.key in keys and not catalogue.attribute(old.attribute).many and _shape(old.value) == _shape(words)
        for new in extract(previous.text.replace(old.value, words), at)
        if new.key == old.key
    ]


def _answered(previous: Message, words: str, at: datetime) -> list[Candidate]:
    """The customer's own answer to "what's my size?", after ours was wrong or missing."""
    asked = grammar.fold(previous.text)
    if not questions.is_about_memory(asked):
        return []
    question = questions.read(asked)
    found = {
        each.attribute: each.model_copy(update={"subject": question.subject})
        for name in question.attributes
        for language in grammar.LANGUAGES
        for each in extract(f"{catalogue.attribute(name).label(language)}:{words}", at)
        if each.attribute == name
    }
    held = set(UserMemory.objects.of(previous.customer_id).values_list("key", flat=True))
    return [each for each in found.values() if each.key in held] or list(found.values())


def _shape(value: str) -> tuple[bool, bool, int]:
    return value[0].isdigit(), value[0].isupper(), len(value.split())
