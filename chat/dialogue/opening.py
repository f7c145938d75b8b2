"""The start of a session: the greeting, and the task that the last one left unfinished."""

from collections.abc import Mapping
from dataclasses import replace

from chat.dialogue.manner import fact, name_of
from chat.planning import Button, Reply
from chat.tasks import declared
from chat.wording import Voice
from chat.wording import orders as words
from customers.models import Customer
from memory import facts
from sessions_app import lifecycle
from sessions_app.models import Session
from sessions_app.state import Request, State
from shop.models import Order
from shop.orders import orders_of

MOST_OFFERS = 2
MENU = ("track_order", "refund", "change_address", "human")


def welcome(customer: Customer, session: Session) -> Reply:
    """The greeting that the portal shows before the first message. It changes nothing."""
    known = facts.current(customer, session)
    spoken = fact(known, "self.language")
    language = session.language or (spoken.value if spoken else "en")
    voice = Voice(language, name_of(customer, known))
    hello = voice.say("hello_again" if has_been_here(customer, session) else "hello")
    if unfinished := carried_over(customer, session):
        orders = {order.number: order for order in orders_of(customer)}
        offer = voice.say("offer_carried", task=title(voice, unfinished[0], orders))
        return Reply(voice.join([hello, offer]), buttons=resume_buttons(voice))
    return Reply(voice.join([hello, voice.say("how_can_i_help")]), buttons=menu(voice))


def is_first_turn(state: State) -> bool:
    return state.status == "initial"


def has_been_here(customer: Customer, session: Session) -> bool:
    return Session.objects.filter(customer=customer, messages__role="customer").exclude(pk=session.pk).exists()


def carried_over(customer: Customer, session: Session) -> tuple[Request, ...]:
    """Requests only, never a proposal: what was proposed last time is checked and shown again before it is done."""
    last = lifecycle.unfinished_state(customer, before=session)
    return tuple(
        replace(request, queued=False)
        for request in (last.requests if last else ())
        if request.intent in declared() and declared()[request.intent].proposes and request.offers < MOST_OFFERS
    )


def title(voice: Voice, request: Request, orders: Mapping[str, Order]) -> str:
    name = voice.say("name", declared()[request.intent])
    order = orders.get(request.order_id or "")
    return voice.say("about", task=name, **words.values(voice, order)) if order else name


def menu(voice: Voice) -> tuple[Button, ...]:
    return tuple(Button(voice.say("button", declared()[name]), f"task:{name}:") for name in MENU if name in declared())


def resume_buttons(voice: Voice) -> tuple[Button, ...]:
    return Button(voice.say("button_resume"), "yes:resume"), Button(voice.say("button_decline"), "no:resume")
