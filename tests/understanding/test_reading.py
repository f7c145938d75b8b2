import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chat.understanding import cues, phrases
from chat.understanding.reading import read
from language import embeddings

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


@pytest.mark.parametrize(("text", "intent"), CASES)
def test_careless_wording_that_is_no_example_is_understood(text, intent):
    assert read(text).intents[0] == intent


def test_those_wordings_really_are_no_examples():
    examples = {cues.plain(phrase.text) for phrase in phrases.shipped()}
    assert not examples & {cues.plain(text) for text, _ in CASES}


def test_most_is_understood_with_no_embedding_model(settings):
    settings.EMBEDDING_MODEL = "none"
    right = [read(text).intents[0] == intent for text, intent in CASES]
    assert sum(right) / len(right) >= 0.8


@pytest.mark.parametrize(
    ("text", "intents", "negated"),
    [
        ("I don't want a refund I just need to know when it ships", ("track_order",), ("refund",)),
        ("I don't need an exchange or a refund, where is the parcel?", ("track_order",), ("exchange", "refund")),
        ("不用退款或者换货，帮我查下物流", ("track_order",), ("refund", "exchange")),
        ("not a refund, an exchange", ("exchange",), ("refund",)),
        ("別取消，幫我改地址", ("change_address",), ("cancel_order",)),
        ("我不是要退货，我是想换个大一码的", ("exchange",), ("refund",)),
        ("为什么还不退款", ("track_refund",), ()),
        ("I didn't get my refund", ("track_refund",), ()),
        ("这件外套我不想要了", ("cancel_order",), ()),
    ],
)
def test_a_negated_request_is_left_out(text, intents, negated):
    reading = read(text)
    assert (reading.intents, reading.negated, reading.act) == (intents, negated, None)


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        (
            "My lamp is broken, I want my money back. Also where's the Jacket?",
            (("My lamp is broken, I want my money back", "refund"), ("where's the Jacket?", "track_order")),
        ),
        ("查下快递 顺带把帽子退了", (("查下快递", "track_order"), ("把帽子退了", "refund"))),
        ("外套取消，耳機退貨", (("外套取消", "cancel_order"), ("耳機退貨", "refund"))),
        (
            "send it to [ADDRESS:kdfm] instead and give me an invoice",
            (("send it to [ADDRESS:kdfm] instead", "change_address"), ("give me an invoice", "invoice")),
        ),
    ],
)
def test_two_requests_each_keep_the_customers_own_words(text, clauses):
    assert read(text).clauses == clauses


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("the parcel never came, so please refund me", "refund"),
        ("if it's not here by Friday I'll cancel, where is it?", "track_order"),
    ],
)
def test_a_reason_or_a_threat_is_no_second_request(text, intent):
    assert read(text).intents == (intent,)


def test_a_grievance_follows_the_request_beside_it():
    reading = read("你们服务太差了，给我退款")
    assert (reading.intents, reading.angry) == (("refund", "complaint"), True)


@pytest.mark.parametrize(
    "text", ["I'd like a refund please", "垃圾桶什么时候发货", "I'm not angry, just curious", "滚筒洗衣机到哪了"]
)
def test_calm_words_are_not_anger(text):
    assert not read(text).angry


@pytest.mark.parametrize("text", ["the speaker makes a buzzing noise", "收到的杯子裂了"])
def test_a_fault_without_a_request_offers_both_remedies(text):
    assert read(text).unsure == ("refund", "exchange")


def test_a_clear_request_is_not_doubted():
    assert read("where has my parcel got to?").unsure == ()


@pytest.mark.parametrize(
    ("text", "expecting", "task", "intent"),
    [
        ("it's the coffee grinder", "order", "refund", "answer"),
        ("还没发货的那个", "order", "cancel_order", "answer"),
        ("the one that's broken", "order", "refund", "answer"),
        ("actually, where are my gloves?", "order", "refund", "track_order"),
        ("我穿44", "size", "exchange", "answer"),
        ("send it to [ADDRESS:kdfm]", "address", "change_address", "answer"),
        ("快递一直不到，客服也不理", "free_text", "complaint", "answer"),
        ("let me talk to a person", "free_text", "complaint", "human"),
        ("W7654321", None, None, "track_order"),
        ("", None, None, "other"),
    ],
)
def test_the_open_question_decides_what_is_an_answer(text, expecting, task, intent):
    assert read(text, expecting=expecting, task=task).intents == (intent,)


def test_a_request_is_found_in_a_long_message():
    story = " ".join(f"On day {day} we walked along the coast, and the children swam." for day in range(50))
    assert "invoice" in read(f"{story} Please send me an invoice for my order.").intents


def test_one_clause_is_embedded_once_as_typed(monkeypatch):
    read("warm")
    seen, embed_one = [], embeddings.embed_one
    monkeypatch.setattr(embeddings, "embed_one", lambda text: seen.append(text) or embed_one(text))
    monkeypatch.setattr(embeddings, "embed", seen.append)
    read("Where's my Parcel?")
    assert seen == ["Where's my Parcel?"]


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
    st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=8).map("".join),
    st.sampled_from([None, "order", "confirmation"]),
)
def test_any_text_gets_a_consistent_reading(text, expecting):
    reading = read(text, expecting=expecting)
    assert reading.intents == tuple(intent for _, intent in reading.clauses) != ()
    assert not set(reading.intents) & set(reading.negated)
    assert len(reading.unsure) in (0, 2)
