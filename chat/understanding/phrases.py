"""The example phrases: phrases/<language>/<label>.txt, one to a line. A label is an intent, or `intent.detail`."""

from dataclasses import dataclass
from pathlib import Path

from chat.tasks import declared

FOLDER = Path(__file__).parent / "phrases"


@dataclass(frozen=True)
class Phrase:
    text: str
    label: str


def shipped() -> list[Phrase]:
    """Those in the files, and the `examples` of the declared tasks."""
    filed = [
        Phrase(line.strip(), path.stem)
        for path in sorted(FOLDER.glob("*/*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.strip()
    ]
    tasks = declared().values()
    return filed + [Phrase(text, task.name) for task in tasks for texts in task.examples.values() for text in texts]


def intent_of(label: str) -> str:
    return label.partition(".")[0]


def is_request(intent: str) -> bool:
    """Whether the customer wants something done or told. Every intent that a new task brings is one."""
    return intent not in ("answer", "smalltalk", "other")
