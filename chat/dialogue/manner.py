"""How to speak to this customer: their name, language, script and style, from what we remember."""

from collections.abc import Sequence

from chat.planning import Turn
from chat.wording import Voice, is_traditional
from customers.models import Customer, Language
from language.lexical import language_of
from memory.facts import Fact, reply_style

MESSAGES_FOR_SCRIPT = 6
WORDS_TO_SWITCH_TO_ENGLISH = 3
SURER_THAN_A_HABIT = 0.7


def fact(facts: Sequence[Fact], key: str) -> Fact | None:
    return next((each for each in facts if each.key == key), None)


def name_of(customer: Customer, facts: Sequence[Fact]) -> str:
    """What they asked to be called comes before the name on the account."""
    told = fact(facts, "self.name")
    return told.value if told else customer.name


def language_for(turn: Turn) -> str:
    """The one they asked for, else the one they write in. A stray "yes" in a Chinese chat is not a switch."""
    known = fact(turn.facts, "self.language")
    if known and known.value in Language.values and known.confidence >= SURER_THAN_A_HABIT:
        return known.value
    spoken_before = any(said.role == "customer" for said in turn.history)
    usual = turn.session.language if spoken_before else known.value if known else ""
    written = language_of(turn.text)
    too_little = written is None or (written == "en" and len(turn.text.split()) < WORDS_TO_SWITCH_TO_ENGLISH)
    return usual if usual in Language.values and (too_little or turn.message.extras.get("action")) else turn.language


def voice_for(turn: Turn) -> Voice:
    written = [said.text for said in turn.history[-MESSAGES_FOR_SCRIPT:] if said.role == "customer"]
    return Voice(
        language=turn.language,
        name=name_of(turn.customer, turn.facts),
        brief=reply_style(turn.facts) == "brief",
        traditional=turn.language == "zh" and is_traditional("".join([*written, turn.text])),
        variant=turn.state.version,
    )
