"""Answers about an order, and about the shop."""

from datetime import timedelta

from chat.commands import Answer, AskPolicy
from chat.engine import cases, choosing, progress
from chat.engine.step import Step
from chat.tasks import Task
from chat.view import View
from chat.wording.speech import BREAK, Items, Money, task_button
from customers.vault import references
from shop import items
from shop.catalogue import search
from shop.models import Order, Ticket

LONGEST_TOPIC = 300
LATELY = timedelta(days=14)


def order_status(step: Step, view: View, task: Task, order: Order) -> Step:
    state = step.state
    about, lines = state.details.get("about", "").split(), state.items
    if "paid" in about:
        paid = items.share(order, items.count(lines)) if lines else None
        what = Items(order, lines if paid is not None else items.everything(order))
        step = step.say("you_paid", what=what, paid=Money(order.total if paid is None else paid, order.currency))
    if "address" in about:
        shown = order.address and not view.customer.is_guest
        address = references.store(view.customer, "ADDRESS", order.address) if shown else ""
        step = step.say("order_address" if shown else "no_address", order=order, address=address)
    if about != ["paid"]:
        step = step.say("whereabouts", order=order, when="when" in about)
    for ticket in _live_tickets(view, order) if not about or about == ["when"] else ():
        step = step.add(BREAK).say("ticket_status", ticket=ticket)
    under_way = order.status in (Order.Status.PENDING, Order.Status.SHIPPED) and len(state.requests) == 1
    if under_way and "late" not in about:
        step = step.offer(task_button("delivery", order.number))
    elif order.status == Order.Status.DELIVERED and "missing" in about:
        step = step.say("not_received").offer(task_button("missing_item", order.number), task_button("human"))
    if namesakes := list(filter(None, map(view.order, state.candidates))):
        step = choosing.show(step.add(BREAK).say("namesakes"), namesakes)
    step = cases.note(step, view, task.name, order.number, cases.names(order, lines), outcome="answered")
    step = progress.answered(step.show(order), task.name)
    if under_way and "late" in about:
        step = step.paragraph().say("offer_chase").set(topic=state.words)
        return step.ask("choice", task_button("delivery", order.number), options=("delivery",))
    return step


def _live_tickets(view: View, order: Order) -> list[Ticket]:
    """Those that are open, or were decided lately."""
    theirs = [each for each in view.tickets if each.order_id == order.pk and each.status != Ticket.Status.WITHDRAWN]
    return [each for each in theirs if view.now - (each.decided_at or view.now) < LATELY][:2]


def policy(step: Step, view: View, command: AskPolicy) -> Step:
    step = step.set(topic=command.question[-LONGEST_TOPIC:])
    if article := command.article:
        step = step.say("article", title=article.title, answer=article.answer).but(articles=(*step.articles, article))
    elif command.rule:
        step = step.say(command.rule, rules=view.rules)
        step = step.offer(task_button("human")) if command.rule == "not_in_catalogue" else step
        step = step.ask("product_kind") if command.rule == "what_kind" and not step.task else step
    else:
        return _no_answer(step)
    return progress.answered(step.used("search_articles", "ok").paragraph(), "policy")


def answer(step: Step, view: View, command: Answer) -> Step:
    step = step.say("verbatim", text=command.text).paragraph()
    step = step.but(articles=command.articles, fact_ids=(*step.fact_ids, *command.fact_ids), result="answered")
    shown = list(filter(None, map(view.order, command.orders)))
    for order in shown:
        step = step.show(order)
    if command.products:
        step = step.but(products=tuple(search.load(list(command.products)))).set(products=command.products)
    if len(shown) == 1 and not step.task:
        return progress.answered(step, "track_order", order_id=shown[0].number, items=())
    return step if step.task or not command.articles else progress.answered(step, "policy")


def _no_answer(step: Step) -> Step:
    step = step.used("search_articles", "empty").but(unanswered=True, result="not_understood").say("no_article")
    if step.task:
        return step.paragraph()
    step = progress.finish(step, "answered", intent="policy").set(stop_reason="out_of_scope")
    step = step.say("offer_request") if step.may_ask("request") else step
    return step.ask("request", task_button("request"), task_button("human"))
