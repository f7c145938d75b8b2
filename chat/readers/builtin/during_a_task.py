"""A message that comes while a task is in hand: it answers, corrects, gives up, or turns to something else."""

from chat import commands as c
from chat.readers import consent
from chat.readers.builtin import answering, remarks, starting
from chat.readers.builtin.asking import Ask, families
from chat.readers.builtin.parsing import EDGES, Clause, Parsed
from chat.tasks import Task, declared
from chat.understanding.guessing import CERTAIN, SURE
from chat.understanding.wordlists import cues
from chat.view import View

# Fields that say more about a request, and do not change what it asks for.
BACKGROUND = {"reason", "fault_kind", "wish", "complaint", "wearer"}
HARMLESS = ("smalltalk.thanks", "smalltalk.goodbye", "delivery", "complaint", "complaint.grievance", "policy")


def read(asks: list[Ask], parsed: Parsed, view: View) -> list[c.Command]:
    task = declared()[view.state.intent or ""]
    if cues["bare_cancel"].fullmatch(parsed.whole.folded.strip(EDGES)):
        return [c.Remark("doubtful_yes") if task.name == "cancel_order" else c.Drop()]
    for ask in (each for each in asks if each.family == "withdraw" and _names_a_ticket(task, each, parsed, view)):
        return [c.Drop(quietly=True), *starting.commands_for(ask, parsed, view)]
    asks_plainly = any(each.by_its_verb or each.chance >= CERTAIN or each.own[0].has("question") for each in asks)
    if task.name in parsed.clauses[-1].negated and not (asks_plainly or parsed.items) and parsed.clauses[1:]:
        return [c.Drop(task.name)]  # Whatever came before it: "24 more? Then I won't exchange it."
    amendment = answering.amendment(task, parsed.clauses, parsed, view)
    if (after_yes := _after_a_yes(asks, amendment, parsed, view)) is not None:
        return after_yes
    if _leaves_it_be(asks, parsed, view):
        return [c.Drop(task.name)]
    if _asks_the_amount(parsed, view) and not (amendment and _changes_the_request(amendment, view)):
        return [c.Remark("repeat")]
    if aside := _aside(asks, parsed):
        is_a_value = amendment and answering.asked_field(view) not in answering.FREE_TEXT
        return [amendment if amendment and is_a_value and aside.kind not in ("why", "restart", "later") else aside]
    leaving = [
        each
        for each in asks
        if each.family != "memory" and answering.leaves(each, task, view, amendment, parsed.whole.negated)
    ]
    if families(leaving) == {"withdraw"} and not (view.open_tickets and parsed.items):
        filed = any(each.order and each.order.number == view.state.order_id for each in view.open_tickets)
        means_that = filed and leaving[0].chance >= answering.BEYOND_DOUBT and not parsed.is_short
        return [c.Drop(quietly=True), *starting.commands_for(leaving[0], parsed, view)] if means_that else [c.Drop()]
    leaving = _really_leaving(leaving, parsed, view)
    if leaving:
        rest = [clause for clause in parsed.clauses if not any(clause in each.clauses for each in leaving)]
        stays = rest and any(each not in leaving for each in asks)
        amendment = answering.amendment(task, rest, parsed, view) if stays else None
    commands = [command for ask in leaving for command in starting.commands_for(ask, parsed, view)]
    if not (amendment and _changes_the_request(amendment, view)):
        if _gives_up(task, asks, parsed, view) and (parsed.whole.negated or all(map(c.only_asks, commands))):
            return [c.Drop(task.name, quietly=bool(commands)), *commands]
        if view.state.proposal and not commands and cues["no"].fullmatch(parsed.clauses[0].folded.strip(EDGES)):
            return [c.Remark("hesitate")]  # Whatever follows it, a no must not pass for a reason.
    if amendment and task.change == "exchange" and parsed.has("as_well") and _names_other_items(amendment, view):
        return [c.Start(task.name, amendment.target, amendment.fields, amendment.words), *commands]
    if amendment or commands:
        return [*filter(None, [amendment]), *commands]
    return [c.Resume(task.name)] if "answer.resume" in remarks.labels(parsed) or task.name in families(asks) else []


def _names_a_ticket(task: Task, ask: Ask, parsed: Parsed, view: View) -> bool:
    """By its number, or by its item and a kind other than the one in hand."""
    place = cues.value("ticket_number", parsed.whole.folded)
    kinds = {verb for clause in ask.own for verb in clause.verbs} - {task.name}
    return task.name != "withdraw" and any(
        (place and str(each.pk) == parsed.whole.folded[place])
        or (each.kind in kinds and starting.is_about(each, parsed))
        for each in view.open_tickets
    )


