"""A model's reply may state an order number, an amount or a completed action only if a tool result shows it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from chat.context.material import ToolUse
from chat.context.structure import identifiers, sentences
from language import data, lexical, pii

NUMBER = r"(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d+)?)"
CLAUSE_END = re.compile(r",(?!\d)|[;—]| - | (?:but|and|so) (?=i\b|we\b|it\b|your |the )|但是?")


@dataclass(frozen=True)
class Wording:
    amount: re.Pattern[str]
    order: re.Pattern[str]
    unreal: re.Pattern[str]
    owed: re.Pattern[str]
    actions: list[tuple[re.Pattern[str], set[str]]]


@dataclass
class Evidence:
    """What this turn's tools have shown. Earlier turns do not count: an order may have moved on since."""

    numbers: set[str] = field(default_factory=set)
    amounts: set[Decimal] = field(default_factory=set)
    statuses: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by order, parcel or ticket
    told: str = ""  # the customer's own words, which may be repeated but prove nothing

    @classmethod
    def of(cls, uses: Iterable[ToolUse], told: Iterable[str] = ()) -> "Evidence":
        evidence = cls(told=_plain("\n".join(told)))
        for use in uses:
            # A call that found nothing shows nothing, and memory is no authority on an order.
            if use.result["status"] == "ok" and use.name != "search_memory":
                evidence._read(use.result["data"])
        return evidence

    def unsupported(self, reply: str) -> str | None:
        """The first kind of claim that nothing supports: "number", "amount" or "action"."""
        about: set[str] = set()
        for sentence in sentences(_plain(reply)):
            denied = _wording().unreal.search(sentence)  # "I can't find order 123"
            if not _numbers(sentence) <= self.numbers | (_numbers(self.told) if denied else set()):
                return "number"
            theirs = set() if _wording().owed.search(sentence) else _figures(self.told)  # "within your $50"
            if not _amounts(sentence) <= self.amounts | theirs:
                return "amount"
            for clause in CLAUSE_END.split(sentence):
                about = _numbers(clause) or about
                shown = set().union(*(self.statuses[number] for number in about or self.statuses))
                if any(not shown & needed for needed in _actions(clause.strip())):
                    return "action"
        return None

    def _read(self, value: Any) -> None:
        if isinstance(value, str):
            self.numbers |= _numbers(_plain(value))
            self.amounts |= _amounts(_plain(value))
        elif isinstance(value, dict):
            names = {_plain(str(value[key])) for key in ("order_id", "tracking_number", "id") if value.get(key)}
            self.numbers |= names
            for name in names if "status" in value else ():
                self.statuses[name] |= {value["status"], "ticket"} if "kind" in value else {value["status"]}
                self.statuses[name] |= {"estimate"} if "estimated_delivery" in value else set()
            self.amounts |= _figures(f"{value.get('total', '')} {value.get('price') or ''}")
            self._read(list(value.values()))
        elif isinstance(value, list):
            for each in value:
                self._read(each)


def _plain(text: str) -> str:
    """Without emphasis marks, vault references or full-width forms, behind which a claim could hide."""
    return lexical.normalise(re.sub(r"[*_`\u200b-\u200d]", "", pii.REFERENCE.sub(" ", text)).replace("！", "!\n"))


def _numbers(text: str) -> set[str]:
    without_amounts = _wording().amount.sub(" ", text)
    return set(identifiers(without_amounts)) | set(_wording().order.findall(without_amounts))


def _amounts(text: str) -> set[Decimal]:
    return {_decimal(next(filter(None, groups))) for groups in _wording().amount.findall(text)}


def _figures(text: str) -> set[Decimal]:
    return set(map(_decimal, re.findall(NUMBER, text)))


def _decimal(number: str) -> Decimal:
    return Decimal(re.sub(r",(?=\d{3})", "", number).replace(",", "."))


def _actions(clause: str) -> Iterator[set[str]]:
    """For each action that the clause calls done, the statuses that would show it."""
    if clause.endswith("?"):
        return
    for said, shown_by in _wording().actions:
        if (found := said.search(clause)) and not _wording().unreal.search(clause[: found.end()]):
            yield shown_by


@cache
def _wording() -> Wording:
    languages = [data.load(Path(__file__).parent / "claims", language) for language in data.LANGUAGES]

    def either(name: str) -> str:
        return "(?:" + "|".join(pattern for language in languages for pattern in language[name]) + ")"

    before = f"(?:{either('currency_before')} ?|{either('amount_lead')})"
    return Wording(
        amount=re.compile(rf"{before}{NUMBER}|(?<![\d.,]){NUMBER} ?{either('currency_after')}"),
        order=re.compile(rf"{either('order_lead')}((?=[a-z-]*\d)(?=[a-z0-9-]{{3}})[a-z0-9]+(?:-[a-z0-9]+)*)"),
        unreal=re.compile(either("unreal")),
        owed=re.compile(either("owed")),
        actions=[
            (re.compile("|".join(action["said"]).replace("{done}", language["done"][0])), set(action["shown_by"]))
            for language in languages
            for action in language["actions"].values()
        ],
    )
