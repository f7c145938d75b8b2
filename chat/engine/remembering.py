"""Telling, asking about and withdrawing what is remembered. A reply says only what was really stored."""

from chat.commands import Forget, Recall, Remember, Settle, StopRemembering, Unlearn
from chat.engine import progress
from chat.engine.step import Step
from chat.view import View
from chat.wording.speech import BREAK, Label, button
from customers import identity
from memory import in_chat

# The question that each reason for an offer leads to.
QUESTIONS = {"lift": "confirm_lift", "consent": "confirm_keep", "doubtful": "confirm_keep"}
MOST_NOTED = 8
MEMORY_OFF = "memory_off"


def remember(step: Step, view: View, command: Remember) -> Step:
    if not view.customer.memory_enabled:
        return step if step.task else step.say("off").paragraph()
    if command.private:
        return step.say("not_kept").paragraph()
    in_chat.disregard(view.message, command.passing)
    noted = in_chat.remember(view.customer, view.message, command.statements)
    step = step.but(offer_to_remember=noted.offer, remembered=bool(noted.kept or noted.ended))
    step = step.but(noted_ids=tuple(fact.id for fact in noted.kept))
    lasting = [fact for fact in noted.kept if fact.subject != "order" and fact.key != "self.name"]
    for_now = [fact for fact in noted.kept if fact.subject == "order"]
    before = step.says
    step = step.say("noted", facts=lasting) if lasting else step
    step = step.say("noted_for_now", facts=for_now) if for_now else step
    if step.says == before and (noted.kept or noted.ended):
        step = step.say("noted_name" if noted.kept else "noted_change")
    elif step.says == before and noted.held and not noted.offer:
        step = step.but(unsaved=True)
    if step.says == before:
        return step
    if kept := [str(fact.id) for fact in (*lasting, *for_now)]:
        step = step.offer(button("unlearn", f"unlearn:{','.join(kept)}"))
    step = step.set(noted=(*step.state.noted, *step.noted_ids)[-MOST_NOTED:])
    return progress.answered(step.used("consult_memory", "ok").paragraph(), "memory", counts=False)


def recall(step: Step, view: View, command: Recall) -> Step:
    if not view.customer.memory_enabled:
        return step.say("off").paragraph()
    known = in_chat.answer(view.customer, view.session, view.message, command.question) if command.question else None
    if known and known.facts:
        step = step.say("known" if all(fact.told for fact in known.facts) else "on_record", facts=list(known.facts))
        step = step.but(fact_ids=(*step.fact_ids, *(fact.id for fact in known.facts)))
    elif known and known.quotes:
        for quote in known.quotes:
            step = step.say("quoted" if quote.role == "customer" else "quoted_us", date=quote.at, quote=quote.text)
            step = step.add(BREAK).quoting(quote.message_id)
    else:
        step = step.say("unknown")
    found = "ok" if known and (known.facts or known.quotes) else "empty"
    return progress.answered(step.used("consult_memory", found).paragraph(), "memory")


def forget(step: Step, view: View, command: Forget) -> Step:
    keys = in_chat.forget(view.customer, view.message, command.target) if command.target else []
    if keys and all("." in key for key in keys):
        step = step.say("forgotten_these", labels=[Label(key) for key in keys])
    else:
        step = step.say("forgotten" if keys else "nothing_to_forget")
    step = step.but(remembered=bool(keys), acted=bool(keys))
    return progress.answered(step.paragraph(), "memory")


def unlearn(step: Step, view: View, command: Unlearn) -> Step:
    gone = in_chat.unlearn(view.customer, view.message, command.fact_ids)
    step = step.say("unlearnt" if gone else "already_settled").but(remembered=gone, acted=gone)
    return progress.answered(step.paragraph(), "memory", counts=False)


def stop(step: Step, view: View, command: StopRemembering) -> Step:
    """Switching memory off deletes it, so the customer is asked."""
    if not view.customer.memory_enabled:
        return step.say("off")
    return step.say("offer_memory_off").ask(
        MEMORY_OFF, button("yes", f"yes:{MEMORY_OFF}"), button("no", f"no:{MEMORY_OFF}")
    )


def switch_off(step: Step, view: View) -> Step:
    identity.switch_memory(view.customer, on=False, actor=None)
    return progress.answered(step.say("switched_off").but(acted=True, remembered=True), "memory")


def settle(step: Step, view: View, command: Settle) -> Step:
    if not in_chat.settle(view.customer, command.candidate, command.agreed):
        return step.say("already_settled").paragraph()
    step = step.say("settled_yes" if command.agreed else "settled_no").but(remembered=True, acted=True)
    return progress.answered(step.paragraph(), "memory", counts=False)


def put_offer(step: Step) -> Step:
    """Beside another question it is buttons only, so that a typed yes has one meaning."""
    if step.offer_to_remember is None or step.handoff:
        return step
    candidate, fact, reason = step.offer_to_remember
    question = QUESTIONS[reason]
    agree = button(question, f"settle:{candidate}:yes")
    if step.state.question:
        return step.paragraph().say(f"{question}_aside", fact=fact).offer(agree)
    step = progress.answered(step, "memory", counts=False).say(question, fact=fact)
    return step.ask(question, agree, button("no", f"settle:{candidate}:no"), options=(str(candidate),))
