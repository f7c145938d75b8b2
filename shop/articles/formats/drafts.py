"""What every reader gives or raises."""

import re
import unicodedata
from dataclasses import dataclass

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\0-\x08\x0e-\x1f\u200b\ufeff\ud800-\udfff]")


class Unreadable(ValueError):
    """The message says where the file is at fault, and what to do about it."""


@dataclass(frozen=True)
class Draft:
    title: str
    body: str

    @classmethod
    def tidied(cls, title: str, body: str) -> "Draft":
        return cls(" ".join(tidy(title).split()), tidy(body))


def tidy(text: str) -> str:
    """Single spaces, no blank line but between paragraphs, and nothing that a database would refuse."""
    visible = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in visible.splitlines())).strip()


def is_question(line: str) -> bool:
    return line.endswith(("?", "？"))


def under(parent: str, heading: str) -> str:
    """A heading such as "Costs" means little without the one above it. A question stands alone."""
    return heading if not parent or is_question(heading) or parent in heading else f"{parent} › {heading}"