def _after_a_yes(asks: list[Ask], amendment: c.Amend | None, parsed: Parsed, view: View) -> list[c.Command] | None:
    """The consent in the message, and whatever else it asks for. None if the rest may touch the proposal."""
    if (yes := consent.among_other_words(view)) is None or parsed.whole.negated:
        return None
    rest = [
        each
        for each in parsed.clauses
        if not (consent.agrees(each.folded, view.state.intent) or consent.says_yes(each.folded, view))
    ]
    further = [each for each in asks if each.own[0] in rest and each.family != "memory"]
    if not consent.stands_as_a_sentence(view):
        if not all(_is_harmless(each, parsed) or _is_background(each, parsed, view) for each in rest):
            return None
        further = [Ask("policy", "policy", (each,), 1) for each in rest if each.guess.family == "policy"]
    commands = [command for ask in further for command in starting.commands_for(ask, parsed, view)]
    corrects = amendment and _changes_the_request(amendment, view) and not any(each.own[0].further for each in further)
    return None if corrects or not all(consent.leaves_alone(each, view) for each in commands) else [yes, *commands]


def _is_harmless(clause: Clause, parsed: Parsed) -> bool:
    """Thanks, impatience, a question about the shop, or an exclamation before "confirm"."""
    exclaims = clause is not parsed.clauses[-1] and len(clause.text.encode()) <= remarks.LONGEST_LEAD_IN + 1
    exclaims = exclaims and clause.guess.label not in (*remarks.GIVING_UP, "answer.hesitate", "answer.later")
    says_nothing_of_it = clause.guess.label in HARMLESS and clause.guess.chance >= CERTAIN
    return (exclaims or says_nothing_of_it) and not any(map(clause.holds, parsed.items))


def _is_background(clause: Clause, parsed: Parsed, view: View) -> bool:
    """As in "yes resend, I need them for class". It is let pass only where staff have the last word."""
    for_staff = view.state.proposal is not None and view.state.proposal.outcome == "ticket"
    specific = clause.verbs or any(map(str.isdigit, clause.text)) or any(map(clause.holds, parsed.items))
    return (
        for_staff and clause.guess.labels.get("answer.context", 0) >= SURE and not (specific or clause.has("numbers"))
    )


def _leaves_it_be(asks: list[Ask], parsed: Parsed, view: View) -> bool:
    """As in "no, leave it, she needs that rug": what follows is the reason, whatever it names."""
    first, *rest = parsed.clauses
    drops = first.guess.labels.get("answer.drop", 0) >= answering.BEYOND_DOUBT and not any(
        map(first.holds, parsed.items)
    )
    goes_on = any(
        each.verbs or each.has("only") or each.has("question") or each.guess.label == "answer" for each in rest
    )
    wants_more = any(each.chance >= CERTAIN for each in asks) or parsed.has("correcting")
    return bool(view.state.proposal and rest) and drops and not (goes_on or wants_more)


def _asks_the_amount(parsed: Parsed, view: View) -> bool:
    priced = view.state.proposal is not None and view.state.proposal.amount is not None
    return priced and parsed.has("amount_back")


def _aside(asks: list[Ask], parsed: Parsed) -> c.Remark | None:
    guess = parsed.whole.guess
    is_one = guess.label in remarks.REMARKS and guess.chance >= SURE and not any(each.by_its_verb for each in asks)
    first, *rest = parsed.clauses
    says_little = parsed.is_short and not parsed.whole.verbs and all(each.guess.chance < CERTAIN for each in rest)
    if first.guess.labels.get("answer.hesitate", 0) >= CERTAIN and says_little and not parsed.items:
        return c.Remark("hesitate")  # "One moment, the kettle's boiling"
    return remarks.remark(parsed) if is_one else None


def _really_leaving(leaving: list[Ask], parsed: Parsed, view: View) -> list[Ask]:
    """Beside a yes or a "never mind", only a plain further request counts as one."""
    leaving = [each for each in leaving if each.family != "withdraw"]
    if view.state.proposal and (
        consent.agrees(parsed.clauses[0].folded, None) or remarks.surely_gives_up(parsed.clauses[0])
    ):
        leaving = [
            each for each in leaving if each.by_its_verb or each.chance >= CERTAIN or each.own[0].has("question")
        ]
    if view.state.proposal and consent.agrees(parsed.clauses[-1].folded, None) == "yes":
        return [each for each in leaving if each.own[0].further or each.own[0].has("asking")]
    return leaving


def _changes_the_request(amendment: c.Amend, view: View) -> bool:
    return _names_other_items(amendment, view) or bool(amendment.fields.keys() - BACKGROUND)


def _names_other_items(amendment: c.Amend, view: View) -> bool:
    state, named = view.state, amendment.target.orders
    return bool(named) and named not in ({state.order_id: state.items}, {state.order_id: ()})


def _gives_up(task: Task, asks: list[Ask], parsed: Parsed, view: View) -> bool:
    asks_again = any(each.family == task.name and each.by_its_verb for each in asks)
    tells = answering.asked_field(view) in answering.FREE_TEXT and parsed.whole.guess.label not in remarks.GIVING_UP
    first, *rest = parsed.clauses
    takes_it_back = any(map(remarks.surely_gives_up, rest))
    agrees = consent.agrees(first.folded, None) and not takes_it_back
    tells = tells and task.name not in parsed.whole.negated
    return remarks.gives_up(parsed, view) and not (asks_again or tells or (agrees and not parsed.whole.negated))
