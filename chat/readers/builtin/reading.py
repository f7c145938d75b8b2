"""Reads one message, in the light of the open question, into commands."""

from dataclasses import replace

from django.utils import timezone

from chat import commands as c
from chat.commands import Reading
from chat.readers import consent
from chat.readers.builtin import answering, field_words, order_words, questions, remarks, requests, starting, targets
from chat.readers.builtin.field_words import Said
from chat.readers.builtin.parsing import EDGES, Parsed, parse
from chat.readers.builtin.requests import Ask
from chat.tasks import Task, declared
from chat.understanding import phrases
from chat.understanding.guessing import CERTAIN, SURE
from chat.understanding.wordlists import cues
from chat.view import View
from customers.vault import references
from language.amounts import amount_in
from language.data import fold
from memory import extraction
from sessions_app import photos
from shop.models import Ticket

ABOUT_A_PURCHASE = ("exchange", "missing_item", "refund", "cancel_order", "repair", "request")
SHORT = 40  # bytes
# The intents of the API that some labels are reported as.
UNDERSTOOD = {"refund.fault": "repair", "request": "other"}


def read(view: View) -> Reading:
    photo = [c.Remark("sent_photo")] if view.message.extras.get("photos") else []
    if photo and photos.is_caption(view.text):
        return Reading.of(*photo)
    plain = consent.read(view) or consent.refusal(view)
    if plain and (view.state.question or view.state.requests):
        return Reading.of(*photo, plain)
    if not view.state.requests and not view.state.question and consent.agrees(fold(view.text), None) == "nod":
        return Reading(tuple(photo), ("smalltalk",))
    parsed = parse(view.text, view)
    asks = _in_context(requests.find(parsed, view), parsed, view)
    if plain and not (view.state.current_step == "answered" and [each.family for each in asks] == ["cancel_order"]):
        return Reading((*photo, plain), ("smalltalk",))
    memory = _about_memory(parsed, asks, view)
    if any(isinstance(each, c.Recall | c.Forget | c.AskVisit | c.StopRemembering) for each in memory):
        asks = [
            each
            for each in asks
            if each.family != "memory" and (each.by_its_verb or len(asks) > 1) and each.chance >= CERTAIN
        ]
    main = _with_a_task_in_hand(asks, parsed, view) if view.state.in_hand else _afresh(asks, parsed, view)
    proof = _proof(parsed, view)
    if not (main or memory or photo or (proof and view.state.in_hand)):
        main = _otherwise(asks, parsed, view)
    commands = [*photo, *_mood(parsed, asks), *proof, *memory, *main]
    return Reading(tuple(commands), _understood(commands, asks, parsed, view))


def _in_context(asks: list[Ask], parsed: Parsed, view: View) -> list[Ask]:
    """What the message's own values, and the customer's orders and tickets, say more exactly than its words."""
    whole, families = parsed.whole, {each.family for each in asks}
    kinds = {each.kind for each in references.find(whole.text)}

    def only(family: str) -> list[Ask]:
        return [Ask(family, family, parsed.clauses, 1.0)]

    if _chases_a_promise(parsed, asks, view):
        return [Ask("track_refund", "track_refund.promise", parsed.clauses, 1.0)]
    if (
        parsed.items
        and whole.has("as_well")
        and not whole.verbs
        and families <= {"policy", "product"}
        and _is_short(parsed)
        and view.state.intent != "product"
        and not whole.has("question")
    ):
        return []  # "Same for the lamp" repeats the last task.
    about_a_product = (parsed.products and whole.has("stock")) or (
        view.state.intent == "product" and whole.has("follow_up")
    )
    if whole.has("own_size") and about_a_product and not whole.verbs and not view.state.in_hand:
        return [Ask("product", "product.stock", parsed.clauses, 1.0)]
    if whole.has("same_fault") and not families - {"report", "complaint", "memory"} and not view.state.in_hand:
        return [Ask("report", "refund.fault", parsed.clauses, 1.0)]
    if parsed.products and not parsed.items and not view.state.in_hand:  # about something that they have not bought
        possible = [each for each in asks if each.by_its_verb or each.family not in ABOUT_A_PURCHASE]
        if not possible and (asks or whole.has("question")):
            return [Ask("product", whole.guess.label_in("product"), parsed.clauses, SURE)]
        asks = possible
    if "complaint" in whole.negated or parsed.has("light_hearted") or "smalltalk.praise" in remarks.labels(parsed):
        asks = [
            each
            for each in asks
            if each.label != "complaint.grievance" and (each.family != "complaint" or each.by_its_verb)
        ]
    if whole.guess.family == "complaint" and whole.guess.chance >= CERTAIN and whole.verbs - {"human"} == {"complaint"}:
        return asks if "human" in families else only("complaint")  # The rest tells what it is about.
    if view.state.in_hand or not view.orders:
        return asks
    if (
        "ADDRESS" in kinds
        and families <= {"delivery", "track_order", "missing_item", "request", "policy"}
        and not whole.has("question")
    ):
        return only("change_address") if asks or parsed.items or whole.guess.label == "answer" else asks
    if (
        not families & {"invoice", "change_address"}
        and field_words.parcel_number(Said(parsed, parsed.clauses, view)).get("return_parcel", "[")[0] != "["
    ):
        returning = any(each.status == Ticket.Status.OPEN and each.kind in Ticket.REMEDIES for each in view.tickets)
        return (
            only("return_parcel")
            if returning and not families & {"cancel_order", "human"} and not whole.has("question")
            else asks
        )
    if families == {"cancel_order"} and whole.verbs & {"refund", "exchange", "repair"} and _open_tickets(view):
        return only("withdraw")
    return asks


