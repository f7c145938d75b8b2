"""What is wanted instead of an item: a size, another option, the same again, or something in words."""

import re
from collections.abc import Sequence

from chat import goods
from chat.commands import AS_BEFORE, SAME, WANTED
from chat.readers.builtin.parsing import Parsed
from chat.understanding.wordlists import Span, cues
from chat.view import View
from language import options
from language.data import fold
from memory import extraction
from shop.catalogue import search
from shop.items import Item

ARTICLES = 4  # little words between "for" and the value


def read(parsed: Parsed, spans: Sequence[Span], item: Item | None, view: View, *, asked: str | None) -> dict[str, str]:
    """From these stretches of the message. `asked` names the field that it may be a bare answer to."""
    folded = "".join(
        character if any(start <= at < end for start, end in spans) else " "
        for at, character in enumerate(parsed.whole.folded)
    )
    bought = search.variant_of(item) if item else None
    present = bought.options if bought else (item or {}).get("options") or {}
    on_offer = goods.options_of(list(bought.product.variants.all())) if bought else {}
    fields = _another_product(parsed, folded, bought.product_id if bought else None) or _values(
        parsed, folded, on_offer, present, asked
    )
    if "size" not in fields and "product" not in fields:
        fields |= _size_by_description(parsed, folded, asked, has_wish="replacement" in fields)
    if not fields.keys() & {"size", "size_step", "replacement"} or (
        fields.get("size") == WANTED and asked == "replacement"
    ):
        fields |= _in_words(parsed, folded, asked)
    return fields | wearer(_outside_names(parsed, parsed.whole.text), view)


def wearer(text: str, view: View) -> dict[str, str]:
    """Whose size or taste counts, if not the customer's own."""
    if people := extraction.people(text):
        return {"wearer": people[-1]}
    if not cues.has("someone_elses", fold(text).replace("其他", "")):
        return {}
    earlier = next(filter(None, map(extraction.people, reversed(view.said_before[-3:]))), [goods.SOMEONE])
    return {"wearer": earlier[-1]}


def _values(
    parsed: Parsed, folded: str, on_offer: dict[str, list[str]], present: dict[str, str], asked: str | None
) -> dict[str, str]:
    named = _outside_names(parsed, folded)
    found = options.find(named, {value for values in on_offer.values() for value in values} | set(present.values()))
    sizes = {value for name, values in on_offer.items() if goods.size_in({name: "x"}) for value in values} | {
        goods.size_in(present)
    }
    for pattern in (cues["size"], options.cues["colour"]):
        for match in pattern.finditer(named):
            if not any(start < match.end() and match.start() < end for (start, end), _ in found):
                value = parsed.whole.text[match.start() : match.end()]
                value = value.upper() if re.fullmatch(r"\d?x*[sml]", match[0]) else value.replace("的", "色")
                found.append((match.span(), value))
                sizes |= {value} if pattern is cues["size"] else set()
    listed = {value for values in on_offer.values() for value in values}
    wanted: list[tuple[bool, str]] = []
    refused = []
    for (start, end), value in sorted(found):
        lead, after = _lead(folded[:start]), folded[end:]
        follows = bool(wanted) and wanted[-1][0] and not _before_a_name(parsed, end)
        if (
            lead == "unwanted"
            or re.match(r"(码|号|的)*(不要|太|不合|[大小紧]了)| (is|are|was|were) too", after)
            or (_before_a_name(parsed, end) and lead != "wanting")
        ):
            refused.append(value)
        elif not any(goods.same(value, own) for own in present.values()):
            marked = (
                lead == "wanting"
                or follows
                or cues["wanted_after"].match(re.sub(r"^( |码|的|one)+", "", after)) is not None
            )
            wanted += [(marked, value)] if marked or value in listed or asked else []
    values = [value for marked, value in wanted if marked] or [value for _, value in wanted]
    values = [
        value
        for value in dict.fromkeys(values)
        if value not in refused or any(marked for marked, v in wanted if v == value)
    ]
    size = [value for value in values if value in sizes]
    others = _one_of_each([value for value in values if value not in sizes], on_offer)
    was = [value for value in refused if value in sizes]
    fields = {
        "size": size[-1] if size else "",
        "replacement": ", ".join(others),
        "size_bought": was[0] if was else "",
        "refused": ", ".join(refused),
    }
    return {name: value for name, value in fields.items() if value}


def _one_of_each(values: list[str], on_offer: dict[str, list[str]]) -> list[str]:
    """Of two colours, the later."""
    return list(
        {next((name for name, its in on_offer.items() if value in its), ""): value for value in values}.values()
    )


def _outside_names(parsed: Parsed, folded: str) -> str:
    """The green of "Green Tea" is no option."""
    for mention in parsed.items:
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
    return {"size": WANTED} if cues.has("size_words", folded) and not has_wish else {}


def _another_product(parsed: Parsed, folded: str, own: int | None) -> dict[str, str]:
    for mention in parsed.products:
        is_wanted = folded[mention.start] != " " and is_asked_for(parsed, mention.start)
        if is_wanted and own is not None and own not in mention.keys and len(mention.keys) == 1 and not mention.weak:
            [product] = search.load(mention.keys)
            offered = {value for variant in product.variants.all() for value in variant.options.values()}
            values = [value for _, value in options.find(folded[max(0, mention.start - 12) :], offered)]
            return {"replacement": product.name, "product": str(product.pk), "options": ", ".join(values)}
    return {}


def _in_words(parsed: Parsed, folded: str, asked: str | None) -> dict[str, str]:
    if cues.has("own_taste", folded):
        return {"replacement": AS_BEFORE}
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
