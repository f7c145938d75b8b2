"""What is wanted instead of an item: a size, another option, the same again, or something in words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from chat import goods
from chat.commands import AS_BEFORE, SAME, WANTED
from chat.readers.builtin.item_words import LIST_JOINER
from chat.readers.builtin.parsing import Parsed
from chat.understanding.wordlists import Span, cues
from chat.view import View
from language import options
from language.amounts import amount_in
from language.data import fold
from memory import extraction
from shop.catalogue import search
from shop.items import Item

ARTICLES = 4  # little words between "for" and the value
CALLED_WRONG = re.compile(r"(码|号|的)*(不要|太|不合|[大小紧]了)| (is|are|was|were) too")


@dataclass(frozen=True)
class Value:
    """An option's value in the message."""

    start: int
    end: int
    label: str
    option: str = ""  # its option's name, where that is known
    is_size: bool = False
    is_sold: bool = False
    is_owned: bool = False  # the item that they bought has it


def read(parsed: Parsed, spans: Sequence[Span], item: Item | None, view: View, *, asked: str | None) -> dict[str, str]:
    """From these stretches of the message. `asked` names the field that it may be a bare answer to."""
    folded = "".join(
        character if any(start <= at < end for start, end in spans) else " "
        for at, character in enumerate(parsed.whole.folded)
    )
    bought = search.variant_of(item) if item else None
    present = bought.options if bought else (item or {}).get("options") or {}
    on_offer = goods.options_of(list(bought.product.variants.all())) if bought else {}
    corrects = bool(asked and view.state.details.get("replacement"))
    fields = _another_product(parsed, folded, bought.product_id if bought else None, asked) or _values(
        parsed, folded, list(_values_in(parsed, folded, on_offer, present)), asked, corrects=corrects
    )
    described = _size_by_description(parsed, folded, asked, has_wish="replacement" in fields)
    if goods.same(fields.get("size", ""), goods.size_in(present)) and (
        "size_step" in described or described.get("size") == AS_BEFORE
    ):
        del fields["size"]  # "I got it in M, make it a size up"
    if "size" not in fields and "product" not in fields:
        fields |= described
    if not fields.keys() & {"size", "size_step", "replacement"} or fields.get("size") == WANTED:
        wish = _in_words(parsed, folded, asked) if "size" not in fields or asked else {}
        fields = {name: value for name, value in fields.items() if name != "size" or not wish} | wish
    return fields | wearer(_outside_names(parsed, parsed.whole.text), view)


def wearer(text: str, view: View) -> dict[str, str]:
    """Whose size or taste counts, if not the customer's own."""
    if people := extraction.people(text):
        return {"wearer": people[-1]}
    names = {each.value: each.subject for each in view.facts if each.key.endswith(".name") and each.subject != "self"}
    if named := [
        who for name, who in names.items() if re.search(rf"(?<![a-z]){re.escape(fold(name))}(?![a-z])", fold(text))
    ]:
        return {"wearer": named[-1]}
    if not cues.has("someone_elses", fold(text).replace("其他", "")):
        return {}
    earlier = next(filter(None, map(extraction.people, reversed(view.said_before[-3:]))), [goods.SOMEONE])
    return {"wearer": earlier[-1]}


def _values(parsed: Parsed, folded: str, found: list[Value], asked: str | None, *, corrects: bool) -> dict[str, str]:
    """Where it `corrects` an earlier wish, the colour that they already have is a wish too."""
    values = sorted(found, key=lambda each: each.start)
    refused = [each for each in values if _is_refused(parsed, folded, each)]
    new = [each for each in values if each not in refused and (not each.is_owned or (corrects and not each.is_size))]
    turned_down = [each.label for each in refused]
    wanted = _asked_for(folded, new) or [
        each for each in new if (each.is_sold or asked) and each.label not in turned_down
    ]
    if not wanted:  # The size that they have: the engine takes it for "the same again" if the item is faulty.
        own = [each for each in values if each.is_owned and each.is_size and each not in refused]
        wanted = _asked_for(folded, own) or (own if asked == "size" else [])
    latest = {each.option or (each.is_sold and each.label): each.label for each in wanted if not each.is_size}
    fields = {
        "size": next((each.label for each in reversed(wanted) if each.is_size), ""),
        "replacement": ", ".join(latest.values()),  # of two colours, the later
        "size_bought": next((each.label for each in refused if each.is_size), ""),
        "refused": ", ".join(turned_down),
    }
    return {name: value for name, value in fields.items() if value}


def _values_in(parsed: Parsed, folded: str, on_offer: dict[str, list[str]], present: dict[str, str]) -> Iterator[Value]:
    """The product's own, and any other size or colour."""
    text = cues["bad_fit"].sub(lambda match: " " * len(match[0]), _outside_names(parsed, folded))
    offered = on_offer or {name: [value] for name, value in present.items()}
    found = options.find_choices(text, offered)
    for span, choices in found:
        new = [(name, value) for name, value in choices if not goods.same(value, present.get(name, ""))]
        name, value = (new or choices)[0]
        name = name if len(new) < 2 else ""
        label = options.label(name, value, offered) if name and not options.is_size(name) else value
        yield Value(*span, label, name, options.is_size(name), is_sold=bool(on_offer), is_owned=not new)
    for pattern in (cues["size"], options.cues["colour"]):
        for match in pattern.finditer(text):
            if not any(start < match.end() and match.start() < end for (start, end), _ in found):
                value = parsed.whole.text[match.start() : match.end()]
                value = value.upper() if re.fullmatch(r"\d?x*[sml]", match[0]) else value.replace("的", "色")
                value = _in_digits(value)
                is_owned = any(goods.same(value, own) for own in present.values())
                yield Value(*match.span(), value, is_size=pattern is cues["size"], is_owned=is_owned)