def _afresh(asks: list[Ask], parsed: Parsed, view: View) -> list[c.Command]:
    state = view.state
    resumes = "answer.resume" in remarks.labels(parsed)
    wanted = next((each.family for each in asks if each.family in state.intents), None)
    if resumes and (wanted or not any(each.by_its_verb for each in asks) or (not state.requests and not parsed.items)):
        return [c.Resume(wanted)]
    tasks = [each for each in asks if each.family != "memory"]
    if {each.family for each in tasks} >= {"withdraw", "exchange"} or (
        {"withdraw"} < {each.family for each in tasks} and parsed.whole.negated
    ):
        tasks = [each for each in tasks if each.family != "withdraw"]  # the new remedy withdraws the old one
    if (
        state.question == "choice"
        and not tasks
        and (picked := order_words.places(parsed.whole.folded, len(state.options)))
    ):
        tasks = [Ask(state.options[picked[0]], state.options[picked[0]], parsed.clauses, 1.0)]
    if [each.label for each in tasks] == ["complaint.grievance"] and not tasks[0].by_its_verb:
        if state.current_step == "refused":
            return [c.Remark("why")]
        tasks = [] if parsed.whole.negated else tasks
    commands = [command for ask in tasks for command in _own_or_instead(ask, parsed, view)]
    refused = (
        [c.Drop(task, quietly=True) for task in parsed.whole.negated - {each.family for each in tasks}]
        if commands
        else []
    )
    has_photo = [c.Remark("has_photo")] if commands and "answer.photo" in remarks.labels(parsed) else []
    return [*has_photo, *refused, *commands]


def _own_or_instead(ask: Ask, parsed: Parsed, view: View) -> list[c.Command]:
    """A question that no article answers may be about a product, or about something that they bought."""
    commands = starting.commands_for(ask, parsed, view)
    if ask.family == "report" and commands:
        return _about_a_fault(commands[0], ask, parsed, view)
    unanswered = any(isinstance(each, c.AskPolicy) and not each.article for each in commands)
    if ask.family == "product" and parsed.items and parsed.has("paid"):
        return starting.start(declared()["track_order"], ask, parsed, view)
    if ask.family == "policy" and unanswered:
        verbs = [declared()[verb] for verb in parsed.whole.verbs - {"human"}]
        if parsed.items and len(verbs) == 1:
            return starting.start(verbs[0], ask, parsed, view)
        if parsed.products and not verbs:
            return [questions.about_products(parsed, ask.clauses, parsed.whole.guess.label_in("product"), view)]
    if ask.family == "withdraw" and not _open_tickets(view) and (view.state.waiting or not view.tickets):
        pending = (
            any(order.status == "pending" for order in view.orders.values()) and "cancel_order" in parsed.whole.verbs
        )
        return (
            starting.start(declared()["cancel_order"], ask, parsed, view)
            if pending and not view.state.waiting
            else [c.Drop()]
        )
    return commands


