"""A product's options, such as sizes and colours, however they are spelt."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from language import data, thesaurus
from language.data import Cues, fold
from language.lexical import HAN

cues = Cues(thesaurus.FOLDER)
LETTER_SIZES = ("xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl")
# Values that say nothing without their option's name, and the words that turn such an option off.
ON, OFF = ("yes", "true", "是", "有"), ("no", "none", "false", "否", "无")
NEGATIONS = ("no", "not", "non", "without", "不", "不带", "不要", "不用", "无", "没有")
Span = tuple[int, int]
Choice = tuple[str, str]  # an option's name, and one of its values
Offered = Mapping[str, Collection[str]]  # the values of each option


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
    values = [value for value in values if not _is_switch(value)]
    parts = {value: set(filter(_is_telling, _parts(value))) for value in values}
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


def find_choices(folded: str, offered: Offered) -> list[tuple[Span, list[Choice]]]:
    """As `find`, with the options that each value may belong to. "Black frame" and "not lined" each name one."""
    found = [(span, [choice]) for span, choice in _switches(folded, offered)]
    for (start, end), _ in found:
        folded = folded[:start] + " " * (end - start) + folded[end:]
    for (start, end), value in find(folded, {value for values in offered.values() for value in values}):
        alike = _alike(value, offered)
        spelt_so = [choice for choice in alike if fold(choice[1]) == folded[start:end]]
        found.append(((start, end), _named_beside(folded[:start], folded[end:], alike) or spelt_so or alike))
    return sorted(found)


def label(name: str, value: str, offered: Offered) -> str:
    """The value, after its option's name where it would be unclear alone."""
    unclear = _is_switch(value) or len(_alike(value, offered)) > 1 or (value.isdigit() and not is_size(name))
    return f"{name}: {value}" if unclear else value


def meanings(wish: str, offered: Offered) -> set[Choice]:
    """What a value or a `label` may stand for."""
    name, _, value = wish.partition(": ")
    return set(_alike(value, {name: offered[name]}) if value and name in offered else _alike(wish, offered))


def is_size(name: str) -> bool:
    return cues["size_option"].fullmatch(fold(name)) is not None


def next_size(size: str, steps: int, sizes: Sequence[str] = ()) -> str | None:
    """So many sizes up, or down if negative: among `sizes` if they hold it, else on the usual scale."""
    ladder = sorted(sizes, key=_rank) if any(same(size, each) for each in sizes) else [s.upper() for s in LETTER_SIZES]
    place = next((place for place, each in enumerate(ladder) if same(size, each)), None)
    if place is not None and 0 <= place + steps < len(ladder):
        return ladder[place + steps]
    number = canonical(size)
    return f"{float(number) + steps:g}" if re.fullmatch(r"\d\d?(\.5)?", number) else None


def _alike(value: str, offered: Offered) -> list[Choice]:
    return [(name, each) for name, values in offered.items() for each in values if same(each, value)]


def _is_switch(value: str) -> bool:
    return fold(value) in (*ON, *OFF)


def _is_telling(part: str) -> bool:
    """The "not" of "not lined" and the "size" of "full size" are said for other reasons."""
    return part not in (*ON, *OFF, *NEGATIONS) and not is_size(part)


def _switches(folded: str, offered: Offered) -> Iterator[tuple[Span, Choice]]:
    """An option's name turns it on, unless a negation precedes it or a "no" follows."""
    for name, values in offered.items():
        on, off = (next((value for value in values if fold(value) in words), None) for words in (ON, OFF))
        pattern = (
            rf"(?<![a-z])(?P<negation>(?:{'|'.join(NEGATIONS)})[ -]?)?{re.escape(fold(name).removeprefix('是否'))}"
            rf"(?::? ?(?:(?P<off>{'|'.join(OFF)})|{'|'.join(ON)}))?(?![a-z])"
        )
        for match in re.finditer(pattern, folded) if on or off else ():
            if value := off if match["negation"] or match["off"] else on:
                yield match.span(), (name, value)


def _named_beside(before: str, after: str, choices: list[Choice]) -> list[Choice]:
    """Those whose option is named right before the value or, by a word that the others' lack, right beside it."""
    if whole := [each for each in choices if before.rstrip(" :").endswith(fold(each[0]))]:
        return whole
    words = {name: set(_parts(name)) for name, _ in choices}
    own = {name: tuple(its.difference(*(words[o] for o in words if o != name))) for name, its in words.items()}
    following = [each for each in choices if after.lstrip(" 的").startswith(own[each[0]])]
    return following or [each for each in choices if any(word in before[-len(word) - 6 :] for word in own[each[0]])]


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
