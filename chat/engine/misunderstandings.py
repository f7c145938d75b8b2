"""Yes, no, why, again, never mind, and not being understood: written once, for every task."""

from dataclasses import replace

from django.conf import settings

from chat import staff_on_duty
from chat.commands import DECLINED, Affirm, Clarify, Deny, Drop, Handoff, NotUnderstood, Remark, Resume, Start, Upset
from chat.engine import agenda, choosing, earlier_visits, fields, progress, remembering
from chat.engine.step import Step
from chat.tasks import declared
from chat.view import View
from chat.wording.speech import Button, button, say, task_button
from memory import exclusions
from sessions_app import photos
from sessions_app.models import Message
from sessions_app.state import State
from shop.models import Ticket


def upset(step: Step, view: View, command: Upset) -> Step:
    step = step.but(
        state=progress.with_risk(replace(step.state, upset=True)), mood="angry" if command.angry else "unhappy"
    )
    return step if view.state.question == "complaint" else step.say("sorry")


def affirm(step: Step, view: View, command: Affirm) -> Step:
    before = view.state
    if before.question == "resume":
        return agenda.resume(step, view, Resume())
    if before.question == "person":
        return hand_off(step, view, Handoff())
    if before.question == "request":
        return agenda.start(step, view, Start("request", fields={"wish": before.topic}, words=before.topic))
    if before.question == remembering.MEMORY_OFF and not view.crossed:
        return remembering.switch_off(step, view)
    if before.question == "choice" and len(before.options) == 1:
        told = dict.fromkeys({"wish", "complaint"} & {*declared()[before.options[0]].required}, before.topic)
        return agenda.start(step, view, Start(before.options[0], fields=told, words=before.topic))
    if before.question == "choice":
        return step.say("which_of_them").ask("choice", *map(task_button, before.options), options=before.options)
    if step.task and before.question is None:
        return step.set(times_asked={})
    return step if step.task else step.say("acknowledged")


def deny(step: Step, view: View, command: Deny) -> Step:
    question, proposal = view.state.question, step.state.proposal
    if proposal and proposal.remembered and question == "confirmation":
        suggested = proposal.details.keys() - fields.given(step.state.details).keys() - {"reason", "price_difference"}
        return step.set(details=step.state.details | dict.fromkeys(suggested, DECLINED), proposal=None)
    if step.task and question in ("tax_number", "email"):
        return step.set(details=step.state.details | {question: DECLINED})
    if question == "resume" or (step.task and question not in ("person", remembering.MEMORY_OFF)):
        return agenda.drop(step, view, Drop())
    return step.say("tell_me_more" if question == "choice" else "acknowledged")


def remark(step: Step, view: View, command: Remark) -> Step:
    kind, proposal = command.kind, step.state.proposal
    if kind == "greeting":
        step = step if step.says else earlier_visits.hello(step, view)
        return step if step.state.requests else step.say("how_can_i_help").offer(*earlier_visits.menu())
    if kind in ("goodbye", "later"):
        step = step.say("unfinished_goodbye") if step.task and step.task.proposes else step
        step = step if step.task else step.set(status="finished", phase="closing")
        return step.say("goodbye").but(leaving=True)
    if kind == "hesitate":
        return step.say("take_your_time" if proposal else "no_rush").set(balked=True)
    if kind == "wrong":
        return step.say("what_to_change").set(proposal=None, ticket_draft=None).but(leaving=bool(proposal))
    if kind == "more":
        return step.say("go_on").but(leaving=True).set(stop_reason=step.state.stop_reason or "need_info")
    if kind == "has_photo":
        return step.say("send_photo").offer(button("upload", "upload")).paragraph()
    special = {"why": _why, "repeat": _repeat, "restart": _restart, "sent_photo": _photo}.get(kind)
    step = step.but(mood="pleased") if kind in ("thanks", "praise") else step
    return special(step, view) if special else step.say(f"remark_{kind}")


