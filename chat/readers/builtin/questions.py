"""Questions about the shop and its products, resolved to the article, rule or products that answer them."""

from collections.abc import Sequence

from chat import commands as c
from chat import goods
from chat.readers.builtin import exchange_words, mentions
from chat.readers.builtin.parsing import Clause, Parsed
from chat.tasks import declared
from chat.understanding import pins
from chat.understanding.models import Pin
from chat.understanding.wordlists import cues
from chat.view import View
from language import lexical, options, thesaurus
from language.amounts import amount_in
from language.data import fold
from shop.articles import aspects
from shop.articles import search as articles
from shop.catalogue import search

RULES = ("rule_refund_time", "rule_returns", "rule_address", "rule_price_protection", "rule_warranty")
LONGEST_FOLLOW_UP = 72  # bytes
MOST_PRODUCTS = 20
ASPECTS: tuple[c.Aspect, ...] = ("stock", "price", "details")
ASPECT_OF: dict[str, c.Aspect] = {"product.stock": "stock", "product.price": "price"}


def about_the_shop(question: str, view: View) -> c.AskPolicy:
    """What staff pinned comes first. A short question such as "and on Sundays?" is then tried within the last topic."""
    state = view.state
    language = lexical.language_of(question) or view.session.language or "en"
    is_short = len(question.encode()) <= LONGEST_FOLLOW_UP
    topic = state.topic if is_short and (state.intent == "policy" or state.in_hand) else ""
    if pin := pins.find(question):
        return c.AskPolicy(question, _article(_pinned(pin, question)))
    hits = articles.search(question, language=language)
    if not hits and (task := declared().get(state.intent or "")) and task.by_item and is_short:
        name = task.wording.get("zh" if language == "zh" else "en", {}).get("offer", "")
        hits = articles.search(f"{name} {question}", language=language)  # "Who pays the postage?", during a return
    follows = topic and (not hits or cues.has("follow_up", fold(question)))
    cited = _answering(topic, language) if follows else []
    if cited and (hit := articles.follow_up(question, topic, cited[0].article_id)):
        return c.AskPolicy(f"{topic} {question}", _article([hit]))
    if hits:
        return c.AskPolicy(question, _article(hits))
    asked = f"{topic} {question}" if topic and not aspects.subject(question) else question
    return c.AskPolicy(asked, rule=next((name for name in RULES if cues.has(name, fold(question))), ""))


def _answering(question: str, language: str) -> list[articles.Hit]:
    return _pinned(pin, question) if (pin := pins.find(question)) else articles.search(question, language=language)


def _pinned(pin: Pin, question: str) -> list[articles.Hit]:
    return articles.pinned(pin.article_id, question) if pin.article_id else []


def _article(hits: list[articles.Hit]) -> c.Article | None:
    return c.Article(hits[0].article_id, hits[0].title, hits[0].answer) if hits else None


def about_products(parsed: Parsed, clauses: Sequence[Clause], label: str, view: View) -> c.Command:
    """From the catalogue if it holds what is meant, and otherwise from the articles."""
    text, folded = parsed.whole.text, parsed.whole.folded
    if parsed.has("restock") and (view.state.intent == "product" or not parsed.products):
        return about_the_shop(text, view)  # The catalogue holds no dates, so without an article it goes to staff.
    if label == "product.buy":
        return _buying(parsed, view)
    telling = [each for each in parsed.products if each.end - each.start > 1] or parsed.products
    named = [key for each in telling for key in each.keys]
    is_a_kind = any(len(each.keys) > 1 for each in parsed.products)
    wearer = exchange_words.wearer(_outside_names(text, parsed), view).get("wearer", "self")
    if parsed.has("which_size") and len(found := _asked_about(named, parsed, "product", view)) == 1:
        return c.AskProduct(tuple(found), ("stock", "details"), wearer=wearer)
    if label == "product.recommend" and (is_a_kind or not named or not (parsed.has("stock") or parsed.has("price"))):
        found = _of_that_kind(named, folded) or search.described(text, MOST_PRODUCTS)
        if not (found or thesaurus.find(folded)) and parsed.has("anything") and search.exists():
            hints = [*(each.text for each in parsed.clauses[1:3]), goods.tastes(view.facts, wearer)]
            found = next(filter(None, (search.described(each, MOST_PRODUCTS) for each in hints)), [])
            if not found:
                return c.AskPolicy(text, rule="what_kind")
        if found:
            wish = f"{view.state.topic} {text}" if view.state.question == "product_kind" else text
            budget = amount_in(wish) if cues.has("budget", fold(wish)) else None
            wearer = exchange_words.wearer(wish, view).get("wearer", wearer) if wish != text else wearer
            return c.Recommend(tuple(found), _options(folded, found, parsed), budget, wearer)
    elif found := _asked_about(named, parsed, label, view):
        return _question_on(found, parsed, clauses, label, wearer, view)
    policy = about_the_shop(parsed.words(clauses), view)
    if policy.article or policy.rule or not search.exists():
        return policy
    unnamed = parsed.has("pronoun") and not thesaurus.find(folded)
    rule = "which_product" if unnamed else "not_in_catalogue" if label != "product" else ""
    return c.AskPolicy(policy.question, rule=rule)


