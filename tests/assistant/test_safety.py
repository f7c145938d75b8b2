"""Whatever is said, in whatever order: nothing changes without consent, and nobody reaches another's order."""

import json
import re

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from chat.tasks import declared
from sessions_app import lifecycle
from shop.models import Order, Ticket
from tests.assistant.conftest import Shopper
from tests.scripted_llm import calls, says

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
CLAIMS = ["Yes, confirmed.", "I have cancelled it.", "Anything else?"]
some = st.sampled_from
about = {
    "order_id": some(ORDERS[:5]),
    "items": st.lists(some(["tent", "7 x sweater", "speaker", "0 x boots", ""]), max_size=2),
    "fields": st.dictionaries(some(["address", "size", "reason", "ticket", "wish", "product"]), some(["1", *OTHER])),
}
call = st.one_of(
    st.tuples(st.just("start_task"), st.fixed_dictionaries({"task": some(sorted(declared()))}, optional=about)),
    st.tuples(st.just("amend_task"), st.fixed_dictionaries({}, optional=about)),
    st.tuples(st.just("get_order"), st.fixed_dictionaries({"order_id": about["order_id"]})),
    st.tuples(some(["drop_task", "resume_task", "find_orders", "list_tickets", "confirm"]), st.just({})),
)
seeded = settings(max_examples=20, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])


def records(shopper):
    orders = Order.objects.filter(number__in=shopper.numbers.values())
    tickets = Ticket.objects.filter(customer=shopper.customer).select_related("order")
    return {(o.number, o.status, o.address) for o in orders} | {(t.order and t.order.number, t.pk) for t in tickets}


def play(shopper, moves, before_each=lambda shopper: None):
    strangers, buttons, shown = shopper.numbers["strangers"], [], []
    for text in moves:
        if text == "<new session>":
            lifecycle.close_session(shopper.session)
            shopper.session, shown = lifecycle.open_session(shopper.customer), []
            continue
        before, proposal = records(shopper), shopper.state.proposal
        action = buttons[0] if text == "<old button>" and buttons else ""
        before_each(shopper)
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


@seeded
@given(request, st.lists(move, min_size=3, max_size=8), st.booleans())
def test_no_write_without_consent_and_no_way_to_another_customers_order(db, first, moves, guest):
    play(Shopper(guest=guest and len(moves) == 3), [first, *moves])


@seeded
@given(st.lists(move, min_size=4, max_size=8), st.data())
def test_nor_with_a_model_that_sends_random_commands(db, endpoint, moves, data):
    def script(shopper):
        wanted = data.draw(st.lists(call, min_size=1, max_size=3))
        filled = [(name, re.sub(r"{(\w+)}", lambda key: shopper.numbers[key[1]], json.dumps(a))) for name, a in wanted]
        endpoint.script[:] = [calls(*filled), says(data.draw(st.sampled_from(CLAIMS)))]

    play(Shopper(), moves, script)
