"""Answers from the catalogue, in the light of what is remembered. Nothing is said that the catalogue does not hold."""

from chat import goods
from chat.commands import AskProduct, Recommend
from chat.engine import progress
from chat.engine.step import Step
from chat.view import View
from chat.wording.speech import BREAK, Money, Say, say, task_button
from memory.facts import Fact
from shop.catalogue import search
from shop.models import Product, Variant

SHOWN = 3


def describe(step: Step, view: View, command: AskProduct) -> Step:
    products = search.load(list(command.products[:SHOWN]))
    for product in products:
        variants = list(product.variants.all())
        step = step.add(*_answer(product, variants, command))
        size = goods.size_fact(view.facts, command.wearer, product.name)
        if size and "stock" in command.about and set(command.options).isdisjoint(goods.sizes_of(product)):
            step = _tell_size(step, product, goods.with_any(variants, command.options) or variants, size)
        step = _warn(step, product, goods.clashes(product, view.facts, command.wearer)).add(BREAK)
    step = step.say("cannot_order") if command.buying else step
    return _shown(step.say("all_i_know") if "details" in command.about and not command.details else step, products)


def recommend(step: Step, view: View, command: Recommend) -> Step:
    budget = None if command.budget else goods.budget_fact(view.facts)
    most = command.budget or (goods.amount_in(budget.value) if budget else None)
    fitting: list[tuple[Product, list[Variant], list[Fact]]] = []
    used = [budget] if budget and most else []
    for product in search.load(list(command.products)):
        variants = goods.with_any([v for v in product.variants.all() if goods.in_stock(v)], command.options)
        variants = [each for each in variants if most is None or each.price <= most]
        kept, reasons = goods.suiting(product, variants, view.facts, command.wearer)
        used += reasons
        fitting += [(product, kept, goods.liked(product, kept, view.facts, command.wearer))] if kept else []
    fitting = sorted([each for each in fitting if each[2]] or fitting, key=lambda each: -len(each[2]))[:SHOWN]
    used = list({fact.id: fact for fact in [*used, *(fact for *_, liked in fitting for fact in liked)]}.values())
    step = (
        step.say("going_by", facts=used).but(fact_ids=(*step.fact_ids, *(f.id for f in used)), spared=True)
        if used
        else step
    )
    if not fitting:
        step = step.say("nothing_fits").offer(task_button("human"))
    for position, (product, variants, _) in enumerate(fitting):
        step = step if position else step.say("could_suit")
        step = step.add(BREAK).say(
            "product_line", product=product.name, price=_price(variants), options=goods.options_of(variants)
        )
    return _shown(step.add(BREAK), [product for product, *_ in fitting])


def _answer(product: Product, variants: list[Variant], command: AskProduct) -> list[Say]:
    about = command.about or ("price", "stock", "details")
    told = [say("catalogue_line", line=line) for line in command.details or goods.entry(product)]
    if command.details:
        return [say("product_details", product=product.name, details=told)]
    asked = goods.with_any(variants, command.options)
    stocked = [each for each in asked if goods.in_stock(each)]
    said = [say("product_price", product=product.name, price=_price(stocked or asked or variants))] if variants else []
    if command.options and not stocked:
        said.append(say("out_of_stock_in" if asked else "not_made", product=product.name, wanted=list(command.options)))
        stocked = [each for each in variants if goods.in_stock(each)]
        said += [say("on_offer", options=goods.combinations(stocked))] if stocked else []
    elif "stock" in about or command.options or not stocked:
        counted = any(each.stock is not None for each in stocked)
        key = "sold_out" if not stocked else "in_stock_as" if counted else "listed_as"
        options = goods.combinations(stocked)
        said.append(say(key if options or not stocked else f"{key}_one", options=options))
    return [*said, say("attributes", attributes=told)] if "details" in about and told else said


def _tell_size(step: Step, product: Product, variants: list[Variant], fact: Fact) -> Step:
    if (size := goods.as_sold(fact.value, goods.sizes_of(product), "")) is None:
        return step
    stocked = any(map(goods.in_stock, goods.choose(variants, [size], {})))
    step = step.say("your_size_in_stock" if stocked else "your_size_out_of_stock", fact=fact)
    return step.but(fact_ids=(*step.fact_ids, fact.id), spared=True)


def _warn(step: Step, product: Product, clashes: list[tuple[Fact, str]]) -> Step:
    for word, fact in {word: fact for fact, word in clashes}.items():
        step = step.say("warning", product=product.name, word=word, fact=fact).but(fact_ids=(*step.fact_ids, fact.id))
    return step


def _price(variants: list[Variant]) -> Say:
    low, high = (Money(pick(each.price for each in variants), variants[0].product.currency) for pick in (min, max))
    return say("verbatim", text=low) if low == high else say("price_range", low=low, high=high)


def _shown(step: Step, products: list[Product]) -> Step:
    step = step.but(products=tuple(products)).set(products=tuple(each.pk for each in products))
    return progress.answered(step.used("search_products", "ok" if products else "empty"), "product")
