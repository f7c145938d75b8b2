"""A message that comes while no task is in hand."""

from dataclasses import replace

from chat import commands as c
from chat.readers import consent
from chat.readers.builtin import item_words, order_words, remarks, starting
from chat.readers.builtin.asking import REMEDIES, Ask, families
from chat.readers.builtin.parsing import Parsed
from chat.understanding.guessing import CERTAIN
from chat.view import View
from shop.items import of_ticket
from shop.models import Ticket

LONGEST_BARE_REQUEST = 36  # bytes; a shorter one points at the message before it


def read(asks: list[Ask], parsed: Parsed, view: View) -> list[c.Command]:
    state, negated = view.state, parsed.whole.negated
    if "answer.resume" in remarks.labels(parsed) and (state.requests or all(each.chance < CERTAIN for each in asks)):
        wanted = next((each.family for each in asks if each.family in state.intents), None)
        if wanted or not any(each.by_its_verb for each in asks) or not (state.requests or parsed.items):
            return [c.Resume(wanted)]
    is_a_task = any(each.label == "delivery.wish" or (each.by_its_verb and each.family != "human") for each in asks)
    if parsed.has("pass_on") and not is_a_task:
        wish = "\n".join(
            [*(view.said_before[-1:] if len(view.text.encode()) < LONGEST_BARE_REQUEST else ()), view.text]
        )
        return [c.Start("request", fields={"wish": wish}, words=wish)]
    if _accepts_the_offer(asks, parsed, view):
        return [c.Start(state.options[0], fields={"wish": f"{state.topic}\n{view.text}"}, words=view.text)]
    if part := _part_to_withdraw(asks, parsed, view):
        return [c.Start("withdraw", part, words=view.text)]
    tasks = _without_needless_withdrawal([each for each in asks if each.family != "memory"], parsed)
    tasks = tasks or _chosen(parsed, view)
    if [each.label for each in tasks] == ["complaint.grievance"] and not tasks[0].by_its_verb:
        if state.current_step == "refused":
            return [c.Remark("why")]
        tasks = [] if negated else tasks
    if not (commands := [command for ask in tasks for command in starting.commands_for(ask, parsed, view)]):
        return []
    commands = _in_place_of_a_ticket(commands, parsed, view)
    has_photo = [c.Remark("has_photo")] if "answer.photo" in remarks.labels(parsed) else []
    return [*has_photo, *(c.Drop(task, quietly=True) for task in sorted(negated - families(tasks))), *commands]


def _accepts_the_offer(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """As in "yes please, it hasn't moved for days", after an offer to chase the parcel."""
    offered = view.state.question == "choice" and tuple(view.state.options) == ("delivery",)
    return (
        offered
        and bool(consent.agrees(parsed.clauses[0].folded, None))
        and families(asks) <= {"track_order", "complaint"}
    )


def _part_to_withdraw(asks: list[Ask], parsed: Parsed, view: View) -> c.Target | None:
    """As in "I'm keeping the mug and only returning the lamp", when both are with staff already."""
    going_on = [each for each in asks if each.family in ("refund", "exchange", "repair")]
    if len(going_on) != 1 or len(parsed.items) < 2 or families(asks) - {going_on[0].family, "withdraw"}:
        return None
    chosen = item_words.select(parsed, going_on[0].own, going_on[0].others, going_on[0].family)
    withdrawn = [clause for each in asks if each.family == "withdraw" for clause in each.own]
    kept = [*chosen.kept, *(each for each in parsed.items if any(clause.holds(each) for clause in withdrawn))]
    filed = {
        (ticket.order.number, line.index): (ticket, line)
        for ticket in view.open_tickets
        for line in of_ticket(ticket)
        if ticket.order
    }
    standing = {key for key, (ticket, _) in filed.items() if ticket.kind == going_on[0].family}
    dropped = {key for each in kept for key in each.keys} - {key for each in chosen.wanted for key in each.keys}
    dropped &= filed.keys()
    goes_on = chosen.wanted and all(standing.intersection(each.keys) for each in chosen.wanted)
    if not goes_on or len({filed[key][0] for key in dropped}) != 1:
        return None
    return c.Target({min(dropped)[0]: tuple(filed[key][1] for key in sorted(dropped))})


def _in_place_of_a_ticket(commands: list[c.Command], parsed: Parsed, view: View) -> list[c.Command]:
    """ "Don't resend it, just refund it" is about the items on that ticket, and takes the ticket back."""
    filed = [each for each in view.open_tickets if each.kind in parsed.refused_changes and each.kind in Ticket.REMEDIES]
    start = commands[0]
    if len(filed) != 1 or len(commands) > 1 or not isinstance(start, c.Start) or start.task not in REMEDIES:
        return commands
    order, lines = filed[0].order, of_ticket(filed[0])
    if order is None or start.target.scope or (parsed.items and not starting.is_about(filed[0], parsed)):
        return commands
    named = {line.index for each in start.target.orders.values() for line in each}
    if (
        named - {line.index for line in lines}
        or (named and len(lines) > 1)
        or (start.target.names_something and not named)
    ):
        return commands
    instead = replace(start, target=c.Target({order.number: lines}))
    if all(line.quantity == order.items[line.index]["quantity"] for line in lines):
        return [instead]  # The new remedy takes its place by itself.
    return [c.Start("withdraw", fields={"ticket": str(filed[0].pk)}, words=view.text), instead]


def _without_needless_withdrawal(tasks: list[Ask], parsed: Parsed) -> list[Ask]:
    """A new remedy withdraws the old one by itself."""
    others = [each for each in tasks if each.family != "withdraw"]
    return others if "exchange" in families(others) or (others and parsed.whole.negated) else tasks


def _chosen(parsed: Parsed, view: View) -> list[Ask]:
    """As in "the second" after a choice of tasks, or "only the lamp" after the offer of one."""
    options = view.state.options if view.state.question == "choice" else ()
    if len(options) == 1 and parsed.items and parsed.has("only"):
        return [Ask.of_all(options[0], parsed)]
    return [Ask.of_all(options[place], parsed) for place in order_words.places(parsed.whole.folded, len(options))[:1]]