def _in_digits(size: str) -> str:
    return str(amount_in(size) or size) if "十" in size else size


def _is_refused(parsed: Parsed, folded: str, value: Value) -> bool:
    lead = _lead(folded[: value.start])
    cannot_be_theirs = value.is_sold and not (value.is_owned or value.is_size)
    describes_theirs = _before_a_name(parsed, value.end) and lead != "wanting" and not cannot_be_theirs
    return lead == "unwanted" or describes_theirs or CALLED_WRONG.match(folded, value.end) is not None


def _asked_for(folded: str, values: list[Value]) -> list[Value]:
    """From the first that is plainly asked for, with any that are listed just before it."""

    def is_plain(value: Value) -> bool:
        after = re.sub(r"^( |码|的|one)+", "", folded[value.end :])
        return _lead(folded[: value.start]) == "wanting" or cues["wanted_after"].match(after) is not None

    first = next((place for place, each in enumerate(values) if is_plain(each)), None)
    if first is None:
        return []
    for earlier, later in reversed(list(pairwise(values[: first + 1]))):
        gap = folded[earlier.end : later.start].replace(fold(later.option), "")
        if not (earlier.is_sold and earlier.option != later.option and LIST_JOINER.fullmatch(gap)):
            break
        first -= 1
    return values[first:]


def _outside_names(parsed: Parsed, folded: str) -> str:
    """The green of "Green Tea" is no option."""
    for mention in (each for each in parsed.items if each.end - each.start > 1):  # The 枕 of 低枕 is part of one.
        folded = folded[: mention.start] + "□" * (mention.end - mention.start) + folded[mention.end :]
    return folded


def _before_a_name(parsed: Parsed, end: int) -> bool:
    """In "the size 42 shoes", the value describes what they have."""
    return any(
        re.fullmatch(r"[ 码号色的]*", parsed.whole.folded[end : each.start])
        for each in parsed.items
        if each.start >= end
    )


def _lead(before: str) -> str:
    """Whether the words just before a value ask for it or turn it down."""
    before = before.rstrip(" :")
    for _ in range(ARTICLES + 1):
        for cue in ("unwanted", "wanting"):
            if any(match.end() == len(before) for match in cues[cue].finditer(before)):
                return cue
        article = next((match for match in cues["article"].finditer(before) if match.end() == len(before)), None)
        if article is None:
            break
        before = before[: article.start()].rstrip()
    return ""


def _size_by_description(parsed: Parsed, folded: str, asked: str | None, *, has_wish: bool) -> dict[str, str]:
    if cues.has("own_size", folded):
        return {"size": AS_BEFORE}
    for down, up in (("size_down", "size_up"), *([("too_big", "too_small")] if asked == "size" else [])):
        if match := cues[down].search(folded) or cues[up].search(folded):
            steps = (1 + cues.has("two_sizes", folded)) * (-1 if match.re is cues[down] else 1)
            vague = re.fullmatch(r"\w+er (size|one)|.*点.*", match[0]) and asked != "size"
            words = parsed.whole.text[match.start() : match.end()]
            return {"size": WANTED} if vague else {"size_step": str(steps), "size_words": words}
    if cues.has("own_taste", folded) and not has_wish:
        return {"replacement": AS_BEFORE}
    if cues.has("same_size", folded) and not has_wish:
        return {"replacement": SAME}
    return {"size": WANTED} if cues.has("size_words", folded) and not has_wish else {}


def _another_product(parsed: Parsed, folded: str, own: int | None, asked: str | None) -> dict[str, str]:
    for mention in parsed.products:
        is_theirs = any(each.start <= mention.start and mention.end <= each.end for each in parsed.items)
        answers = asked == "replacement" or (asked == "size" and not is_theirs)
        is_wanted = folded[mention.start] != " " and (answers or is_asked_for(parsed, mention.start))
        if is_wanted and own is not None and own not in mention.keys and len(mention.keys) == 1 and not mention.weak:
            [product] = search.load(mention.keys)
            offered = {value for variant in product.variants.all() for value in variant.options.values()}
            values = [value for _, value in options.find(folded[max(0, mention.start - 12) :], offered)]
            return {"replacement": product.name, "product": str(product.pk), "options": ", ".join(values)}
    return {}


def _in_words(parsed: Parsed, folded: str, asked: str | None) -> dict[str, str]:
    if cues.has("same_again", folded):
        return {"replacement": SAME}
    named = _outside_names(parsed, folded)
    if (place := cues.value("free_replacement", named)) and not cues.has("no_replacement", named[place]):
        return {"replacement": parsed.whole.text[place].strip()}
    bare = asked == "replacement" and len(parsed.clauses) == 1 and parsed.whole.guess.label in ("answer", "exchange")
    return {"replacement": parsed.whole.text.strip()} if bare and not parsed.items and not parsed.whole.verbs else {}


def is_asked_for(parsed: Parsed, start: int) -> bool:
    """Whether the name that begins there follows "for" or 换成, after another item's."""
    before = parsed.whole.folded[:start]
    follows_an_item = any(each.start < start for each in parsed.items)
    return (
        follows_an_item
        and re.search(r"(\b(for|with|to)( an?| the| some)?( \w+)? |换成?一?[个件双条]?\w{0,3}?)$", before) is not None
    )
