"""A message with no plain request, no answer and nothing for memory."""

from chat import commands as c
from chat.readers import consent
from chat.readers.builtin import asking, field_words, order_words, questions, remarks, starting, targets
from chat.readers.builtin.asking import Ask
from chat.readers.builtin.parsing import Parsed
from chat.tasks import Task, declared
from chat.understanding.guessing import CERTAIN, SURE
from chat.understanding.wordlists import cues
from chat.view import View

HARMLESS = ("product", "report", "track_order", "track_refund")  # a wrong guess at these changes nothing
LONGEST_SCRAP = 40  # bytes


def read(asks: list[Ask], parsed: Parsed, view: View) -> list[c.Command]:
    state, whole = view.state, parsed.whole
    keeps_one_of_several = len({each.keys for each in parsed.items}) > 1 and not (whole.negated or view.open_tickets)
    if (
        not state.in_hand
        and remarks.gives_up(parsed, view)
        and not (keeps_one_of_several or _tells_a_fault(parsed, view))
    ):
        named = any(starting.is_about(each, parsed) for each in view.open_tickets)
        filed = (
            named if parsed.items else state.current_step == "ticket_created" or (whole.negated and view.open_tickets)
        )
        return starting.start("withdraw", Ask.of_all("withdraw", parsed), parsed, view) if filed else [c.Drop()]
    for_memory = next((each.label for each in asks[:1] if each.family == "memory"), None)
    implied = None if state.in_hand or for_memory else _implied_task(parsed, view)
    if (aside := remarks.remark(parsed)) and not _is_in_passing(aside, parsed) and (parsed.items or not implied):
        return [aside]
    if _tells_a_fault(parsed, view) or (
        _statuses(parsed, view) == {"delivered"} and field_words.may_tell_a_fault(whole)
    ):
        return _taken_for("report", parsed, view)
    chooses_a_remedy = state.question == "choice" and "refund" in state.options
    if chooses_a_remedy and not (state.misunderstandings or implied) and whole.guess.family != "other":
        return [c.Report(c.Target(), whole.text)]
    if implied:
        return starting.start(implied.name, Ask.of_all(implied.name, parsed), parsed, view)
    if for_memory:
        return [c.Remark("heard") if for_memory == "memory.tell" else c.Recall(None)]
    ends_with_yes = state.proposal and consent.agrees(parsed.clauses[-1].folded, None)
    if state.in_hand and (whole.guess.family == "answer" or ends_with_yes):
        objects = cues["no"].match(whole.folded) or whole.has("other_order")
        return [c.Remark("wrong" if objects else "doubtful_yes") if state.proposal else c.NotUnderstood(whole.text)]
    guessed = _best_guess(parsed, view)
    objects = state.current_step == "refused" and isinstance(guessed[0], c.NotUnderstood | c.Clarify | c.Remark)
    return [c.Remark("why")] if objects else guessed


def beside_a_statement(parsed: Parsed, view: View) -> list[c.Command]:
    """As in "I'm a 38, which size of the slippers?" and "I'm a 40, can you fix my order?"."""
    if parsed.products and asking.likeliest(parsed)[:1] == ["product"]:
        return _taken_for("product", parsed, view)
    if view.state.current_step == "refused" and "answer.why" in remarks.labels(parsed):
        return [c.Remark("why")]
    asks_about_an_item = parsed.items and parsed.has("question") and not view.state.in_hand
    return [each for each in _best_guess(parsed, view) if isinstance(each, c.Clarify)] if asks_about_an_item else []


def _tells_a_fault(parsed: Parsed, view: View) -> bool:
    """As in "one is cracked, the other two are fine"."""
    return parsed.has("faulty") and not (
        parsed.whole.negated or parsed.has("negation") or view.state.requests or view.open_tickets
    )


def _best_guess(parsed: Parsed, view: View) -> list[c.Command]:
    whole, guess, likeliest = parsed.whole, parsed.whole.guess, asking.likeliest(parsed)
    if whole.has("when") and _statuses(parsed, view) & {"pending", "shipped"}:
        return _taken_for("track_order", parsed, view)
    if likeliest and likeliest[0] in HARMLESS:
        return _taken_for(likeliest[0], parsed, view)
    if likeliest or (guess.family != "smalltalk" and guess.chances["answer"] < CERTAIN):
        answer = questions.about_the_shop(whole.text, view)
        if answer.article or likeliest[:1] == ["policy"]:
            return [answer]
    in_hand = view.state.intent if view.state.in_hand else ""
    if tasks := tuple(each for each in likeliest if each in declared() and each not in ("memory", in_hand)):
        return [c.Clarify(tasks, targets.find(parsed, view, tasks[0], parsed.clauses)[0], whole.text)]
    if guess.family != "other" and whole.has("question") and asking.substance(parsed) > LONGEST_SCRAP:
        return [c.AskPolicy(whole.text)]  # Nothing answers it, so it is offered to staff.
    if guess.chance >= SURE and (guess.family == "smalltalk" or guess.label == "answer.context"):
        return [c.Remark("heard")]
    return [c.NotUnderstood(whole.text, off_topic=guess.family == "other" and guess.chance >= SURE)]


def _taken_for(family: str, parsed: Parsed, view: View) -> list[c.Command]:
    return starting.commands_for(Ask.of_all(parsed.whole.guess.label_in(family), parsed, SURE), parsed, view)


def _is_in_passing(aside: c.Remark, parsed: Parsed) -> bool:
    """As a greeting is, before something that we could not make out."""
    says_more = asking.substance(parsed) > asking.LONGEST_COURTESY
    unsettled = bool(asking.likeliest(parsed)) or parsed.whole.guess.chance < SURE
    return aside.kind in remarks.IN_PASSING and says_more and unsettled


def _implied_task(parsed: Parsed, view: View) -> Task | None:
    """An order named with no request: "the shoes too" repeats the last task, and "the shoes?" asks where they are."""
    state, whole = view.state, parsed.whole
    short = parsed.is_short or whole.guess.label == "answer"
    if state.intent == "product" and short and (parsed.products or whole.guess.label == "answer"):
        return None
    known = order_words.by_number(whole.folded, list(view.orders.values()))
    numbered = known or order_words.unknown_number(whole.folded, beside_a_product=False)
    listed = order_words.places(whole.folded, len(state.listed))
    if not ((numbered and whole.guess.family != "other") or (short and (parsed.items or listed))):
        return None
    last = declared().get(state.intent or "")
    again = whole.has("as_well") or state.current_step == "refused"
    return last if last and last.order != "none" and (again or not last.proposes) else declared()["track_order"]


def _statuses(parsed: Parsed, view: View) -> set[str]:
    """Of the orders whose items it names in earnest."""
    numbers = {number for each in parsed.items if not each.weak for number, _ in each.keys}
    return set() if parsed.has("light_hearted") else {order.status for order in map(view.order, numbers) if order}
