"""The one gate to memory. Facts, notes, summary lines, cases, confirmed requests and a model's findings all pass it.

It applies the shop's policy and the customer's "don't save that", and lets no health condition or belief through.
"""

import re
from dataclasses import dataclass, replace

from language.data import fold
from language.pii import REFERENCE, Kind
from memory import catalogue, extraction
from memory.exclusions import Exclusions
from memory.extraction import Candidate
from memory.models import Category, CategoryPolicy
from sessions_app.state import Case

Rule = CategoryPolicy.Rule
CONTACTS = {Kind.PHONE, Kind.EMAIL, Kind.ADDRESS}
COULD_BE_A_SIZE = re.compile(r"(?<![a-z0-9'])(?:\d{1,3}|x{0,3}[sl]|m|\dxl)(?:s|cm|kg)?(?![a-z0-9])|size|码|号")
FREE_TEXT = {"note", "delivery_note", "favourite", "away"}  # besides those whose value is a whole clause


def screened(candidate: Candidate) -> Candidate | None:
    """What is left of it without any health condition or belief. Call it before a transaction: it may run a model."""
    attribute = catalogue.attribute(candidate.attribute)
    if candidate.withdraws:
        return candidate
    if not (attribute.statement or attribute.name in FREE_TEXT):  # A condition may be mistaken for what it rules out.
        return None if candidate.sensitive and extraction.is_sensitive(candidate.value, noun=True) else candidate
    if attribute.kind != "constraint" or not candidate.topic:
        return None if extraction.is_sensitive(candidate.value) else candidate
    if not extraction.is_sensitive(candidate.value):
        return candidate
    if attribute.name == "never":
        return candidate.model_copy(update={"attribute": "avoids", "value": candidate.topic, "sensitive": True})
    around = fold(candidate.value).replace(fold(candidate.topic), " ")
    return None if extraction.is_sensitive(around) else candidate.model_copy(update={"sensitive": True})


@dataclass(frozen=True)
class Gate:
    rules: dict[str, str]  # of the categories that are not simply kept

    @classmethod
    def load(cls) -> "Gate":
        return cls(dict(CategoryPolicy.objects.exclude(rule=Rule.KEEP).values_list("category", "rule")))

    def rule_for(self, candidate: Candidate, said: str) -> str:
        """The strictest rule among the categories that it falls in. `said` is the message that it came from."""
        if extraction.is_private(said):
            return Rule.NEVER
        names: list[str] = [catalogue.attribute(candidate.attribute).category]
        names += [Category.SENSITIVE] * candidate.sensitive
        names += [Category.HOUSEHOLD] * (candidate.subject not in ("self", "order"))
        names += [Category.CONTACT] * _has_contact(candidate.value)
        rules = {self.rules.get(name) for name in names}
        return next((rule for rule in (Rule.NEVER, Rule.ASK) if rule in rules), Rule.KEEP)

    def allows_words(self, text: str) -> bool:
        """For words that were picked for a purpose: a fault, or what staff undertook. It may run a model."""
        restricted = (Category.CONTACT in self.rules and _has_contact(text)) or (
            Category.SIZES in self.rules and COULD_BE_A_SIZE.search(fold(text))
        )
        return not (restricted or extraction.is_private(text) or extraction.is_sensitive(text))

    def allows_quotation(self, text: str) -> bool:
        """A free quotation can hold anything, so there is none while a category that it could hide is restricted."""
        return self.rules.keys() <= {Category.CONTACT, Category.SENSITIVE} and self.allows_words(text)

    def case(self, case: Case, excluded: Exclusions) -> Case | None:
        """What may be remembered of it. A fault whose words may not be kept still counts, by `fault_message`."""
        if not case.message or case.message in excluded.entirely:
            return None
        source = case.fault_message or case.message
        if source in excluded.entirely:
            return replace(case, fault="", fault_message=None, teaches={})
        quotable = case.fault and source not in excluded.hidden and self.allows_words(case.fault)
        return replace(
            case,
            fault=case.fault if quotable else "",
            fault_message=source if case.fault else case.fault_message,
            teaches={},
        )


def _has_contact(text: str) -> bool:
    return any(reference["kind"] in CONTACTS for reference in REFERENCE.finditer(text))