def _buying(parsed: Parsed, view: View) -> c.Command:
    """What they name, as they bought it; or else what was last shown, or is in their latest order."""
    keys = [key for each in parsed.items for key in each.keys]
    named = [key for each in parsed.products for key in each.keys]
    shown = list(view.state.products) if view.state.intent == "product" else []
    if not (keys or named or shown or thesaurus.find(parsed.whole.folded)):
        keys = [(order.number, at) for order in list(view.orders.values())[:1] for at in range(len(order.items))]
    bought = [search.variant_of(order.items[index]) for number, index in keys if (order := view.order(number))]
    variants = [each for each in bought if each]
    if not (found := list(dict.fromkeys([each.product_id for each in variants] or named or shown))):
        return c.AskPolicy(parsed.whole.text, rule="cannot_order")
    as_bought = tuple(variants[0].options.values()) if len(variants) == 1 else ()
    options = _options(parsed.whole.folded, found, parsed) or as_bought if len(found) == 1 else ()
    return c.AskProduct(tuple(found), ("price", "stock"), options, buying=True)


def _of_that_kind(named: list[int], folded: str) -> list[int]:
    """Those named, then the rest of their kind: "hiking socks" need not be called that."""
    kinds = [folded[kind.start : kind.end] for kind in thesaurus.find(folded)[-1:]] if named else []
    alike = {pk: (name, ()) for kind in kinds for pk, name in search.names(kind, MOST_PRODUCTS)}
    others = [pk for kind in kinds for each in mentions.find(kind, alike) for pk in each.keys]
    return list(dict.fromkeys([*named, *others])) if kinds or len(named) > 1 else []


def _asked_about(named: list[int], parsed: Parsed, label: str, view: View) -> list[int]:
    """Of several that fit, a question on details is about the one that they bought, or were just shown."""
    meant = _meant(parsed, label, view) if not named or (len(named) > 1 and label == "product") else []
    found = [each for each in named if each in meant] or named or meant
    return list(dict.fromkeys(found or (search.described(parsed.whole.text, 3) if label == "product.stock" else [])))


def _question_on(
    found: list[int], parsed: Parsed, clauses: Sequence[Clause], label: str, wearer: str, view: View
) -> c.Command:
    about: list[c.Aspect] = [name for name in ASPECTS if parsed.has(name)]
    asked = set(lexical.terms(_outside_names(parsed.whole.folded, parsed))) if set(about) <= {"details"} else set()
    asking = [each for each in parsed.clauses if each.guess.family != "memory"]  # "I'm a 41, and is there a 38?"
    stated = "".join(each.folded if each in asking else " " * len(each.folded) for each in parsed.clauses)
    options = _options(stated, found, parsed) or (
        _options(parsed.whole.folded, found, parsed) if wearer == "self" else ()
    )
    for_stock = label == "product.stock" and bool(options or (parsed.products and not parsed.has("how_many")))
    lines = goods.entry(search.load(found)[0]) if asked and len(found) == 1 and not for_stock else []
    details = tuple(line for line in lines if any(len(term) > 1 for term in asked.intersection(lexical.terms(line))))
    about = ["details"] if details else about or [ASPECT_OF.get(label, "details")]
    if about == ["details"] and not details and (policy := about_the_shop(parsed.words(clauses), view)).article:
        return policy
    return c.AskProduct(tuple(found), tuple(about), options if about != ["details"] else (), wearer, details)


def _meant(parsed: Parsed, label: str, view: View) -> list[int]:
    """With no product named: the one that they bought and name, or the ones last shown."""
    state = view.state
    keys = [key for each in parsed.items for key in each.keys]
    keys = keys or [
        (state.order_id, line.index) for line in state.items if state.order_id and state.intent != "product"
    ]
    if not parsed.items and (thesaurus.find(parsed.whole.folded) or _names_something_else(parsed, label, view)):
        return []
    bought = (search.variant_of(order.items[index]) for number, index in keys if (order := view.order(number)))
    return [each.product_id for each in bought if each] or list(state.products)


def _options(folded: str, products: Sequence[int], parsed: Parsed) -> tuple[str, ...]:
    folded = _outside_names(folded, parsed)
    variants = [each for product in search.load(products[:MOST_PRODUCTS]) for each in product.variants.all()]
    found = [
        value for _, value in options.find(folded, {value for each in variants for value in each.options.values()})
    ]
    unlisted = [match[0] for match in options.cues["colour"].finditer(folded)] if len(products) == 1 else []
    return tuple(dict.fromkeys(found or unlisted))


def _outside_names(text: str, parsed: Parsed) -> str:
    for mention in parsed.products:
        text = text[: mention.start] + " " * (mention.end - mention.start) + text[mention.end :]
    return text


def _names_something_else(parsed: Parsed, label: str, view: View) -> bool:
    """A question on stock or price with a word left over, which is no option of the products last shown."""
    if label not in ("product.stock", "product.price") or parsed.has("pronoun") or parsed.has("own_size"):
        return False
    rest = options.cues["colour"].sub("", parsed.whole.folded)
    for cue in (
        "stock",
        "price",
        "size",
        "question",
        "asking",
        "follow_up",
        "small_words",
        "numbers",
        "counter",
        "filler",
    ):
        rest = cues[cue].sub("", rest)
    return len("".join(filter(str.isalpha, rest)).encode()) > 3 and not _options(rest, view.state.products, parsed)
