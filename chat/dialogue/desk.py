"""What the assistant has in front of it during one turn, and the reply that it is putting together."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from chat.dialogue import cues
from chat.dialogue.manner import voice_for
from chat.planning import Button, OrderCard, Source, Turn
from chat.tasks import Task, declared
from chat.understanding.reading import Reading
from chat.wording import Voice
from memory.conversation import MemoryAnswer
from sessions_app.state import State
from shop import rules
from shop.models import Order, ShopRules, Ticket
from shop.orders import orders_of
from shop.tickets import tickets_of


@dataclass
class Desk:
    turn: Turn
    before: State  # as the last reply left it
    reading: Reading
    text: str  # the message; for a pressed button or a choice, the words that it stands for
    memory: MemoryAnswer | None = None

    fresh: set[str] = field(default_factory=set)  # the orders read from the shop in this turn
    decisions: dict[tuple[str, str], rules.Decision] = field(default_factory=dict)

    namesakes: list[Order] = field(default_factory=list)  # orders that the words fit, the one answered for first

    sentences: list[str] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    cards: dict[str, OrderCard] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    memory_ids: list[int] = field(default_factory=list)
    remembered: bool = False
    unanswered: bool = False
    leaving: bool = False  # the customer said goodbye, so nothing more is asked

    @property
    def state(self) -> State:
        return self.turn.state

    @state.setter
    def state(self, state: State) -> None:
        self.turn.state = state

    @property
    def task(self) -> Task | None:
        """The task in hand."""
        return declared().get(self.state.in_hand.intent) if self.state.in_hand else None

    @property
    def asked_for(self) -> list[Task]:
        """The tasks that the message clearly asks for."""
        return [] if self.reading.unsure else [declared()[name] for name in self.reading.intents if name in declared()]

    @property
    def upset(self) -> bool:
        """Whether this message is angry or complains."""
        reading = self.reading
        complains = "complaint" in reading.intents and not reading.unsure and reading.intents[0] != "memory"
        return reading.angry or complains or ("complaint" not in reading.negated and cues.has("complaining", self.text))

    @cached_property
    def voice(self) -> Voice:
        return voice_for(self.turn)

    @cached_property
    def orders(self) -> dict[str, Order]:
        """This customer's orders by number, newest first. The only way in which the assistant reaches an order."""
        return {order.number: order for order in orders_of(self.turn.customer)}

    @cached_property
    def window_days(self) -> int:
        return ShopRules.current().return_window_days

    @cached_property
    def tickets(self) -> list[Ticket]:
        return tickets_of(self.turn.customer)

    def update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    def tell(self, key: str, task: Task | None = None, /, **values: object) -> None:
        self.sentences.append(self.voice.say(key, task, **values))

    def tell_kindly(self, key: str) -> None:
        """A pleasantry, which a customer who likes it brief is spared."""
        if not self.voice.brief:
            self.tell(key)

    def new_paragraph(self) -> None:
        self.sentences.append("\n")

    def expect(self, question: str, *buttons: Button, options: tuple[str, ...] = ()) -> None:
        """Note what this reply asks for, so that the next message is read as its answer."""
        self.update(question=question, options=options)
        self.buttons = list(buttons)

    def button(self, key: str, action: str) -> Button:
        return Button(self.voice.say(f"button_{key}"), action)

    def task_button(self, name: str, order_id: str | None = None) -> Button:
        return Button(self.voice.say("button", declared()[name]), f"task:{name}:{order_id or ''}")

    def offer_person(self) -> str:
        """The offer, unless another request is about to be started."""
        if any(request.queued for request in self.state.waiting):
            return ""
        self.expect("person", self.task_button("human"))
        return self.voice.say("offer_person")
