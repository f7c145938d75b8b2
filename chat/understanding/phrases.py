"""The example phrases: phrases/<language>/<label>.txt, one to a line. A label is an intent, or `intent.detail`."""

from dataclasses import dataclass
from pathlib import Path

from chat.tasks import declared

FOLDER = Path(__file__).parent / "phrases"
# The labels that lead somewhere else than the rest of their intent.
FAMILIES = {
    "refund.fault": "report",
    "refund.dislike": "report",
    "exchange.fit": "report",
    "refund.compensation": "compensation",
    "refund.method": "repayment",
}


@dataclass(frozen=True)
class Phrase:
    text: str  # `{item}` stands for any product
    label: str
    language: str


def shipped() -> list[Phrase]:
    """Those in the files, and the `examples` of the declared tasks."""
    filed = [
        Phrase(line.strip(), path.stem, path.parent.name)
        for path in sorted(FOLDER.glob("*/*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.strip()
    ]
    examples = (
        (task.name, language, texts) for task in declared().values() for language, texts in task.examples.items()
    )
    return filed + [Phrase(text, name, language) for name, language, texts in examples for text in texts]


def intent_of(label: str) -> str:
    return label.partition(".")[0]


def family_of(label: str) -> str:
    """Labels of one family share their probability, as they are acted on alike."""
    return FAMILIES.get(label) or intent_of(label)


def is_request(family: str) -> bool:
    """Whether the customer wants something done or told. Every intent that a new task brings is one."""
    return family not in ("answer", "smalltalk", "other")
