"""Order numbers that masking takes for phone numbers."""

import pytest

from shop.models import Order
from tests.assistant.conftest import Shopper


def test_a_mistyped_one_is_not_replaced_by_the_order_in_hand(shopper):
    shopper.say("where is the sweater")

    assert "can't find order" in shopper.say("cancel 13912345678").text
    assert shopper.state.proposal is None


@pytest.mark.parametrize(
    "answers", [["13912345678", "kim@example.com"], ["kim@example.com", "13912345678"], ["13912345678 kim@example.com"]]
)
def test_a_guest_can_still_give_one(db, answers):
    guest = Shopper(guest=True)
    Order.objects.filter(number=guest.numbers["boots"]).update(number="13912345678")

    replies = [guest.say(text).text for text in ["where is my order", *answers]]

    assert ["ZT7700112233" in reply for reply in replies] == [False] * len(answers) + [True]
