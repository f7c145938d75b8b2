"""What a question wants to know, a cost or a time, as against what it is about."""

from pathlib import Path

from language import lexical
from language.data import Cues, fold

ASPECTS = ("cost", "time")
cues = Cues(Path(__file__).parent / "cues")


def subject(question: str) -> str:
    """The words that say what it is about. There are none in "and how much is that?"."""
    folded = fold(question)
    for aspect in ASPECTS:
        folded = cues[f"asks_{aspect}"].sub(" ", folded)
    return " ".join(word for word in lexical.spelt(folded) if not cues["filler"].fullmatch(word))


def with_return(question: str) -> str:
    """Help pages call it a return. Left as it is, "send it back" finds "the money goes back"."""
    return cues["send_back"].sub("return", question)


def are_given(question: str, passage: str) -> bool:
    """False if the question asks for a cost or a time, and the passage names none."""
    asked, told = fold(question), fold(passage)
    return all(cues.has(f"gives_{aspect}", told) for aspect in ASPECTS if cues.has(f"asks_{aspect}", asked))
