"""What a person may see of a memory. A masked one shows neither its value nor the message that says it."""

from typing import Any, TypeVar

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, TextField, Value, When
from django.utils import translation
from django.utils.translation import gettext as _

from memory import catalogue
from memory.models import Evidence, MemoryCandidate, Statement, UserMemory

LANGUAGE_NAMES = {"en": "English", "zh": "中文"}
Rows = TypeVar("Rows", bound=QuerySet[Any])


def with_quotes(statements: Rows) -> Rows:
    """Adds `quote`: the source message, or None if that is gone or also says something masked or forgotten."""
    withdrawn = Evidence.objects.filter(
        Q(state=Evidence.State.WITHDRAWN) | Q(memory__status=UserMemory.Status.MASKED),
        message=OuterRef("source_message"),
    )
    quote = Case(When(Exists(withdrawn), then=Value(None)), default=F("source_message__text"), output_field=TextField())
    return statements.annotate(quote=quote)


def unmasked(statements: Rows) -> Rows:
    """Without the earlier or waiting values of a key that is masked. A new value that would replace it is shown."""
    masked = UserMemory.objects.filter(
        customer=OuterRef("customer"), key=OuterRef("key"), status=UserMemory.Status.MASKED
    )
    replaces_it = Q(reason=MemoryCandidate.Reason.MASKED)
    return statements.filter(~Exists(masked) | replaces_it)


def value(statement: Statement) -> str:
    """Habits are stored as codes."""
    words = {"language": LANGUAGE_NAMES, "writing_style": {"brief": _("brief"), "detailed": _("detailed")}}
    return words.get(statement.attribute.name, {}).get(statement.value, statement.value_today)


def source(statement: Statement) -> str | None:
    """For a row from `with_quotes`."""
    return (
        _("Learnt over several messages")
        if getattr(statement, "inferred", False)
        else getattr(statement, "quote", None)
    )


def label(statement: Statement) -> str:
    return catalogue.label(statement.key, translation.get_language() or "en")
