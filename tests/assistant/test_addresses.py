import pytest

from customers.vault.models import VaultEntry
from sessions_app.models import Message, SessionState, Transition


def stored(shopper):
    rows = [Message.objects.values_list("text", "extras"), SessionState.objects.values_list("data")]
    return str([list(each) for each in (*rows, Transition.objects.values_list("changes"))])


@pytest.mark.parametrize(
    ("answer", "address"),
    [
        ("寄到太原市理工大学南校区宿舍吧", "太原市理工大学南校区宿舍"),
        ("It's Ivy Cottage, Upper Slaughter, Gloucestershire", "Ivy Cottage, Upper Slaughter, Gloucestershire"),
        ("Lindenallee 7, 20259 Hamburg please", "Lindenallee 7, 20259 Hamburg"),
        ("9 Quay Street, Flat 2, Hull, care of Mr Okafor", "Mr Okafor, 9 Quay Street, Flat 2, Hull"),
    ],
)
def test_the_answer_to_which_address_is_vaulted_whole(shopper, answer, address):
    for text in ("change the address for the sweater", answer, "yes"):
        shopper.say(text)

    assert shopper.order("sweater").address == address
    assert address[-6:] not in stored(shopper)


@pytest.mark.parametrize("answer", ["春晓花园北门的快递驿站", "寄到理工大学南校区宿舍吧", "14 Quince Road", "apt 7C"])
def test_an_address_that_looks_incomplete_is_asked_about_and_never_written(shopper, answer):
    for text in ("change the address for the sweater", answer, "yes"):
        shopper.say(text)

    assert (shopper.order("sweater").address, shopper.tickets) == ("", [])


@pytest.mark.parametrize(
    "text", ["where is order {boots}?", "give me 5 minutes", "我先问问家里在哪个小区", "card 4111 1111 1111 1111"]
)
def test_other_words_at_that_point_are_not_taken_for_an_address(shopper, text):
    shopper.say("change the address for the sweater")
    shopper.say(text)

    assert not VaultEntry.objects.exists()
    assert shopper.state.proposal is None


def test_an_action_that_was_never_offered_is_neither_stored_nor_followed(shopper):
    reply = shopper.say("hi", "order:kim@example.com")

    assert "out of date" in reply.text
    assert "kim@" not in stored(shopper)
