"""The cues of cues/<language>.toml, and a text as the classifier sees it."""

import re
from collections.abc import Iterable
from pathlib import Path

from language import thesaurus
from language.data import Cues, fold
from language.lexical import HAN

cues = Cues(Path(__file__).parent / "cues")
Span = tuple[int, int]
PLACEHOLDERS = {"en": "item", "zh": "商品"}
# The tasks whose own verbs are listed.
VERBS = (
    "cancel_order",
    "refund",
    "exchange",
    "change_address",
    "invoice",
    "complaint",
    "human",
    "missing_item",
    "repair",
    "price_protection",
    "delivery",
    "withdraw",
    "track_order",
)


def language_for(text: str) -> str:
    """Whose examples a text is compared with."""
    characters = len(re.findall(f"[{HAN}]", text))
    return "zh" if characters and characters >= len(re.findall(r"\b[a-z]{2,}\b", text, re.ASCII)) else "en"


def generalise(text: str, products: Iterable[Span] = ()) -> str:
    """Folded, with one word for every product and one number for every order: neither says anything of the intent."""
    folded = fold(text)
    spans = sorted([*products, *((kind.start, kind.end) for kind in thesaurus.find(folded))])
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        if start > position + 1 or not pieces or folded[position:start].strip():
            pieces += [folded[position:start], "{item}"]
        position = max(position, end)
    general = "".join([*pieces, folded[position:]])
    general = re.sub(r"\[([a-z_]+):[a-z]+]", r"[\1]", general)
    general = re.sub(r"(?<![a-z\d])#?([a-z]{0,4})\d[a-z\d]*\d{4}[a-z\d]*", "12345", general)
    return " ".join(general.replace("{item}", PLACEHOLDERS[language_for(general.replace("{item}", ""))]).split())


def verbs_in(folded: str) -> set[str]:
    return {task for task in VERBS if cues.has(task, folded)}
