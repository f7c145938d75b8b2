"""Which of a customer's orders a message means. Pure: it sees only the orders that it is given."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Generic, Literal, Protocol, TypeVar

from chat.understanding import cues
from chat.understanding.products import Evidence, Mention
from language import dates

Means = Literal["number", "item", "date", "status", "position", "pronoun"]

NUMBER = re.compile(r"(?<![a-z0-9])(?=[a-z-]{0,12}\d)[a-z0-9]+(?:-[a-z0-9]+)*")
DATE = re.compile(r"(\d{4}-)?\d\d?-\d\d?")
# How many digits make a number an order's, when the sentence calls it one and when it does not.
DIGITS_IF_CALLED, DIGITS_ALONE, DIGITS_BESIDE_A_PRODUCT = 3, 5, 7


class OrderLike(Protocol):
    number: Any
    status: Any
    placed_at: Any
    delivered_at: Any
    tracking_number: Any
    items: Any


Order = TypeVar("Order", bound=OrderLike)


@dataclass(frozen=True)
class Resolution(Generic[Order]):
    matches: tuple[Order, ...] = ()
    by: Means | None = None
    unknown_number: str | None = None
    excluded: tuple[Order, ...] = ()
    unknown_item: bool = False


def resolve(
    text: str, orders: Sequence[Order], *, now: datetime, listed: Sequence[str] = (), focus: str | None = None
) -> Resolution[Order]:
    """`listed` holds the numbers of the orders last shown, as shown; `focus` is the number of the one in hand."""
    meant, refused = _split_off_exclusions(cues.plain(cues.REFERENCE.sub(" ", text)))
    shown = [order for number in listed for order in orders if order.number == number]
    excluded = [order for words in refused for order in _find(words, orders, now, shown, focus).matches]
    if cues.has("orders.other", meant):
        excluded += [order for order in orders if order.number == focus]
    found = _find(meant, [order for order in orders if order not in excluded], now, shown, focus)
    matches = tuple(order for order in found.matches if order not in excluded)
    return replace(found, matches=matches, by=found.by if matches else None, excluded=tuple(excluded))


def has_number(text: str) -> bool:
    """Whether the text holds something that could be an order number."""
    return any(_order_numbers(cues.plain(text), DIGITS_ALONE))


def _split_off_exclusions(text: str) -> tuple[str, list[str]]:
    """The words for the order that is meant, and the words for each one that is not."""
    meant, refused = [], []
    for clause in re.split(r"[,;!?。\n]|\.(?!\d)(?<!no\.)(?<!\.\.)(?!\.)", text):
        if start := cues.cue("orders.exclude").search(clause):
            turn = cues.cue("orders.turn").search(clause, start.end())
            end = turn.start() if turn else len(clause)
            refused.append(clause[start.end() : end])
            clause = f"{clause[: start.start()]} {clause[end:]}"
        meant.append(clause.strip())
    return ", ".join(filter(None, meant)), refused


def _find(
    text: str, orders: Sequence[Order], now: datetime, shown: list[Order], focus: str | None
) -> Resolution[Order]:
    if numbered := _by_number(text, orders):
        return Resolution(tuple(numbered), "number")
    mention = Mention(text)
    named = _by_item(mention, orders)
    if unknown := next(_order_numbers(text, DIGITS_BESIDE_A_PRODUCT if named else DIGITS_ALONE), None):
        return Resolution(unknown_number=unknown.upper())
    if not named and (picked := _by_place_in_list(text, shown)):
        return Resolution(tuple(picked), "position")
    if mention.kinds and not named:
        return Resolution(unknown_item=True)
    if described := _narrow(text, named, orders, now, shown):
        return described
    in_hand = tuple(order for order in orders if order.number == focus)
    return Resolution(in_hand, "pronoun") if in_hand and cues.has("orders.pronoun", text) else Resolution()


def _narrow(
    text: str, named: list[Order], orders: Sequence[Order], now: datetime, shown: list[Order]
) -> Resolution[Order] | None:
    """Each further detail narrows the choice, unless it would leave nothing: people misremember dates."""
    by: Means | None = "item" if named else None
    left = named or list(orders)
    steps: dict[Means, Callable[[], list[Order]]] = {
        "date": lambda: _by_date(text, left, now),
        "status": lambda: _by_status(text, left),
        "position": lambda: _by_age(text, left),
    }
    for means, step in steps.items():
        if fewer := step():
            left, by = fewer, by or means
    return Resolution(tuple([order for order in left if order in shown] or left), by) if by else None


def _by_number(text: str, orders: Sequence[Order]) -> list[Order]:
    tokens = list(NUMBER.finditer(text))
    written = {_compact(token[0]) for token in tokens if _could_be_order(token, 0 if _called(token) else 3)}
    written |= {
        _compact(run) for run in re.findall(r"(?:\b[a-z]{1,4} )?\d{3,}(?: \d{2,})*", text, re.ASCII) if " " in run
    }
    written |= {re.sub(r"^(order|number|no|id)|(please|pls|thanks)$", "", token) for token in written}
    whole = [order for order in orders if written & ({_compact(order.number), _compact(order.tracking_number)} - {""})]
    endings = tuple(
        token[0]
        for token in tokens
        if token[0].isdigit() and _could_be_order(token, 2 if cues.has("orders.ending", _before(token)) else 4)
    )
    return whole or [order for order in orders if order.number.endswith(endings)]


def _order_numbers(text: str, least_digits: int) -> Iterator[str]:
    for token in NUMBER.finditer(text):
        called = _called(token) or cues.has("orders.ending", _before(token))
        if _could_be_order(token, DIGITS_IF_CALLED if called or token[0] == text else least_digits):
            yield token[0]


def _could_be_order(token: re.Match[str], least_digits: int) -> bool:
    """Sizes, prices and dates are numbers too."""
    after = token.string[token.end() : token.end() + 10]
    return (
        sum(character.isdigit() for character in token[0]) >= least_digits
        and not DATE.fullmatch(token[0])
        and not re.match(r"[./]\d", after)
        and not cues.has("orders.not_before", _before(token))
        and not cues.has("orders.not_after", after)
    )


def _called(token: re.Match[str]) -> bool:
    return cues.has("orders.numbered", _before(token))


def _before(token: re.Match[str]) -> str:
    return token.string[max(0, token.start() - 30) : token.start()]


def _compact(number: str | None) -> str:
    return re.sub(r"[\W_]", "", (number or "").lower())


def _by_item(mention: Mention, orders: Sequence[Order]) -> list[Order]:
    """Orders with a named item. One drops out when another matches the same words and more."""
    for evidence_for in (mention.evidence_for, mention.loose_evidence_for):
        found: list[tuple[Order, Evidence]] = [
            (order, evidence | mention.evidence_for_options(item))
            for order in orders
            for item in order.items
            if (evidence := evidence_for(item))
        ]
        distinct = {evidence for _, evidence in found}
        best = {order.number: order for order, mine in found if not any(mine < other for other in distinct)}
        if best:
            return list(best.values())
    return []


def _by_place_in_list(text: str, shown: list[Order]) -> list[Order]:
    if cues.has("orders.oldest", text) or cues.has("orders.newest", text):
        return _by_age(text, shown)
    if cues.has("orders.last", text):
        return shown[-1:]
    bare = re.fullmatch(r"\W*([1-9]\d?)号?\W*", text)
    places = [int(bare[1])] if bare else _places(text)
    return [shown[place - 1] for place in places if place <= len(shown)]


def _places(text: str) -> list[int]:
    return [int(place) for place, pattern in cues.table("positions").items() if pattern.search(text)]


def _by_age(text: str, orders: list[Order]) -> list[Order]:
    oldest_first = sorted(orders, key=lambda order: order.placed_at)
    if cues.has("orders.newest", text) or cues.has("orders.last", text):
        return oldest_first[-1:]
    return oldest_first[:1] if cues.has("orders.oldest", text) else []


def _by_date(text: str, orders: list[Order], now: datetime) -> list[Order]:
    periods = dates.find_periods(text, now)

    def within(moment: datetime | None) -> bool:
        return moment is not None and any(period.start <= moment < period.end for period in periods)

    delivered = [order for order in orders if within(order.delivered_at) and cues.has("orders.received", text)]
    return delivered or [order for order in orders if within(order.placed_at)]


def _by_status(text: str, orders: list[Order]) -> list[Order]:
    statuses = {status for status, pattern in cues.table("statuses").items() if pattern.search(text)}
    return [order for order in orders if order.status in statuses]
