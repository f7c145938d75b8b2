"""What a message can mean. A reader turns text into these, and the engine never sees the text."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from memory.extraction import Candidate, Question
from memory.extraction import Target as MemoryTarget
from shop.items import Line

# Values that a field can have in place of the customer's own.
WANTED = ""  # they want it filled, but did not say with what: "a different size"
DECLINED = "?"  # they turned down the value that we remembered
AS_BEFORE = "^"  # "the same as last time"
SAME = "="  # an exchange for a new one of the same
Aspect = Literal["stock", "price", "details"]
FaultKind = Literal["defect", "fit", "dislike"]
Scope = Literal["", "all", "some"]  # "all" is the whole order, and "some" are items that were not named


@dataclass(frozen=True)
class Target:
    """Which order and items the words point at. With nothing set, they point at none."""

    orders: dict[str, tuple[Line, ...]] = field(default_factory=dict)  # each that fits, with the items named in it
    scope: Scope = ""
    every: bool = False  # "both", "all my orders"
    excluded: tuple[str, ...] = ()
    unknown_number: str = ""
    unknown_item: bool = False

    @property
    def names_something(self) -> bool:
        return bool(self.orders or self.every or self.excluded or self.unknown_number or self.unknown_item)


@dataclass(frozen=True)
class Start:
    """Do a task of chat/tasks. `words` is the request as the customer put it, for the ticket."""

    task: str
    target: Target = field(default_factory=Target)
    fields: dict[str, str] = field(default_factory=dict)
    words: str = ""


@dataclass(frozen=True)
class Amend:
    """Answer or correct the task in hand."""

    target: Target = field(default_factory=Target)
    fields: dict[str, str] = field(default_factory=dict)
    words: str = ""


@dataclass(frozen=True)
class Drop:
    """Give up a task: the one named, or else the one in hand. `quietly` when another takes its place."""

    task: str | None = None
    quietly: bool = False


@dataclass(frozen=True)
class Resume:
    task: str | None = None


@dataclass(frozen=True)
class Confirm:
    """Consent to one proposal. `checks` lets it through only for its own button or a plain yes."""

    proposal: str


@dataclass(frozen=True)
class Affirm:
    """Yes, to the open question."""


@dataclass(frozen=True)
class Deny:
    """No, to the open question."""


@dataclass(frozen=True)
class Report:
    """Something is wrong with an item, and no remedy was asked for."""

    target: Target
    words: str
    kind: FaultKind = "defect"
    wants_remedy: bool = True
    again: bool = False  # it happened before; `words` is empty if that is all they said


@dataclass(frozen=True)
class Clarify:
    """One of these tasks was probably meant."""

    tasks: tuple[str, ...]
    target: Target
    words: str


@dataclass(frozen=True)
class Prove:
    """A guest gives an order's number, its e-mail address or phone number, or both."""

    number: str = ""
    contact: str = ""


@dataclass(frozen=True)
class Article:
    id: int
    title: str
    answer: str


@dataclass(frozen=True)
class AskPolicy:
    """A question about the shop, with the article or else the shop's rule that answers it."""

    question: str
    article: Article | None = None
    rule: str = ""


@dataclass(frozen=True)
class AskProduct:
    products: tuple[int, ...]
    about: tuple[Aspect, ...] = ()
    options: tuple[str, ...] = ()  # as the catalogue spells them
    wearer: str = "self"
    details: tuple[str, ...] = ()  # the lines of its entry that bear on the question
    buying: bool = False  # they want us to place the order


@dataclass(frozen=True)
class Recommend:
    products: tuple[int, ...]  # those of the kind asked for, likeliest first
    options: tuple[str, ...] = ()
    budget: Decimal | None = None
    wearer: str = "self"


@dataclass(frozen=True)
class AskVisit:
    """What was the last visit about?"""


@dataclass(frozen=True)
class AskPromise:
    """What did staff undertake, and where is it?"""

    chasing: bool = True


@dataclass(frozen=True)
class Remember:
    statements: tuple[Candidate, ...] = ()
    private: bool = False  # "don't save that"
    passing: tuple[Candidate, ...] = ()  # they look like statements, and are only part of a request


@dataclass(frozen=True)
class Recall:
    question: Question | None


@dataclass(frozen=True)
class Forget:
    target: MemoryTarget | None


@dataclass(frozen=True)
class Unlearn:
    """What we said that we would remember is not right."""

    fact_ids: tuple[int, ...]


@dataclass(frozen=True)
class Settle:
    """The customer's word on a memory that we offered to keep or lift."""

    candidate: int
    agreed: bool


@dataclass(frozen=True)
class StopRemembering:
    pass


@dataclass(frozen=True)
class Handoff:
    pass


@dataclass(frozen=True)
class Upset:
    angry: bool


@dataclass(frozen=True)
class Remark:
    """Something that asks for no work: a courtesy, or a word about the conversation itself."""

    kind: Literal[
        "greeting",
        "thanks",
        "praise",
        "goodbye",
        "identity",
        "chat",
        "more",
        "later",
        "hesitate",
        "doubtful_yes",
        "unknown",
        "wrong",
        "why",
        "repeat",
        "restart",
        "has_photo",
        "sent_photo",
        "heard",
        "stale_button",
    ]


@dataclass(frozen=True)
class Answer:
    """A model's own words, which have passed its guards."""

    text: str
    articles: tuple[Article, ...] = ()
    fact_ids: tuple[int, ...] = ()
    orders: tuple[str, ...] = ()
    products: tuple[int, ...] = ()


@dataclass(frozen=True)
class NotUnderstood:
    words: str
    off_topic: bool = False


Command = (
    Start
    | Amend
    | Drop
    | Resume
    | Confirm
    | Affirm
    | Deny
    | Report
    | Clarify
    | Prove
    | AskPolicy
    | AskProduct
    | Recommend
    | AskVisit
    | AskPromise
    | Remember
    | Recall
    | Forget
    | Unlearn
    | Settle
    | StopRemembering
    | Handoff
    | Upset
    | Remark
    | Answer
    | NotUnderstood
)

_INTENTS: dict[type, str] = {
    Report: "repair",
    AskPolicy: "policy",
    AskProduct: "product",
    Recommend: "product",
    AskPromise: "track_refund",
    Handoff: "human",
    NotUnderstood: "other",
    **dict.fromkeys((AskVisit, Remember, Recall, Forget, Unlearn, StopRemembering), "memory"),
    **dict.fromkeys((Amend, Drop, Resume, Confirm, Affirm, Deny, Prove, Settle), "answer"),
}


def only_asks(command: Command) -> bool:
    tracks = isinstance(command, Start) and command.task in ("track_order", "track_refund")
    return tracks or isinstance(command, AskPolicy | AskProduct | Recommend | Recall)


@dataclass(frozen=True)
class Reading:
    """A reader's result. `understood` names what was asked for, main intent first."""

    commands: tuple[Command, ...]
    understood: tuple[str, ...]

    @classmethod
    def of(cls, *commands: Command, otherwise: str = "answer") -> "Reading":
        intents = (each.task if isinstance(each, Start) else _INTENTS.get(type(each)) for each in commands)
        named = ("other" if each == "request" else each for each in intents if each)
        return cls(commands, tuple(dict.fromkeys(named)) or (otherwise,))
