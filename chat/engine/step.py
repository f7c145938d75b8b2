"""A turn so far: the new state, and what there is to say. Each part of the engine takes one and returns one."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from chat.commands import Article
from chat.tasks import Task, declared
from chat.wording.speech import BREAK, Button, Items, Say
from memory.in_chat import Offer
from sessions_app.state import State
from shop.models import Order, Product

Result = Literal["chatted", "answered", "asked", "not_understood", "done", "handed_over"]
MOST_TIMES = 2  # that one question is put


@dataclass(frozen=True)
class Step:
    state: State
    says: tuple[Say, ...] = ()
    buttons: tuple[Button, ...] = ()
    cards: tuple[Order, ...] = ()
    products: tuple[Product, ...] = ()
    picker: Items | None = None
    articles: tuple[Article, ...] = ()
    fact_ids: tuple[int, ...] = ()  # the memories that the reply relies on
    noted_ids: tuple[int, ...] = ()  # those that it says have just been kept
    message_ids: tuple[int, ...] = ()  # the earlier messages that it quotes
    told_news: tuple[int, ...] = ()  # the unread messages that it passes on

    offer_to_remember: Offer | None = None  # put as a question only if the reply asks nothing else
    fresh: dict[str, Order] = field(default_factory=dict)  # the orders read from the shop in this turn
    result: Result = "chatted"
    mood: str = ""
    handoff: str = ""  # the reason, once the turn asks for a person
    acted: bool = False  # something was changed, so the reply is never discarded
    remembered: bool = False  # something about the customer was noted or withdrawn
    recalled: bool = False  # something from an earlier visit was used
    unsaved: bool = False  # they stated something that was not kept
    spared: bool = False  # a memory spared them a question
    unanswered: bool = False  # staff should write an article or teach a phrase
    leaving: bool = False  # nothing more is asked

    @property
    def task(self) -> Task | None:
        """The task in hand."""
        return declared().get(self.state.in_hand.intent) if self.state.in_hand else None

    def but(self, **changes: Any) -> "Step":
        return replace(self, **changes)

    def set(self, **changes: Any) -> "Step":
        """With these fields of the state changed."""
        return replace(self, state=replace(self.state, **changes))

    def say(self, key: str, task: str | None = None, /, **values: Any) -> "Step":
        return self.add(Say(key, task, values))

    def add(self, *says: Say) -> "Step":
        return replace(self, says=(*self.says, *says))

    def paragraph(self) -> "Step":
        return self.add(BREAK) if self.says else self

    def offer(self, *buttons: Button) -> "Step":
        """Buttons that ask nothing."""
        return replace(self, buttons=(*self.buttons, *buttons))

    def ask(self, question: str, *buttons: Button, options: tuple[str, ...] = ()) -> "Step":
        """Notes what this reply asks for, so that the next message is read as its answer."""
        times = self.state.times_asked | {question: self.state.times_asked.get(question, 0) + 1}
        return self.set(question=question, options=options, times_asked=times).offer(*buttons)

    def may_ask(self, question: str) -> bool:
        return self.state.times_asked.get(question, 0) < MOST_TIMES

    def show(self, order: Order) -> "Step":
        return replace(self, cards=(*(each for each in self.cards if each.pk != order.pk), order))

    def quoting(self, message_id: int | None) -> "Step":
        """Notes that the reply rests on an earlier visit's message, so that it is forgotten with it."""
        return replace(self, message_ids=(*self.message_ids, *filter(None, [message_id])), recalled=True)

    def used(self, tool: str, result: str) -> "Step":
        """Records a call to the shop or to memory in the state."""
        state = self.state
        used = tuple(dict.fromkeys([*state.tools_used, tool]))
        return self.set(tools_used=used, tool_results=state.tool_results | {tool: {"result": result}})
