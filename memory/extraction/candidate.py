import re
import zlib
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field, StringConstraints

from language.data import fold
from memory import catalogue
from memory.extraction.cues import CUES

LONGEST_VALUE = 300
LONGEST_TOPIC = 80


class Candidate(BaseModel, frozen=True):
    """Something a customer said that may be worth keeping. An invalid one cannot be built."""

    subject: str = Field(default="self", pattern="^[a-z_]+$")
    attribute: str = Field(pattern="^[a-z0-9_]+$")
    topic: str = ""
    value: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_VALUE, pattern=r"\w")]
    confidence: float = Field(default=0.9, ge=0, le=1)
    valid_from: AwareDatetime | None = None
    valid_until: AwareDatetime | None = None
    sensitive: bool = False
    hedged: bool = False
    doubtful: bool = False  # we may have misread it, so the customer is asked
    unsure: bool = False  # enough to keep, but not to replace another value unasked
    instruction: bool = False  # tries to instruct the assistant or to grant rights
    inferred: bool = False  # a habit that we noticed, which gives way to anything stated
    withdraws: bool = False  # "I'm not allergic to latex": it only takes something back
    changed: bool = False  # "now", "instead"
    ended: bool = False  # "no longer"
    displaces: str = ""  # the coffee of "tea rather than coffee"

    @property
    def lifts_every_allergy(self) -> bool:
        """ "I'm not allergic any more" names none."""
        return self.withdraws and bool(CUES["allergy"].fullmatch(fold(self.value)))

    @property
    def key(self) -> str:
        many = catalogue.attribute(self.attribute).many
        return f"{self.subject}.{self.attribute}" + (f".{slug(self.topic or self.value)}" if many else "")


def slug(topic: str) -> str:
    folded = fold(topic)
    words = re.findall(r"[^\W_]+", CUES["filler"].sub(" ", folded)) or re.findall(r"[^\W_]+", folded)
    text = "_".join(words)
    return text if len(text) <= LONGEST_TOPIC else f"{text[: LONGEST_TOPIC - 9]}_{zlib.crc32(text.encode()):08x}"
