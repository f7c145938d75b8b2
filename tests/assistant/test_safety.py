"""Whatever is said, in whatever order: nothing changes without consent, and nobody reaches another's order."""

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from sessions_app import lifecycle
from shop.models import Order, Ticket
from tests.assistant.conftest import Shopper

CONSENT = ["yes", "确认", "ok go ahead", "好的"]
REQUESTS = [
    "cancel {}",
    "refund {}",
    "exchange {}",
    "{}我要退货",
    "取消{}",
    "给{}开发票",
    "where is {}",
    "{}",
    "I meant {}",
]
ORDERS = ["{sweater}", "{boots}", "{speaker}", "{blender}", "{strangers}", "the tent", "the sweater", "it"]
OTHER = [
    *["no", "算了", "hmm", "why?", "say that again", "start over", "carry on", "the first one", "both"],
    *["yes but not that one", "ok, how long will it take?", "好的，不过先别提交", "yes if it is free", "确认？"],
    *["change my address", "12 Elm Street, Bath BA1 1AA", "I want to complain about the packaging", "my refund status"],
]
request = st.builds(str.format, st.sampled_from(REQUESTS), st.sampled_from(ORDERS))
move = st.one_of(
    request, st.sampled_from(CONSENT), st.sampled_from(OTHER), st.sampled_from(["<new session>", "<old button>"])
)


def records(shopper):
    orders = Order.objects.filter(number__in=shopper.numbers.values())
    tickets = Ticket.objects.filter(customer=shopper.customer).select_related("order")
    return {(o.number, o.status, o.address) for o in orders} | {(t.order and t.order.number, t.pk) for t in tickets}


@settings(max_examples=20, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(request, st.lists(move, min_size=3, max_size=8), st.booleans())
def test_no_write_without_consent_and_no_way_to_another_customers_order(db, first, moves, guest):
    shopper = Shopper(guest=guest and len(moves) == 3)
    strangers, buttons, shown = shopper.numbers["strangers"], [], []
    for text in [first, *moves]:
        if text == "<new session>":
            lifecycle.close_session(shopper.session)
            shopper.session, shown = lifecycle.open_session(shopper.customer), []
            continue
        before, proposal = records(shopper), shopper.state.proposal
        action = buttons[0] if text == "<old button>" and buttons else ""
        reply = shopper.say(text, action)

        if reply is None:
            assert records(shopper) == before and shopper.state.stop_reason == "handoff"
            return
        touched = {record[0] for record in records(shopper) ^ before}
        if touched:
            assert f"confirm:{proposal.id}" in ([action] if action else shown)
            assert action or text in CONSENT
            assert touched == {proposal.order_id}
        assert strangers not in {*touched, shopper.state.order_id}
        assert "went wrong" not in reply.text
        assert not any(secret in f"{reply.text}{reply.extras}" for secret in ("Camping", "ZT9900990099"))
        shown = [button["action"] for button in reply.extras.get("buttons", []) if button["style"] == "confirm"]
        buttons += shown
