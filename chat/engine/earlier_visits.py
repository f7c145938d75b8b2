"""What ties this visit to earlier ones: the greeting, what changed, unfinished requests and what staff promised."""

from dataclasses import replace
from datetime import timedelta

from chat.commands import AskPromise, AskVisit
from chat.engine import progress
from chat.engine.step import Step
from chat.tasks import declared
from chat.view import View
from chat.wording.speech import BREAK, Button, Items, Say, button, say, task_button
from memory import exclusions
from sessions_app import lifecycle, unread
from sessions_app.models import Message, Session
from sessions_app.state import Case, Request, State
from shop import tickets
from shop.models import Ticket

MOST_OFFERS = 2
MENU = ("track_order", "refund", "change_address", "human")
CASES_TOLD = 3
PROMISES_TOLD = 2
PROMISES_LAST = timedelta(days=120)


def greet(view: View) -> Step:
    """What the portal shows before the first message. It changes no state."""
    step = open_visit(Step(view.state), view, greeted=True)
    if unfinished := _unfinished(view.session):
        return step.say("offer_carried", task=_title(view, unfinished[0])).offer(*_resume_buttons())
    return step.say("how_can_i_help").offer(*menu())


def hello(step: Step, view: View) -> Step:
    earlier = Session.objects.filter(customer=view.customer, messages__role=Message.Role.CUSTOMER)
    return step.say("hello_again" if not view.history and earlier.exclude(pk=view.session.pk).exists() else "hello")


def menu() -> list[Button]:
    return [task_button(name) for name in MENU]


def open_visit(step: Step, view: View, *, greeted: bool, chases: bool = False) -> Step:
    """A returning customer first hears the decisions and staff replies that they have not seen."""
    step = hello(step, view) if greeted else step
    for message in unread.take(view.customer, view.session):
        step = step.but(told_news=(*step.told_news, message.pk))
        if chases and any(each.message_id == message.pk for each in view.promises):
            continue  # It is about to be quoted as a promise.
        ticket = next((each for each in view.tickets if each.pk == message.extras.get("ticket")), None)
        told = (
            say("ticket_status", ticket=ticket)
            if ticket
            else say("staff_wrote", date=message.sent_at, quote=message.text)
        )
        step = step.add(BREAK, told, BREAK) if step.says else step.add(told, BREAK)
    return step


def with_carried_over(session: Session, state: State, *, greeted: bool) -> State:
    """The greeting offered the unfinished request, so the first message may be the answer to that."""
    if state.status != "initial" or not (unfinished := _unfinished(session)):
        return state
    first, *rest = unfinished
    return replace(state, waiting=(replace(first, offers=first.offers + greeted), *rest), question="resume")


def offer_to_resume(step: Step, view: View) -> Step:
    """Once a session: someone who lets the offer pass is not asked again."""
    if not step.state.waiting:
        return step
    request, *rest = step.state.waiting
    carried = view.state.status == "initial" and not view.history and request.asked_in != view.message.pk
    if request.offers and not carried:
        return step
    step = step.paragraph().say("offer_carried" if carried else "offer_resume", task=_title(view, request))
    return step.set(waiting=(replace(request, offers=request.offers + 1), *rest)).ask("resume", *_resume_buttons())


def last_time(step: Step, view: View, command: AskVisit) -> Step:
    visit = next((each for each in view.visits if each.cases), None)
    if visit is None and not view.promises:
        step = step.say("no_last_visit" if view.customer.memory_enabled else "off")
    elif visit:
        step = step.say("last_visit", date=visit.at)
        weighty = [each for each in visit.cases if each.outcome != "answered"] or visit.cases
        for case in weighty[-CASES_TOLD:]:
            step = step.add(BREAK, *_case(view, case)).quoting(case.fault_message)
    step = promised(step.paragraph(), view, AskPromise(chasing=False)) if view.promises else step
    return progress.answered(step.paragraph(), "memory")


def promised(step: Step, view: View, command: AskPromise) -> Step:
    """In the very words of staff, so that a promise is never widened."""
    promises = [each for each in view.promises if view.now - each.at < PROMISES_LAST][:PROMISES_TOLD]
    if not promises:
        for ticket in view.tickets[:1]:
            step = step.say("ticket_status", ticket=ticket).add(BREAK)
        if reply := _last_staff_reply(view):
            step = step.say("quoted_us", date=reply.sent_at, quote=reply.text).add(BREAK).quoting(reply.pk)
        step = progress.answered(step.say("no_other_promise" if reply else "no_promise"), "track_refund")
        return step if step.task else step.say("offer_person").ask("person", task_button("human"))
    for promise in promises:
        step = step.say("promised_by" if promise.by else "promised", date=promise.at, by=promise.by, quote=promise.text)
        step = step.say("promise_due", due=promise.due) if promise.due else step
        if command.chasing:
            ticket = tickets.open_promise(
                customer=view.customer,
                message_id=promise.message_id,
                summary=promise.text,
                owner_id=promise.author_id,
                due_at=promise.due,
                session_id=promise.session_id,
                chased=True,
            )
            is_open = ticket.status == Ticket.Status.OPEN
            step = step.say("promise_raised" if is_open else "promise_closed", number=ticket.pk).but(acted=True)
            step = step if is_open else step.offer(task_button("human"))
        step = step.add(BREAK).quoting(promise.message_id)
    return progress.answered(step, "track_refund")


def _last_staff_reply(view: View) -> Message | None:
    replies = view.customer.messages.filter(role=Message.Role.STAFF, sent_at__gt=view.now - PROMISES_LAST)
    reply = replies.order_by("-pk").first()
    return reply if reply and reply.pk not in exclusions.of(view.customer).hidden else None


def _unfinished(session: Session) -> tuple[Request, ...]:
    """Requests only, never a proposal: what was proposed last time is checked and shown again before it is done."""
    last = lifecycle.unfinished_state(session.customer, before=session)
    return tuple(
        replace(request, queued=False)
        for request in (last.requests if last else ())
        if request.intent in declared() and declared()[request.intent].proposes and request.offers < MOST_OFFERS
    )


def _title(view: View, request: Request) -> Say:
    name, order = say("name", request.intent), view.order(request.order_id)
    return say("about", task=name, what=Items(order, request.items)) if order else name


def _resume_buttons() -> list[Button]:
    return [button("resume", "yes:resume"), button("decline", "no:resume")]


def _case(view: View, case: Case) -> list[Say]:
    order = view.order(case.order_id)
    things = list(case.items) or ([item["name"] for item in order.items[:3]] if order else [])
    topic = say("name", case.intent) if case.intent in declared() else say("a_problem")
    said = [say("case_about", task=topic, things=things) if things else say("case", task=topic)]
    said += [say("case_fault", quote=case.fault), BREAK] if case.fault else []
    if ticket := next((each for each in view.tickets if each.pk == case.ticket), None):
        return [*said, say("ticket_status", ticket=ticket)]
    return [*said, say("case_unfinished")] if case.outcome == "unfinished" and case.intent else said
