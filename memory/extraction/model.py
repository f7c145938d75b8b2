"""The optional LLM extractor. What it cannot quote from the message is dropped."""

from datetime import datetime

import pydantic

from language import llm
from memory import catalogue, grammar
from memory.extraction import clauses, rules
from memory.extraction.candidate import Candidate

NOT_EVIDENCE = ("asks", "counterfactual", "instruction", "forget")
NOT_A_VALUE = ("condition", "rights", "progress")


class Finding(pydantic.BaseModel):
    subject: str
    attribute: str
    value: str
    quote: str


class Findings(pydantic.BaseModel):
    memories: list[Finding]


def is_worth_asking(text: str) -> bool:
    """Whether any sentence speaks of a person without asking something."""
    return any(clauses.mentions(sentence) for sentence in _statements(text))


def extract(text: str, at: datetime) -> list[Candidate]:
    """Only what the built-in rules did not find."""
    prompt = (grammar.DATA / "extraction_prompt.txt").read_text("utf-8")
    prompt = prompt.format(subjects=", ".join(_subjects()), attributes=", ".join(_attributes()))
    findings = llm.complete_json(prompt, text, Findings).memories[: rules.MOST_CANDIDATES]
    known = [_plain(candidate.value) for candidate in rules.extract(text, at)]
    new = [each for each in findings if not any(_plain(each.value) in it or it in _plain(each.value) for it in known)]
    return list(filter(None, (_validated(finding, text) for finding in new)))


def quoted(text: str, subject: str, attribute: str, value: str, quote: str) -> Candidate | None:
    """A model's finding, if `text` really states it."""
    return _validated(Finding(subject=subject, attribute=attribute, value=value, quote=quote), text)


def _validated(finding: Finding, text: str) -> Candidate | None:
    quote, value = _plain(finding.quote), _plain(finding.value)
    sentence = next((each for each in _statements(text) if quote in each), "")
    if not sentence or value not in quote or any(grammar.has(cue, value) for cue in NOT_A_VALUE):
        return None
    if finding.subject not in _subjects() or finding.attribute not in _attributes():
        return None
    statement = catalogue.attribute(finding.attribute).statement and not grammar.has("condition", quote)
    try:
        return Candidate(
            subject="order" if grammar.has("this_order", sentence) else finding.subject,
            attribute=finding.attribute,
            topic=finding.value,
            value=finding.quote if statement else finding.value,
            confidence=0.7,
            hedged=grammar.has("hedge", sentence),
            instruction=grammar.has("rights", quote),
            sensitive=grammar.has("condition", sentence) or grammar.has("sensitive", sentence),
        )
    except pydantic.ValidationError:
        return None


def _statements(text: str) -> list[str]:
    sentences = (sentence.folded.lower() for sentence in clauses.sentences(text))
    return [sentence for sentence in sentences if not any(grammar.has(cue, sentence) for cue in NOT_EVIDENCE)]


def _subjects() -> list[str]:
    return ["self", *grammar.data("en")["relatives"]]


def _attributes() -> list[str]:
    return [name for name in catalogue.attributes() if name not in ("language", "writing_style")]


def _plain(text: str) -> str:
    return " ".join(grammar.fold(text).lower().split())
