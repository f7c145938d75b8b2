"""The words of a text, as search compares them: English stems, and Chinese words and characters."""

import re
import unicodedata
from pathlib import Path
from typing import Literal

import opencc
import rjieba
import Stemmer

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ebef"

_RUN = re.compile(rf"(?P<han>[{HAN}]+)|[^\W_{HAN}]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
_LATIN_WORD = re.compile("[a-z]{2,}")
# Written alike in both languages: masked values, links, codes such as SF1234, sizes and "ok".
_NEUTRAL = re.compile(r"\[[a-z_]+(:\w+)?]|https?://[!-~]+|\b(?:[a-z]*\d[a-z\d]*|x+[sl]|ok|okay)\b", re.ASCII)
_STOPWORDS = frozenset(
    word for path in (Path(__file__).parent / "stopwords").glob("*.txt") for word in path.read_text("utf-8").split()
)
_to_simplified = opencc.OpenCC("t2s")


def normalise(text: str) -> str:
    """Fold width, case and traditional characters, so that ＡＢＣ is abc and 訂單 is 订单."""
    folded = unicodedata.normalize("NFKC", text).lower()
    return _HAN_RUN.sub(lambda run: _to_simplified.convert(run[0]), folded)


def spelt(text: str) -> list[str]:
    """The words that carry meaning, in order and not stemmed."""
    found = (
        word for run in _RUN.finditer(normalise(text)) for word in (rjieba.cut(run[0]) if run["han"] else [run[0]])
    )
    return [word for word in found if word not in _STOPWORDS]


def words(text: str) -> list[str]:
    """The words that carry meaning, in order: stems, numbers and Chinese words."""
    stemmer = Stemmer.Stemmer("english", 0)  # Cheap to make, and not safe to share between threads.
    return stemmer.stemWords(spelt(text))


def terms(text: str) -> list[str]:
    """`words`, each longer Chinese one followed by its characters, so that 鞋 finds 跑步鞋."""
    return [term for word in words(text) for term in (word, *_characters(word))]


def language_of(text: str) -> Literal["zh", "en"] | None:
    """The language that a text is mostly in, or None if it has no words of either, as with a bare order number."""
    telling = _NEUTRAL.sub(" ", unicodedata.normalize("NFKC", text).lower())
    characters = sum(map(len, _HAN_RUN.findall(telling)))
    latin_words = len(_LATIN_WORD.findall(telling))
    if not characters and not latin_words:
        return None
    # Chinese sentences name products in English far more often than the reverse, so a character weighs more.
    return "zh" if characters * 1.5 >= latin_words else "en"


def _characters(word: str) -> list[str]:
    return [each for each in word if each not in _STOPWORDS] if len(word) > 1 and _HAN_RUN.match(word) else []
