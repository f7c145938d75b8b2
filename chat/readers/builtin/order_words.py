"""Which orders some words mean, other than by their items: by number, place in a list, date, status or age."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from chat.understanding.wordlists import cues
from language import dates
from shop.models import Order

NUMBER = re.compile(r"(?<![a-z0-9])(?=[a-z-]{0,12}\d)[a-z0-9]+(?:-[a-z0-9]+)*")
DATE = re.compile(r"(\d{4}-)?\d\d?-\d\d?")
MASKED = re.compile(r"\[\w+:\w+]")
# How many digits make a number an order's, when the sentence calls it one and when it does not.
DIGITS_IF_CALLED, DIGITS_ALONE, DIGITS_BESIDE_A_PRODUCT = 3, 5, 7


def by_number(folded: str, orders: Sequence[Order]) -> list[Order]:
    """By an order's number, its last digits or its tracking number."""
    text = MASKED.sub(" ", folded)
    tokens = list(NUMBER.finditer(text))
    written = {_compact(token[0]) for token in tokens if _could_be_order(token, 0 if _called(token) else 3)}
    written |= {
        _compact(run) for run in re.findall(r"(?:\b[a-z]{1,4} )?\d{3,}(?: \d{2,})*", text, re.ASCII) if " " in run
    }
    written |= {re.sub(r"^(order|number|no|id)|(please|pls|thanks)$", "", token) for token in written}
    whole = (
        [order for order in orders if written & ({_compact(order.number), _compact(order.tracking_number)} - {""})]
        if written
        else []
    )
    endings = tuple(
        token[0]
        for token in tokens
        if token[0].isdigit() and _could_be_order(token, 2 if cues.has("ending", _before(token)) else 4)
    )
    return whole or [order for order in orders if order.number.endswith(endings)]


def unknown_number(folded: str, *, beside_a_product: bool) -> str:
    least = DIGITS_BESIDE_A_PRODUCT if beside_a_product else DIGITS_ALONE
    return next(_order_numbers(MASKED.sub(" ", folded).strip(), least), "").upper()


def places(folded: str, count: int) -> list[int]:
    """The entries of a numbered list that the words pick, from 0."""
    text = cues["no_position"].sub(" ", folded)
    if cues.has("last_listed", text):
        return [count - 1] if count else []
    bare = re.fullmatch(r"\W*[1-9]号?(\W*(and|&|和)?\W*[1-9])*\W*", text)
    picked = map(int, re.findall(r"\d", text)) if bare else (n for n in range(1, 6) if cues.has(f"position_{n}", text))
    return [place - 1 for place in picked if place <= count]


def narrow(folded: str, orders: list[Order], now: datetime) -> list[Order] | None:
    """Each detail narrows the choice, unless it would leave nothing: people misremember dates. None if none did."""
    steps: list[Callable[[list[Order]], list[Order]]] = [
        lambda left: _by_date(folded, left, now),
        lambda left: [
            order for order in left if order.status != "refunded" and cues.has(f"status_{order.status}", folded)
        ],
        lambda left: _by_age(folded, left),
    ]
    narrowed = None
    for step in steps:
        narrowed = step(narrowed or orders) or narrowed
    return narrowed


def _order_numbers(text: str, least_digits: int) -> Iterator[str]:
    for token in NUMBER.finditer(text):
        called = _called(token) or cues.has("ending", _before(token))
        if _could_be_order(token, DIGITS_IF_CALLED if called or token[0] == text else least_digits):
            yield token[0]


def _could_be_order(token: re.Match[str], least_digits: int) -> bool:
    """Sizes, prices and dates are numbers too."""
    after = token.string[token.end() : token.end() + 10]
    return (
        sum(character.isdigit() for character in token[0]) >= least_digits
        and not DATE.fullmatch(token[0])
        and not re.match(r"[./]\d", after)
        and not cues.has("no_order_before", _before(token))
        and not cues.has("no_order_after", after)
    )


def _called(token: re.Match[str]) -> bool:
    return cues.has("called_order", _before(token))


def _before(token: re.Match[str]) -> str:
    return token.string[max(0, token.start() - 30) : token.start()]


def _compact(number: str) -> str:
    return re.sub(r"[\W_]", "", number.lower())


def _by_age(folded: str, orders: list[Order]) -> list[Order]:
    oldest_first = sorted(orders, key=lambda order: order.placed_at)
    if cues.has("newest", folded) or cues.has("last_listed", folded):
        return oldest_first[-1:]
    return oldest_first[:1] if cues.has("oldest", folded) else []


def _by_date(folded: str, orders: list[Order], now: datetime) -> list[Order]:
    periods = dates.find_periods(folded, now) if len(orders) > 1 else []

    def within(moment: datetime | None) -> bool:
        return moment is not None and any(period.start <= moment < period.end for period in periods)

    delivered = [order for order in orders if within(order.delivered_at) and cues.has("received", folded)]
    return delivered or [order for order in orders if within(order.placed_at)]
