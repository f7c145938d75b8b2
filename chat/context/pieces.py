"""Facts, recalled items, articles and the state, each as the assembler takes it."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from chat.context.markup import compact_json
from chat.context.material import Piece
from language import tokens
from sessions_app.state import State

if TYPE_CHECKING:
    from memory.facts import Fact
    from memory.recall.search import Recalled

FACTS = 20
SHORT_TOKENS = 60
STATE_FIELDS = ("intent", "order_id", "details", "candidates", "missing_fields", "current_step", "question")


def constraints(facts: "Sequence[Fact]") -> tuple[Piece, ...]:
    return tuple(_fact(fact) for fact in _by_importance(facts) if fact.hard)


def memories(facts: "Sequence[Fact]", recalled: "Sequence[Recalled]") -> tuple[Piece, ...]:
    """What the search found, best first; then the facts that are worth knowing whatever the question."""
    by_id = {fact.id: fact for fact in facts}
    found = [
        _fact(by_id[each.id], each.score) if each.kind == "fact" and each.id in by_id else _recalled(each)
        for each in recalled
    ]
    refs = {piece.ref for piece in found}
    standing = [_fact(fact) for fact in _by_importance(facts) if not fact.hard][:FACTS]
    return (*found, *(piece for piece in standing if piece.ref not in refs))


def articles(hits: Iterable[dict[str, Any]]) -> tuple[Piece, ...]:
    """Numbered from 1, for the reply to cite."""
    return tuple(
        _piece(f"article:{hit.get('id')}", f"[{number}] {hit['title']}: {hit['text']}", hit.get("score"))
        for number, hit in enumerate(hits, 1)
    )


def state(current: State, **about: object) -> Piece:
    """The task in hand and those still open. Its short form leaves out free text."""
    fields = about | {name: getattr(current, name) for name in STATE_FIELDS}
    fields["open_tasks"] = [f"{request.intent} {request.order_id or ''}".strip() for request in current.waiting]
    short = {name: value for name, value in fields.items() if value and name != "details"}
    full = short | ({"details": current.details} if current.details else {})
    return Piece("state", compact_json(full), compact_json(short))


def _by_importance(facts: "Sequence[Fact]") -> "list[Fact]":
    return sorted(facts, key=lambda fact: -fact.importance)


def _fact(fact: "Fact", score: float | None = None) -> Piece:
    return _piece(f"fact:{fact.id}", f"{fact.key}: {fact.value}", score)


def _recalled(each: "Recalled") -> Piece:
    source = f"{each.role} said" if each.kind == "message" else each.kind
    text = f"{each.at:%Y-%m-%d}, {source}{' (outdated)' if each.outdated else ''}: {each.text}"
    return _piece(f"{each.kind}:{each.id}", text, each.score, each.id if each.kind == "message" else None)


def _piece(ref: str, text: str, score: float | None, message_id: int | None = None) -> Piece:
    start = tokens.head(text, SHORT_TOKENS)
    rounded = None if score is None else round(float(score), 3)
    return Piece(ref, text, "" if start == text else f"{start}…", rounded, message_id)
