from chat.guest_merge import merge_guest
from tests.assistant.conftest import Shopper


def test_a_guests_proposal_is_made_again_for_the_true_reason_once_they_sign_in(db):
    shopper = Shopper("sweater", guest=True)
    proposal = shopper.say("cancel order {sweater}, I ordered with kim@example.com")
    confirm = next(each for each in proposal.extras["buttons"] if each["label"] == "Confirm")
    guest, shopper.customer = shopper.customer, shopper.order("sweater").customer
    merge_guest(guest, shopper.customer)
    shopper.session = shopper.customer.sessions.get()

    reply = shopper.say("Confirm", confirm["action"]).text
    assert "signed in" in reply and "order has changed" not in reply
    assert (shopper.order("sweater").status, shopper.tickets) == ("pending", [])
    shopper.say("yes")
    assert shopper.order("sweater").status == "cancelled"
