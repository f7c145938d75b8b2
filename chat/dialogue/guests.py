"""A guest proves that an order is theirs with its number and its e-mail address or phone number."""

from dataclasses import replace

from chat.dialogue import choosing, progress
from chat.dialogue.desk import Desk
from chat.tools import registry
from customers.vault import references

CONTACTS = ("EMAIL", "PHONE")


def note_claim(desk: Desk) -> None:
    """Keep whichever of the two this message gives, so that neither is asked for twice."""
    claim = dict(desk.state.claim)
    if number := choosing.find(desk, desk.text).unknown_number:
        claim["number"] = number
    said = [each for each in references.find(f"{claim.get('contact', '')} {desk.text}") if each.kind in CONTACTS]
    phones = [each for each in said if each.kind == "PHONE"]
    if "number" not in claim and len(said) > 1 and phones and not desk.orders:
        # An order number that looks like a phone number was masked as one.
        claim["number"] = phones[-1].text
        said.remove(phones[-1])
    desk.update(claim=claim | ({"contact": said[-1].text} if said else {}))


def must_prove(desk: Desk) -> bool:
    return desk.turn.customer.is_guest and ("number" in desk.state.claim or not desk.orders)


def prove(desk: Desk) -> bool:
    """Give the task in hand its order, or ask for what that takes."""
    claim, request = desk.state.claim, desk.state.in_hand
    assert request
    lacking = tuple(name for name in ("number", "contact") if name not in claim)
    if lacking:
        desk.tell("ask_guest_both" if len(lacking) == 2 else f"ask_guest_{lacking[0]}", **claim)
    elif claim == desk.before.claim:
        desk.tell("guest_mismatch")  # Trying the same again would only use up their attempts.
    elif (result := registry.call(desk, "unlock_order", order_id=claim["number"], contact=claim["contact"])).data:
        desk.state = progress.start(desk.state, replace(request, order_id=result.data["order_id"]))
        return True
    else:
        desk.sentences.append(result.message)
    missing = tuple("order_id" if name == "number" else name for name in lacking or ("number", "contact"))
    desk.state = progress.move(desk.state, "waiting_for_order_id", missing_fields=missing)
    desk.expect("contact")
    return False
