"""A product's options, such as sizes and colours, however they are spelt."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache

from language import data, thesaurus
from language.data import Cues, fold
from language.lexical import HAN

cues = Cues(thesaurus.FOLDER)
LETTER_SIZES = ("xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl")
Span = tuple[int, int]


def same(one: str, other: str) -> bool:
    return bool(one) and canonical(one) == canonical(other)


@lru_cache(maxsize=4096)
def canonical(value: str) -> str:
    """ "Size EU 42" and 42码 are "42"; "Gray" and 灰色 are "grey"."""
    folded = fold(value).strip()
    bare = re.sub(r"^(size|尺码)? ?((eu|uk|us) ?(?=\d))?|(?<=.)(码|号|色|款|的| ?(eu|uk|us))$", "", folded)
    return _usual().get(folded) or _usual().get(bare) or bare.replace(" ", "")


def find(folded: str, values: Collection[str]) -> list[tuple[Span, str]]:
    """Where the text names one of these values, whole or by a part that no other value has. The longest wins."""
    parts = {value: set(_parts(value)) for value in values}
    found = [
        (match.span(), value)
        for value in values
        for spelling in {*_spellings(value), *parts[value].difference(*(parts[v] for v in values if v != value))}
        for match in _pattern(spelling).finditer(folded)
    ]
    kept: list[tuple[Span, str]] = []
    for (start, end), value in sorted(found, key=lambda each: each[0][0] - each[0][1]):
        if not any(start < to and since < end for (since, to), _ in kept):
            kept.append(((start, end), value))
    return sorted(kept)


def next_size(size: str, steps: int, sizes: Sequence[str] = ()) -> str | None:
    """So many sizes up, or down if negative: among `sizes` if they hold it, else on the usual scale."""
    ladder = sorted(sizes, key=_rank) if any(same(size, each) for each in sizes) else [s.upper() for s in LETTER_SIZES]
    place = next((place for place, each in enumerate(ladder) if same(size, each)), None)
    if place is not None and 0 <= place + steps < len(ladder):
        return ladder[place + steps]
    number = canonical(size)
    return f"{float(number) + steps:g}" if re.fullmatch(r"\d\d?(\.5)?", number) else None


def _rank(size: str) -> float:
    plain = canonical(size)
    number = re.search(r"\d+(\.\d+)?", plain)
    return LETTER_SIZES.index(plain) if plain in LETTER_SIZES else float(number[0]) if number else 0


def _spellings(value: str) -> set[str]:
    plain = canonical(value)
    spelt = {fold(value).strip(), plain, *(name for name, usual in _usual().items() if usual == plain)}
    # One Chinese character is a colour only as 红色 or 红的.
    return {
        f"{each}{end}" for each in spelt if each for end in (("色", "的") if re.fullmatch(f"[{HAN}]", each) else ("",))
    }


def _parts(value: str) -> Iterator[str]:
    folded = fold(value)
    yield from re.findall(r"[a-z]{3,}|\d+(?:\.\d+)?(?<=\d\d)", folded)
    yield from re.findall(rf"(?=([{HAN}]{{2}}))", folded)
    yield from (f"{colour}{end}" for colour in re.findall("[黑白红蓝绿灰粉棕黄紫橙]", folded) for end in "色的")


@lru_cache(maxsize=4096)
def _pattern(spelling: str) -> re.Pattern[str]:
    spaced = " ?".join(map(re.escape, re.findall(r"[\d.]+|[^\d.\s]+", spelling)))
    start = r"(?<![a-z\d'.:\[])" if spelling[0].isascii() else ""
    end = r"(?!\d|\.\d)" if spelling[-1].isdigit() else r"(?![a-z\d])" if spelling[-1].isascii() else ""
    return re.compile(start + spaced + end)


@cache
def _usual() -> dict[str, str]:
    tables = (data.load(thesaurus.FOLDER, language)["spellings"] for language in data.LANGUAGES)
    return {name: usual for table in tables for usual, names in table.items() for name in names}
