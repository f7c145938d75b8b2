"""The example phrases: phrases/<language>/<label>.txt, one to a line. A label is an intent, or `intent.detail`."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "phrases"


@dataclass(frozen=True)
class Phrase:
    text: str
    label: str


def shipped() -> list[Phrase]:
    return [
        Phrase(line.strip(), path.stem)
        for path in sorted(FOLDER.glob("*/*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.strip()
    ]


def labels() -> list[str]:
    return sorted({path.stem for path in FOLDER.glob("*/*.txt")})


def intent_of(label: str) -> str:
    return label.partition(".")[0]


def is_request(intent: str) -> bool:
    """Whether the customer wants something done or told. Every intent that a new task brings is one."""
    return intent not in ("answer", "smalltalk", "other")