def _with_a_task_in_hand(asks: list[Ask], parsed: Parsed, view: View) -> list[c.Command]:
    task: Task = declared()[view.state.intent or ""]
    aside = remarks.remark(parsed)
    if cues["bare_cancel"].fullmatch(parsed.whole.folded.strip(" .!。")):
        return [c.Remark("doubtful_yes") if task.name == "cancel_order" else c.Drop()]
    if (
        aside
        and parsed.whole.guess.label in remarks.REMARKS
        and parsed.whole.guess.chance >= SURE
        and not any(each.by_its_verb for each in asks)
    ):
        bare_value = answering.asked_field(view) not in answering.FREE_TEXT and answering.amendment(
            task, parsed.clauses, parsed, view
        )
        return [bare_value] if bare_value and aside.kind not in ("why", "restart", "later") else [aside]
    amendment = answering.amendment(task, parsed.clauses, parsed, view)
    leaving = [
        each for each in asks if answering.leaves_the_task(each, task, view, amendment) and each.family != "memory"
    ]
    if [each.family for each in leaving] == ["withdraw"] and (not _open_tickets(view) or not parsed.items):
        return [c.Drop()]
    leaving = [each for each in leaving if each.family != "withdraw"]
    if view.state.proposal and consent.agrees(parsed.clauses[-1].folded, None) == "yes":
        leaving = [each for each in leaving if each.own[0].further or each.own[0].has("asking")]
    rest = [clause for clause in parsed.clauses if not any(clause in each.clauses for each in leaving)]
    amendment = (
        amendment
        if not leaving
        else answering.amendment(task, rest, parsed, view)
        if rest and any(a not in leaving for a in asks)
        else None
    )
    commands = [command for ask in leaving for command in _own_or_instead(ask, parsed, view)]
    narrows = amendment and (
        amendment.fields.keys() - {"reason", "fault_kind", "wish", "complaint", "wearer"}
        or _changes_items(amendment, view)
    )
    if (
        remarks.gives_up(parsed, view)
        and not narrows
        and not any(each.family == task.name and each.by_its_verb for each in asks)
    ):
        free_text = (
            answering.asked_field(view) in answering.FREE_TEXT and parsed.whole.guess.label not in remarks.GIVING_UP
        )
        if not free_text and (not commands or parsed.whole.negated):
            return [c.Drop(task.name, quietly=bool(commands)), *commands]
    if (
        view.state.proposal
        and not (commands or narrows)
        and cues["no"].fullmatch(parsed.clauses[0].folded.strip(EDGES))
    ):
        return [c.Remark("hesitate")]  # Whatever follows it, a no must not pass for a reason.
    if commands and all(map(c.only_asks, commands)) and (yes := consent.before_another_subject(view)):
        return [yes, *commands]
    if amendment or commands:
        return [*filter(None, [amendment]), *commands]
    goes_on = "answer.resume" in remarks.labels(parsed) or any(each.family == task.name for each in asks)
    return [c.Resume(task.name)] if goes_on else []


def _changes_items(amendment: c.Amend, view: View) -> bool:
    named = amendment.target.orders
    return bool(named) and named != {view.state.order_id: view.state.items} and named != {view.state.order_id: ()}


def _otherwise(asks: list[Ask], parsed: Parsed, view: View) -> list[c.Command]:
    """No request, no answer and nothing for memory."""
    state, whole = view.state, parsed.whole
    if not state.in_hand and remarks.gives_up(parsed, view):
        just_filed = state.current_step == "ticket_created" or (whole.negated and _open_tickets(view))
        if just_filed or (parsed.items and _open_tickets(view)):
            return starting.start(
                declared()["withdraw"], Ask("withdraw", "withdraw", parsed.clauses, 1.0), parsed, view
            )
        return [c.Drop()]
    implied = None if state.in_hand or (asks and asks[0].family == "memory") else _implied_task(parsed, view)
    aside, says_more = remarks.remark(parsed), requests.substance(parsed) > requests.LONGEST_COURTESY
    in_passing = (
        aside
        and aside.kind in remarks.IN_PASSING
        and says_more
        and (requests.likeliest(parsed) or parsed.whole.guess.chance < SURE)
    )
    if aside and not in_passing and not (implied and not parsed.items):
        return [aside]
    if _tells_of_something_received(parsed, view):
        return starting.commands_for(Ask("report", whole.guess.label_in("report"), parsed.clauses, SURE), parsed, view)
    if state.question == "choice" and not state.misunderstandings and whole.guess.family != "other":
        return [c.Report(c.Target(), whole.text)]
    if implied:
        return starting.start(implied, Ask(implied.name, implied.name, parsed.clauses, 1.0), parsed, view)
    if asks and asks[0].family == "memory":
        return [c.Remark("heard") if asks[0].label == "memory.tell" else c.Recall(None)]
    return _unsure(parsed, view)


