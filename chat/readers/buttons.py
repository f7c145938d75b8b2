"""What a pressed button means. Its label is never read: the action alone decides."""

import re

from chat import commands as c
from chat.commands import Reading, Target
from chat.readers.builtin import questions
from chat.tasks import declared
from chat.view import View
from shop.items import Line

PICKED = re.compile(r"(\d{1,4})x([1-9]\d{0,6})")


def read(action: str, view: View) -> Reading:
    kind, _, subject = action.partition(":")
    return Reading.of(_command(kind, subject, view) or c.Remark("stale_button"))


def _command(kind: str, subject: str, view: View) -> c.Command | None:
    """None for a button that no longer applies."""
    state = view.state
    name, _, rest = subject.partition(":")
    if kind == "task" or (kind == "choose" and state.question == "choice" and subject in state.options):
        return _task(name, rest, view)
    if kind == "order":
        target = Target({subject: ()})
        return c.Amend(target) if state.in_hand and state.order_id is None else c.Start("track_order", target)
    if kind == "items":
        number, _, picked = subject.rpartition(":")
        lines = tuple(Line(int(index), int(quantity)) for index, quantity in PICKED.findall(picked))
        return c.Amend(Target({number: lines})) if lines and state.in_hand and state.order_id == number else None
    if kind == "ticket":
        return c.Amend(fields={"ticket": subject}) if subject in state.options else None
    if kind == "settle" and name.isdecimal():
        return c.Settle(int(name), rest == "yes")
    if kind in ("confirm", "decline") and state.proposal and state.proposal.id == subject:
        return c.Confirm(subject) if kind == "confirm" else c.Drop()
    if kind == "unlearn":
        return c.Unlearn(tuple(int(each) for each in subject.split(",") if each.isdecimal()))
    if (kind, subject) == ("yes", "resume") and state.waiting:
        return c.Resume()
    if kind in ("yes", "no") and subject == ":".join([state.question or "", *state.options]):
        return c.Settle(int(rest), kind == "yes") if rest.isdecimal() else c.Affirm() if kind == "yes" else c.Deny()
    return None


def _task(name: str, order_id: str, view: View) -> c.Command | None:
    """After a question of ours, the task is about what the customer had written."""
    if (task := declared().get(name)) is None:
        return None
    words = view.state.topic if view.state.question in ("choice", "request", "person") else ""
    if task.tool == "call_person":
        return c.Handoff()
    if task.tool == "search_articles":
        return questions.about_the_shop(words, view) if words else c.Remark("more")
    if task.tool == "consult_memory":
        return c.Remark("more")
    fields = {field: words for field in task.required if words and field in ("wish", "complaint")}
    return c.Start(name, Target({order_id: ()} if order_id else {}), fields, words)
