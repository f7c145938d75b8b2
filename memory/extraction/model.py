"""The optional LLM extractor. What it cannot quote from the message is dropped."""

import re
from datetime import datetime

import pydantic

from language import llm
from language.data import fold
from memory import catalogue
from memory.extraction import reading, scope, statements
from memory.extraction.candidate import Candidate
from memory.extraction.cues import has
from memory.extraction.scope import Passage

ORDER_DATA = re.compile(r"\d{5}")  # the shop is the only authority on an order
INFERRED = ("language", "writing_style")


class Finding(pydantic.BaseModel):
    subject: str
    attribute: str
    value: str
    quote: str


class Findings(pydantic.BaseModel):
    memories: list[Finding]


def is_worth_asking(text: str) -> bool:
    """Whether any sentence speaks of a person without asking something."""
    passage = Passage(text)
    return any(_is_statement(passage, each.start) for each in passage.people)


def extract(text: str, at: datetime) -> list[Candidate]:
    """Only what the tagger did not find. An outage raises `llm.LLMError`."""
    read = reading.read(text, at)
    if read.forget or read.private or read.switch_off:
        return []
    prompt = (catalogue.DATA / "extraction_prompt.txt").read_text("utf-8")
    prompt = prompt.format(subjects=", ".join(_subjects()), attributes=", ".join(_attributes()))
    findings = llm.complete_json(prompt, text, Findings).memories[: reading.MOST_STATEMENTS]
    known = [fold(each.value) for each in read.statements if not each.doubtful]
    new = [each for each in findings if not any(fold(each.value) in it or it in fold(each.value) for it in known)]
    return list(filter(None, (quoted(text, each.subject, each.attribute, each.value, each.quote) for each in new)))


def quoted(text: str, subject: str, attribute: str, value: str, quote: str) -> Candidate | None:
    """A model's finding, if `text` really states it. It passes the same scope rules as the tagger's."""
    passage = Passage(re.sub(r"[^\S\n]+", " ", text))
    value, quote = " ".join(value.split()), " ".join(quote.split())
    opens, offset = passage.folded.find(fold(quote)), fold(quote).find(fold(value))
    if min(opens, offset) < 0 or subject not in _subjects() or attribute not in _attributes():
        return None
    start, described = opens + offset, catalogue.attribute(attribute)
    if not statements.fits(attribute, value) or has("rights", fold(value)) or reading.is_private(text):
        return None
    if ORDER_DATA.search(value) and attribute not in ("tax_number", "budget"):
        return None
    if not _is_statement(passage, start) or scope.is_unasserted(
        passage, start, start + len(value), personal=described.personal
    ):
        return None
    once = not described.personal and scope.is_for_one_order(passage, start)
    if once and not described.wish:
        return None
    sentence = passage.sentence(start)
    try:
        return Candidate(
            subject="order" if once else subject,
            attribute=attribute,
            topic=value,
            value=quote if described.statement and not has("condition", fold(quote)) else value,
            confidence=0.7,
            hedged=scope.is_hedged(passage, start),
            instruction=has("rights", fold(quote)),
            sensitive=has("condition", sentence) or has("allergy", sentence),
        )
    except pydantic.ValidationError:
        return None


def _is_statement(passage: Passage, at: int) -> bool:
    clause = passage.clause(at).strip()
    return not clause.endswith(("?", "吗")) and not has("instruction", passage.sentence(at))


def _subjects() -> list[str]:
    return ["self", *catalogue.relatives()]


def _attributes() -> list[str]:
    return [name for name in catalogue.attributes() if name not in INFERRED]