def _unsure(parsed: Parsed, view: View) -> list[c.Command]:
    state, whole = view.state, parsed.whole
    likeliest = requests.likeliest(parsed)
    ends_with_yes = state.proposal and consent.agrees(parsed.clauses[-1].folded, None)
    if state.in_hand and (whole.guess.family == "answer" or ends_with_yes):
        return (
            [c.Remark("wrong" if cues["no"].match(whole.folded) or whole.has("other_order") else "doubtful_yes")]
            if state.proposal
            else [c.NotUnderstood(whole.text)]
        )
    if whole.has("when") and _statuses(parsed, view) & {"pending", "shipped"}:
        likeliest = ["track_order"]
    if likeliest[:1] in (["product"], ["report"], ["track_order"], ["track_refund"]):  # acting on these costs nothing
        return starting.commands_for(
            Ask(likeliest[0], whole.guess.label_in(likeliest[0]), parsed.clauses, SURE), parsed, view
        )
    if likeliest or (whole.guess.family != "smalltalk" and whole.guess.chances["answer"] < CERTAIN):
        answer = questions.about_the_shop(whole.text, view)
        if answer.article or likeliest[:1] == ["policy"]:
            return [answer]
    tasks = tuple(
        each
        for each in likeliest
        if each in declared() and each not in ("memory", state.intent if state.in_hand else "")
    )
    if tasks:
        return [c.Clarify(tasks, targets.find(parsed, view, tasks[0], parsed.clauses)[0], whole.text)]
    if whole.guess.family != "other" and whole.has("question") and requests.substance(parsed) > SHORT:
        return [c.AskPolicy(whole.text)]  # Nothing answers it, so it is offered to staff.
    if whole.guess.chance >= SURE and (whole.guess.family == "smalltalk" or whole.guess.label == "answer.context"):
        return [c.Remark("heard")]
    return [c.NotUnderstood(whole.text, off_topic=whole.guess.family == "other" and whole.guess.chance >= SURE)]


def _implied_task(parsed: Parsed, view: View) -> Task | None:
    """An order named with no request: "the shoes too" repeats the last task, and "the shoes?" asks where they are."""
    state, whole = view.state, parsed.whole
    short = _is_short(parsed) or whole.guess.label == "answer"
    if state.intent == "product" and short and (parsed.products or whole.guess.label == "answer"):
        return None
    numbered = order_words.by_number(whole.folded, list(view.orders.values())) or order_words.unknown_number(
        whole.folded, beside_a_product=False
    )
    listed = order_words.places(whole.folded, len(state.listed))
    if not ((numbered and whole.guess.family != "other") or (short and (parsed.items or listed))):
        return None
    last = declared().get(state.intent or "")
    again = whole.has("as_well") or state.current_step == "refused"
    return last if last and last.order != "none" and (again or not last.proposes) else declared()["track_order"]


def _about_memory(parsed: Parsed, asks: list[Ask], view: View) -> list[c.Command]:
    label = next((each.label for each in asks if each.family == "memory"), "")
    if label == "memory.visit":
        return [c.AskVisit()]
    act = label.removeprefix("memory.") or None
    local = timezone.localtime(view.message.sent_at)
    reading = extraction.read(view.text, local, earlier=view.said_before[-3:], act=act)
    if reading.switch_off:
        return [c.StopRemembering()]
    sure = [each.family for each in asks if each.chance >= CERTAIN]
    surely_else = phrases.is_request(parsed.whole.guess.family) and parsed.whole.guess.chance >= CERTAIN
    doing = any(each in ("product", "report") or (each in declared() and declared()[each].proposes) for each in sure)
    commands: list[c.Command] = (
        [c.Remember(reading.statements, reading.private)] if reading.statements or reading.private else []
    )
    if reading.forget and not (view.state.requests and reading.forget.scope == "last" and act != "forget"):
        commands.append(c.Forget(reading.forget))
    elif reading.question and (label or not (sure or surely_else)) and not doing:
        about_a_visit = reading.question.visit == "last" and not reading.question.words and view.visits
        commands.append(c.AskVisit() if about_a_visit else c.Recall(reading.question))
    elif act == "forget" and not commands and not view.state.requests:
        commands.append(c.Forget(None))
    return commands


