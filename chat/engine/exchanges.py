"""What an exchange is for: the size or variant wanted, checked against the catalogue and filled in from memory."""

from dataclasses import replace

from chat import goods
from chat.commands import AS_BEFORE, DECLINED, SAME, WANTED
from chat.engine.fields import Filled, given
from chat.view import View
from chat.wording.speech import Money, Say, say
from language.options import is_size, label
from shop import items
from shop.catalogue import search
from shop.items import Line
from shop.models import Order, Variant


def settle(filled: Filled, view: View, order: Order, lines: tuple[Line, ...]) -> Filled:
    item = order.items[lines[0].index] if lines else {"name": ""}
    bought = search.variant_of(item) if len(lines) == 1 else None
    options = bought.options if bought else item.get("options") or {}
    filled = _with_taste(_with_size(filled, view, item["name"], options, bought), view, bought)
    details = filled.details
    wanted = goods.values_in(*(given(details).get(name, "") for name in ("size", "replacement")))
    if filled.missing:
        return _asking(filled, filled.missing, bought)
    if not wanted and details.get("replacement") != SAME and details.get("fault_kind") != "defect":
        return _asking(filled, "replacement", bought)
    if not wanted:
        filled = filled.having(like_for_like="yes")
        same = ", ".join(order.items[line.index]["name"] for line in lines)
        filled = filled.having(replacement=f"{same} ({', '.join(options.values())})" if bought and options else same)
    if other := search.load([int(details["product"])]) if "product" in details else None:
        variants = list(other[0].variants.all())
        return _from_catalogue(filled, variants, {}, goods.values_in(details.get("options", "")), order, lines[0])
    if bought is None:
        return filled
    return _from_catalogue(filled, list(bought.product.variants.all()), options, wanted, order, lines[0])


def lesson(filled: Filled, view: View, order: Order, lines: tuple[Line, ...]) -> dict[str, str]:
    """The size to remember, should staff approve."""
    size, wearer = given(filled.details).get("size"), filled.details.get("wearer", "self")
    name = order.items[lines[0].index]["name"] if len(lines) == 1 else ""
    if wearer == "self" and goods.for_children(name):  # With a son or daughter known, it may be either's or neither's.
        wearer = goods.SOMEONE if any(goods.is_a_child(each.subject) for each in view.facts) else goods.CHILD
    if "size" in filled.remembered or not size or wearer == goods.SOMEONE:
        return {}
    attributes = goods.size_attributes(name)
    return {f"{wearer}.{attributes[0]}": size} if attributes else {}


def _with_size(filled: Filled, view: View, name: str, options: dict[str, str], bought: Variant | None) -> Filled:
    details, present = filled.details, goods.size_in(options) or filled.details.get("size_bought", "")
    sizes = goods.sizes_of(bought.product) if bought else []
    if steps := int(details.get("size_step") or 0):
        stepped = goods.next_size(present, steps, sizes) if present else None
        return filled.having(size=stepped or details["size_words"])
    without = replace(filled, details={key: value for key, value in details.items() if key != "size"})
    if details.get("size") in given(details).values():
        if not goods.same(details["size"], present) or "replacement" in given(details):
            return filled
        is_faulty = details.get("reason") and details.get("fault_kind") not in ("fit", "dislike")
        return without.having(replacement=SAME) if is_faulty else replace(filled, missing="size")
    asked = "size" in details or details.get("fault_kind") == "fit"
    has_wish = details.get("replacement", WANTED) not in (WANTED, DECLINED)
    has_size = bool(sizes) if bought else bool(present or goods.size_attributes(name) or "size" in details)
    if not has_size or (has_wish and details.get("size") != AS_BEFORE):
        return without
    if not asked and details.get("fault_kind") == "defect":
        return without
    fact = (
        None
        if details.get("size") == DECLINED
        else goods.size_fact(view.facts, details.get("wearer", "self"), name, sizes)
    )
    refused = goods.values_in(present, details.get("refused", ""))
    if fact and (size := goods.as_sold(fact.value, sizes, present)) and not any(goods.same(size, no) for no in refused):
        return replace(filled.having(say("suggest_size", fact=fact), size=size), remembered={"size": fact})
    return replace(filled.having(size=details.get("size", WANTED)), missing="size") if asked else without


def _from_catalogue(
    filled: Filled, variants: list[Variant], present: dict[str, str], wanted: list[str], order: Order, line: Line
) -> Filled:
    """Only a variant that is in stock is proposed. A product that comes in one form takes the wish in words."""
    product, field = variants[0].product, "size" if "size" in given(filled.details) else "replacement"
    offered, size = goods.options_of(variants), filled.details.get("size")
    size_name = next(filter(is_size, offered), None)
    wishes = [label(size_name, each, offered) if size_name and each == size else each for each in wanted]
    chosen = goods.choose(variants, wishes, present)
    if not chosen and len(variants) == 1 and field == "replacement":
        return filled
    if not chosen:
        return _refusing(filled, field, variants, say("not_made", product=product.name, wanted=wanted))
    stocked = [each for each in chosen if goods.in_stock(each)]
    if not stocked:
        rest = [each for each in variants if each.options != present or filled.details.get("fault_kind") != "fit"]
        return _refusing(filled, field, rest, say("out_of_stock", variant=chosen[0]))
    if any(each.options != stocked[0].options for each in stocked):
        return replace(filled.having(_on_offer(stocked)), missing="replacement")
    variant = stocked[0]
    changed = {name: value for name, value in variant.options.items() if present.get(name) != value}
    if present and (
        others := [label(name, value, offered) for name, value in sorted(changed.items()) if name != size_name]
    ):
        filled = filled.having(replacement=", ".join(others))
    if not changed and present:
        return filled.having(say("in_stock", variant=variant))
    return _with_price(filled, variant, order, line)


def _with_price(filled: Filled, variant: Variant, order: Order, line: Line) -> Filled:
    paid = items.share(order, items.count([replace(line, quantity=1)]))
    if paid is None or variant.product.currency != order.currency:
        return filled.having(say("in_stock", variant=variant))
    difference = (variant.price - paid) * line.quantity
    key = "costs_more" if difference > 0 else "costs_less" if difference else "costs_the_same"
    told = say(key, variant=variant, difference=Money(abs(difference), order.currency))
    return filled.having(told, price_difference=f"{difference:.2f}") if difference else filled.having(told)


def _refusing(filled: Filled, field: str, variants: list[Variant], why: Say) -> Filled:
    others = [each for each in variants if goods.in_stock(each)]
    says = (why, _on_offer(others)) if goods.options_of(others) else (why,) if others else (why, say("none_in_stock"))
    return Filled(filled.details, says=says, missing=field)


def _asking(filled: Filled, field: str, bought: Variant | None) -> Filled:
    variants = bought.product.variants.all() if bought else []
    others = [each for each in variants if goods.in_stock(each) and each != bought]
    return replace(filled.having(*([_on_offer(others)] if others else [])), missing=field)


def _on_offer(variants: list[Variant]) -> Say:
    return say("on_offer", options=goods.combinations(variants))


def _with_taste(filled: Filled, view: View, bought: Variant | None) -> Filled:
    """ "In my favourite colour"."""
    if filled.details.get("replacement") != AS_BEFORE:
        return filled
    wearer = filled.details.get("wearer", "self")
    if taste := goods.favourite_option(bought, view.facts, wearer):
        fact, value = taste
        filled = filled.having(say("suggest_size", fact=fact), replacement=value)
        return replace(filled, remembered=filled.remembered | {"replacement": fact})
    return replace(filled, missing="replacement")
