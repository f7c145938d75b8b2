"""What a message tells, asks or withdraws about the customer, and how the assistant words that."""

from collections.abc import Sequence

from chat.dialogue import cues
from chat.dialogue.desk import Desk
from chat.dialogue.manner import language_for
from chat.understanding.reading import Reading, read
from memory import conversation, facts
from memory.facts import Fact

QUESTIONS = ("confirm_lift", "confirm_keep")
MOST_PRESSING = (*QUESTIONS, "forgotten", "known", "quoted", "noted", "held", "off", "unknown", "nothing")
# Attributes whose value is a whole clause of the customer's, and so is quoted.
IN_OWN_WORDS = ("likes", "dislikes", "only", "never", "note", "delivery_note", "family", "reply_style")
LONGEST_QUOTE = 300


def listen(desk: Desk) -> None:
    """Any message may hold a fact, whatever else it asks for. A plain yes or no holds none."""
    turn = desk.turn
    if turn.message.extras.get("action") or desk.reading.act in ("affirm", "deny"):
        return
    answers = [
        conversation.handle(
            turn.customer, turn.session, each, act=_act(read(each.text) if turn.earlier else desk.reading)
        )
        for each in (*turn.earlier, turn.message)
    ]
    desk.memory = min(reversed(answers), key=lambda each: MOST_PRESSING.index(each.kind))
    if _act(desk.reading) in ("tell", "forget"):
        look_again(desk)
    if any(each.kind in ("noted", "forgotten") for each in answers):
        desk.remembered = True
        turn.facts = facts.current(turn.customer, turn.session)
        turn.language = language_for(turn)


def _act(reading: Reading) -> str | None:
    harmless = not reading.unsure or reading.memory_act == "ask"  # Nothing is kept or forgotten on a guess.
    return reading.memory_act if "memory" in reading.intents and harmless else None


def look_again(desk: Desk) -> bool:
    """Put a question about the customer to memory, although it was read as something else."""
    if (desk.memory and desk.memory.kind not in ("nothing", "unknown")) or not cues.has("about_self", desk.text):
        return False
    turn = desk.turn
    found = conversation.handle(turn.customer, turn.session, turn.message, act="ask")
    if found.kind == "known":
        desk.memory = found
    return found.kind == "known"


def settle(desk: Desk) -> bool:
    """Code, not a planner, asks before a hard constraint is lifted, and says what was forgotten."""
    if desk.memory is None or desk.memory.kind not in (*QUESTIONS, "forgotten"):
        return False
    if not all(task.aside for task in desk.asked_for):
        return False
    desk.sentences.append(answer(desk))
    desk.new_paragraph()
    return True


def decide(desk: Desk, *, agreed: bool) -> bool:
    if desk.turn.crossed:
        return False
    conversation.settle(desk.turn.customer, int(desk.before.options[0]), agreed)
    desk.remembered = True
    desk.tell(f"{desk.before.question}_{'yes' if agreed else 'no'}")
    return True


def answer(desk: Desk) -> str:
    """The words for what memory made of the message."""
    memory, voice = desk.memory, desk.voice
    asking = desk.reading.memory_act in ("ask", "forget")
    if memory is None or memory.kind in ("nothing", "unknown"):
        key = "nothing_to_forget" if desk.reading.memory_act == "forget" else "unknown"
        return voice.say(key if asking or (memory and memory.kind == "unknown") else "heard")
    if memory.kind == "quoted":
        desk.remembered = True
        return "\n".join(_quote(desk, quote) for quote in memory.quotes)
    if memory.kind == "noted":
        return _noted(desk, memory.facts)
    if memory.kind == "known":
        desk.memory_ids += [fact.id for fact in memory.facts]
    if memory.kind in QUESTIONS:
        subject = f"{memory.kind}:{memory.candidate_id}"
        buttons = desk.button("yes", f"yes:{subject}"), desk.button("no", f"no:{subject}")
        desk.expect(memory.kind, *buttons, options=(str(memory.candidate_id),))
    return voice.say(memory.kind, facts=_listed(desk, memory.facts))


def _noted(desk: Desk, learnt: Sequence[Fact]) -> str:
    voice = desk.voice
    others = [fact for fact in learnt if fact.key != "self.name"]
    if not others:
        return voice.say("noted_name" if learnt else "noted_change")
    for_now = all(fact.subject == "order" for fact in others)
    return voice.say("noted_for_now" if for_now else "noted", facts=_listed(desk, others))


def _listed(desk: Desk, known: Sequence[Fact]) -> str:
    *first, last = [_phrase(desk, fact) for fact in known] or [""]
    return desk.voice.say("and").join(filter(None, [desk.voice.say("pause").join(first), last]))


def _phrase(desk: Desk, fact: Fact) -> str:
    voice = desk.voice
    attribute = fact.key.split(".")[1] if "." in fact.key else fact.key
    if attribute == "language":
        return voice.say(f"fact_language_{fact.value}")
    if fact.subject == "self" and voice.knows(f"fact_{attribute}"):
        return voice.say(f"fact_{attribute}", value=fact.value)
    if attribute in IN_OWN_WORDS:
        return voice.say("fact_quoted", value=fact.value)
    return voice.say("fact", label=facts.label(fact.key, voice.language), value=fact.value)


def _quote(desk: Desk, quote: conversation.Quote) -> str:
    text = quote.text if len(quote.text) <= LONGEST_QUOTE else quote.text[:LONGEST_QUOTE] + "…"
    return desk.voice.say(
        "quoted" if quote.role == "customer" else "quoted_us", date=desk.voice.date(quote.at), text=text
    )
