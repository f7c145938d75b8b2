"""What one staff message undertakes, and by when. Nothing here touches the database."""

import re
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from language import data, deadlines
from memory.promises import classifier

Span = tuple[int, int]
CUES = data.Cues(classifier.DATA)
SENTENCE = re.compile(r"\S(?:[^。！？!?\n.]|\.(?=\S)|(?<=\b[MD]r)\.|(?<=\bMrs)\.|(?<=\bMs)\.)*[。！？!?.]*")
AMOUNT = re.compile(r"[$£€¥￥] ?\d|[\d十百千] ?(?:元|块|%|dollars|euros|pounds|usd|eur|gbp|rmb)", re.IGNORECASE)
MOST_SENTENCES = 30


@dataclass(frozen=True)
class Undertaking:
    text: str  # whole sentences of the message, never reworded
    due: datetime | None  # None if it names no time


def undertaking(text: str, at: datetime) -> Undertaking | None:
    """Apologies, questions, statements of policy and conditional offers undertake nothing."""
    return at_spans(text, find(text, at)[0], at)


def find(text: str, at: datetime) -> tuple[list[Span], bool]:
    """Where the undertaking stands, with a sentence beside it that has its amount or date; and if that is final."""
    spans = [match.span() for match in SENTENCE.finditer(text) if not match[0].endswith(("?", "？"))][:MOST_SENTENCES]
    if not spans:
        return [], True
    sentences = [text[start:end] for start, end in spans]
    verdicts, final = classifier.undertake(sentences)
    chosen = [place for place, undertakes in enumerate(verdicts) if undertakes]
    if chosen:
        words, before, after = " ".join(sentences[place] for place in chosen), chosen[0] - 1, chosen[-1] + 1
        if not AMOUNT.search(words):
            beside = [place for place in (after, before) if 0 <= place < len(spans) and AMOUNT.search(sentences[place])]
            chosen += beside[:1]
        if after < len(spans) and not _due(words, at) and _due(sentences[after], at):
            chosen.append(after)
    return [spans[place] for place in sorted(set(chosen))], final


def at_spans(text: str, spans: list[Span], at: datetime) -> Undertaking | None:
    words = " ".join(text[start:end].strip() for start, end in spans)
    return Undertaking(words, _due(words, at)) if words else None


def _due(words: str, at: datetime) -> datetime | None:
    """The latest time named where something is undertaken, apart from how long a coupon lasts."""
    clauses = [each for each in re.split(r"[，；;。]|[,.] ", words) if not CUES.has("not_due", data.fold(each))]
    local = timezone.localtime(at)
    if len(timed := [each for each in clauses if deadlines.latest(each, local)]) > 1:
        timed = [each for each in timed if not CUES.has("condition", data.fold(each))] or timed
        clauses = timed[-1:]  # An earlier period is the reason, as in "it is within 15 days, so we repay in 3".
    return deadlines.latest("; ".join(clauses), local)
