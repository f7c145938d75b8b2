"""How to speak to this customer: their name, language, script and style, from what we remember."""

from collections.abc import Sequence

from chat.planning import Turn
from chat.wording import Voice, is_traditional
from customers.models import Customer
from memory.facts import Fact, reply_style

MESSAGES_FOR_SCRIPT = 6


def fact(facts: Sequence[Fact], key: str) -> Fact | None:
    return next((each for each in facts if each.key == key), None)


def name_of(customer: Customer, facts: Sequence[Fact]) -> str:
    """What they asked to be called comes before the name on the account."""
    told = fact(facts, "self.name")
    return told.value if told else customer.name


def voice_for(turn: Turn) -> Voice:
    written = [said.text for said in turn.history[-MESSAGES_FOR_SCRIPT:] if said.role == "customer"]
    return Voice(
        language=turn.language,
        name=name_of(turn.customer, turn.facts),
        brief=reply_style(turn.facts) == "brief",
        traditional=turn.language == "zh" and is_traditional("".join([*written, turn.text])),
        variant=turn.state.version,
    )
