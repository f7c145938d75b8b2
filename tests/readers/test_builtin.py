import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chat import commands as c
from chat.understanding import phrases, wordlists
from sessions_app.state import Proposal
from tests.readers.conftest import intents, read
from tests.readers.test_orders import ORDERS

pytestmark = pytest.mark.django_db

UNSEEN = {
    "track_order": ["any idea when my umbrella turns up?", "我那个咖啡豆咋还没动静", "請問我的貨出了沒"],
    "cancel_order": ["pls cancle teh jaket", "手一抖买错了，帮我撤掉", "帮我cancel外套"],
    "refund": ["i wnat to retrun my hedphones", "这双鞋我想退了"],
    "exchange": ["could I swap the gloves for a smaller pair", "帽子想換大一點的"],
    "change_address": ["oops, that's my old adress on the order", "收货地址填成以前的了"],
    "track_refund": ["still no sign of my refund", "为什么退的钱还没到"],
    "invoice": ["need a reciept for the tent", "麻烦补张发票"],
    "complaint": ["I wish to make a complaint about your driver", "我要投诉你们的配送员"],
    "human": ["can i talk to an actual person", "給我轉人工"],
    "policy": ["do you deliver to Iceland?", "优惠券能和满减一起用吗"],
    "memory": ["I'm allergic to cashews", "你记得我喜欢啥颜色不"],
    "smalltalk": ["hey, morning!", "谢谢啦"],
    "other": ["who painted the Mona Lisa", "木星有几颗卫星"],
}
CASES = [(text, intent) for intent, texts in UNSEEN.items() for text in texts]

PROPOSED = {"intent": "refund", "phase": "confirming", "question": "confirmation"}
PROPOSED |= {"proposal": Proposal("p", "refund", None, {}, "ticket")}


def asking(field, task):
    return {"intent": task, "phase": "collecting", "question": field, "missing_fields": (field,)}


@pytest.mark.parametrize(("text", "intent"), CASES)
def test_careless_wording_that_is_no_example_is_understood(text, intent):
    assert intents(text)[0] == intent


def test_those_wordings_really_are_no_examples():
    examples = {wordlists.generalise(phrase.text) for phrase in phrases.shipped()}
    assert not examples & {wordlists.generalise(text) for text, _ in CASES}


def test_most_is_understood_with_no_embedding_model(settings):
    settings.EMBEDDING_MODEL = "none"
    right = [intents(text)[0] == intent for text, intent in CASES]
    assert sum(right) / len(right) >= 0.8


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("I don't want a refund I just need to know when it ships", "track_order"),
        ("I don't need an exchange or a refund, where is the parcel?", "track_order"),
        ("不用退款或者换货，帮我查下物流", "track_order"),
        ("not a refund, an exchange", "exchange"),
        ("別取消，幫我改地址", "change_address"),
        ("我不是要退货，我是想换个大一码的", "exchange"),
        ("为什么还不退款", "track_refund"),
        ("I didn't get my refund", "track_refund"),
    ],
)
def test_a_negated_request_is_left_out(text, intent):
    assert [each.task for each in read(text).commands if isinstance(each, c.Start)] == [intent]


@pytest.mark.parametrize(
    ("text", "requests"),
    [
        (
            "My lamp is broken, I want my money back. Also where's the Jacket?",
            {"refund": "My lamp is broken, I want my money back", "track_order": "Also where's the Jacket?"},
        ),
        ("查下快递 顺带把帽子退了", {"track_order": "查下快递", "refund": "顺带把帽子退了"}),
        ("外套取消，耳機退貨", {"cancel_order": "外套取消", "refund": "耳機退貨"}),
    ],
)
def test_two_requests_each_keep_the_customers_own_words(text, requests):
    assert {each.task: each.words for each in read(text, *ORDERS).commands} == requests


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("the parcel never came, so please refund me", "refund"),
        ("if it's not here by Friday I'll cancel, where is it?", "track_order"),
    ],
)
def test_a_reason_or_a_threat_is_no_second_request(text, intent):
    assert intents(text) == (intent,)


def test_a_grievance_beside_a_request_is_only_a_mood():
    upset, start = read("你们服务太差了，给我退款").commands
    assert (upset, start.task) == (c.Upset(angry=True), "refund")


@pytest.mark.parametrize(
    "text", ["I'd like a refund please", "垃圾桶什么时候发货", "I'm not angry, just curious", "滚筒洗衣机到哪了"]
)
def test_calm_words_are_not_anger(text):
    assert not any(isinstance(each, c.Upset) for each in read(text).commands)


@pytest.mark.parametrize("text", ["the speaker makes a buzzing noise", "收到的杯子裂了"])
def test_a_fault_without_a_request_starts_no_remedy(text):
    assert [type(each) for each in read(text).commands] == [c.Report]


@pytest.mark.parametrize(
    ("command", "texts"),
    [
        (c.Deny(), ["no thanks", "nope", "不要"]),
        (c.Remark("hesitate"), ["hmm, let me think", "好的我再想想"]),
        (c.Drop("refund"), ["nah, I'll keep them", "I don't want to return it after all", "别退了", "那就算了"]),
        (c.Resume("refund"), ["right, back to my return", "我们继续吧"]),
        (c.Remark("why"), ["why do you need my order number?", "要地址干嘛"]),
        (c.Remark("repeat"), ["sorry, say that again?", "再說一次"]),
        (c.Remark("restart"), ["can we start over", "从头开始吧"]),
    ],
)
def test_repair(command, texts):
    assert [read(text, **PROPOSED).commands for text in texts] == [(command,)] * len(texts)


@pytest.mark.parametrize(
    ("text", "state", "command"),
    [
        ("actually, where are my gloves?", asking("order_id", "refund"), c.Start),
        ("44", asking("size", "exchange"), c.Amend),
        ("快递一直不到，客服也不理", asking("complaint", "complaint"), c.Amend),
        ("let me talk to a person", asking("complaint", "complaint"), c.Handoff),
        ("W7654321", {}, c.Start),
    ],
)
def test_the_open_question_decides_what_is_an_answer(text, state, command):
    assert type(read(text, **state).commands[-1]) is command


def test_a_request_is_found_in_a_long_message():
    story = " ".join(f"On day {day} we walked along the coast, and the children swam." for day in range(50))
    assert "invoice" in intents(f"{story} Please send me an invoice for my order.")


WORDS = [
    "不要",
    "退款",
    "don't ",
    "cancel ",
    "also ",
    "，",
    "?",
    "\n",
    "[PHONE:kdfm]",
    "ﬁ",
    "…",
    "yes",
    "１２３４５",
    "'",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=4), min_size=1, max_size=8).map("".join).filter(str.strip),
    st.sampled_from([{}, asking("order_id", "refund"), asking("size", "exchange"), PROPOSED]),
)
def test_any_text_is_read_as_something(text, state):
    reading = read(text.replace("\0", ""), **state)
    assert reading.commands and reading.understood