def _mood(parsed: Parsed, asks: list[Ask]) -> list[c.Command]:
    pleased = (
        "smalltalk.praise" in remarks.labels(parsed)
        or parsed.has("light_hearted")
        or "complaint" in parsed.whole.negated
    )
    complains = any(each.guess.family == "complaint" and each.guess.chance >= CERTAIN for each in parsed.clauses)
    if any(each.family == "complaint" for each in asks) or ((parsed.has("angry") or complains) and not pleased):
        return [c.Upset(angry=parsed.has("angry"))]
    return []


def _proof(parsed: Parsed, view: View) -> list[c.Command]:
    if not view.customer.is_guest:
        return []
    contacts = [each for each in references.find(parsed.whole.text) if each.kind in ("EMAIL", "PHONE")]
    known = order_words.by_number(parsed.whole.folded, list(view.orders.values()))
    number = "" if known else order_words.unknown_number(parsed.whole.folded, beside_a_product=False)
    phones = [each for each in contacts if each.kind == "PHONE"]
    if (
        not number
        and "number" not in view.state.claim
        and phones
        and len(contacts) + ("contact" in view.state.claim) > 1
        and not view.orders
    ):
        number = phones[-1].text  # An order number that looks like a phone number was masked as one.
        contacts.remove(phones[-1])
    return [c.Prove(number, contacts[-1].text if contacts else "")] if number or contacts else []


def _open_tickets(view: View) -> bool:
    return any(each.status == Ticket.Status.OPEN and each.kind != Ticket.Kind.PROMISE for each in view.tickets)


def _understood(commands: list[c.Command], asks: list[Ask], parsed: Parsed, view: View) -> tuple[str, ...]:
    """The requests that were found, the likeliest first. With none, what was done about the message."""
    done = Reading.of(*commands, otherwise="answer" if view.state.in_hand else "smalltalk").understood
    if done == ("answer",) and view.state.requests:
        return done
    weights = requests.weighed(parsed)
    labels = {each.label: weights.get(each.family, 1) for each in asks}
    if not asks and done[0] not in ("smalltalk", "answer"):
        labels = {parsed.whole.guess.label_in(each): weights[each] for each in requests.likeliest(parsed)[:1]}
    if any(isinstance(each, c.Upset) for each in commands):
        labels.setdefault("complaint", weights.get("complaint", 0))
    intents = [UNDERSTOOD.get(each) or phrases.intent_of(each) for each in sorted(labels, key=lambda k: -labels[k])]
    also = ["memory"] if "memory" in done else []
    return tuple(dict.fromkeys([*intents, *also] or done))


def _tells_of_something_received(parsed: Parsed, view: View) -> bool:
    delivered = _statuses(parsed, view) == {"delivered"}
    return delivered and field_words.may_tell_a_fault(parsed.whole) and not parsed.has("light_hearted")


def _statuses(parsed: Parsed, view: View) -> set[str]:
    """Of the orders whose items it names."""
    numbers = {number for each in parsed.items if not each.weak for number, _ in each.keys}
    return {order.status for order in map(view.order, numbers) if order}


def _chases_a_promise(parsed: Parsed, asks: list[Ask], view: View) -> bool:
    """It misses a sum or a thing that staff promised."""

    def things(folded: str) -> set[str]:
        return {*(match[0] for match in cues["promised_things"].finditer(folded)), str(amount_in(folded) or "")} - {""}

    missed = things(parsed.whole.folded) if parsed.has("chasing") else set()
    if not missed or any(each.by_its_verb and each.own[0].has("asking") for each in asks):
        return False
    return any(missed & things(fold(each.text)) for each in view.promises)


def _is_short(parsed: Parsed) -> bool:
    return len(parsed.whole.text.encode()) <= SHORT


def _about_a_fault(report: c.Command, ask: Ask, parsed: Parsed, view: View) -> list[c.Command]:
    """One that names the size wanted instead asks for an exchange, and one that "happened again" refers back."""
    assert isinstance(report, c.Report)
    if report.kind == "fit" and report.wants_remedy:
        exchange = starting.start(declared()["exchange"], ask, parsed, view)
        if any(isinstance(each, c.Start) and each.fields.get("size") for each in exchange):
            return exchange
    words = "" if parsed.has("same_fault") and not parsed.has("faulty") else report.words.removeprefix("and ")
    return [replace(report, words=words, again=parsed.has("same_fault") or parsed.has("again"))]