def clarify(step: Step, view: View, command: Clarify) -> Step:
    if view.state.misunderstandings:
        return admit(step, view, NotUnderstood(command.words))
    offers = dict(zip(("first", "second"), (say("offer", task) for task in command.tasks), strict=False))
    step = step.say("choose" if len(command.tasks) == 2 else "did_you_mean", **offers)
    if step.task is None and len(command.target.orders) == 1:
        [(number, lines)] = command.target.orders.items()
        step = step.set(order_id=number, items=lines)
    step = step.ask(
        "choice", *(Button(say("button", task), f"choose:{task}") for task in command.tasks), options=command.tasks
    )
    return step.set(misunderstandings=1, stop_reason="need_info", topic=command.words)


def admit(step: Step, view: View, command: NotUnderstood) -> Step:
    step = step.but(unanswered=True, result="not_understood")
    step = step.set(misunderstandings=view.state.misunderstandings + 1, topic=command.words, balked=True)
    if step.state.misunderstandings >= progress.TOO_MANY:
        step = choosing.offer_person(step.say("still_lost")).offer(task_button("request"))
        return step.set(stop_reason="too_many_failures")
    if step.task:
        return step.say("not_understood")
    step = step.say("out_of_scope") if command.off_topic else step.say("not_understood").say("how_can_i_help")
    return step.offer(*earlier_visits.menu()).set(stop_reason="out_of_scope")


def hand_off(step: Step, view: View, command: Handoff) -> Step:
    """Staff are briefed on what the customer was trying to do, which says more than that they asked for a person."""
    state = step.state
    queued = next((each for each in state.waiting if each.queued), None)
    step = progress.take(step, queued) if queued and not state.in_hand else step
    goal = step.state.intent if step.state.in_hand or view.state.question == "person" else None
    risk = max(state.risk_level, step.state.risk_level, key=progress.RISKS.index)
    step = progress.move(step, "handed_off", intent=goal or "human", question=None)
    step = step.set(risk_level=max(risk, step.state.risk_level, key=progress.RISKS.index))
    reason = "too_many_failures" if view.state.stop_reason == "too_many_failures" else "requested"
    step = step.but(handoff=reason, result="handed_over", buttons=())
    step = step.say("handing_off" if staff_on_duty.anyone() else "nobody_on_duty")
    return step.say("staff_hours", hours=settings.STAFF_HOURS) if settings.STAFF_HOURS else step


def _why(step: Step, view: View) -> Step:
    question = "person" if step.state.current_step == "refused" else view.state.question
    task = step.task
    step = step.say("why", task.name if task else None, question=question or "")
    return choosing.offer_person(step) if question == "person" else step


def _repeat(step: Step, view: View) -> Step:
    """An open task is put again in full, with its buttons. Anything else is said again as it was."""
    if step.task:
        return step.set(times_asked={})
    last = next((each for each in reversed(view.history) if each.role != Message.Role.CUSTOMER), None)
    if last is None or last.id in exclusions.of(view.customer).withdrawn:
        return step.say("cannot_repeat" if last else "nothing_to_repeat").say("how_can_i_help")
    again = [
        Button(say("verbatim", text=each["label"]), each["action"], each["style"])
        for each in last.extras.get("buttons", ())
    ]
    step = step.say("verbatim", text=last.text).offer(*again).but(message_ids=(last.id,))
    return step.set(question=view.state.question, options=view.state.options)


def _restart(step: Step, view: View) -> Step:
    fresh = State(version=step.state.version, status="consulting", upset=step.state.upset, cases=step.state.cases)
    return (
        step.but(state=progress.with_risk(fresh)).say("restarted").say("how_can_i_help").offer(*earlier_visits.menu())
    )


def _photo(step: Step, view: View) -> Step:
    """With no request under way, it belongs to the one that was filed last."""
    ticket = None if step.task else next((each for each in view.tickets if each.status == Ticket.Status.OPEN), None)
    if ticket and not any(case.outcome == "unfinished" for case in step.state.cases):
        photos.attach(view.session, ticket)
        return step.say("photo_added", ticket=ticket).but(result="done", acted=True)
    if view.state.question == "choice":
        return step.say("photo_kept").ask("choice", *map(task_button, view.state.options), options=view.state.options)
    return step.say("photo_kept") if step.task else step.say("photo_kept").say("photo_what_for")
