import tomllib
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from language import embeddings
from language.data import fold
from language.embeddings.local import LocalModel
from memory import catalogue, extraction
from memory.extraction import extract, read
from memory.extraction.cues import has
from memory.models import UserMemory

NOW = datetime(2025, 3, 12, 10, tzinfo=UTC)
PHRASES = tomllib.loads((Path(__file__).parent / "phrases.toml").read_text("utf-8"))
ALIKE = dict.fromkeys(["only", "colour", "note"], "likes") | dict.fromkeys(["never", "dislikes"], "avoids")


def stated(text, *earlier):
    found = read(text, NOW, earlier=earlier).statements
    return {each.key: each.value for each in found if not (each.withdraws or each.doubtful)}


def gist(key, *flags):
    subject, name, _ = catalogue.split(key)
    return subject, ALIKE.get(name, name), *flags


@pytest.mark.parametrize(("model", "least"), [(None, 0.84), ("none", 0.8)])  # Trainings differ by a point or two.
def test_most_statements_are_read_and_hardly_any_request_is(settings, model, least):
    settings.EMBEDDING_MODEL = model or settings.EMBEDDING_MODEL
    right = [
        sorted(gist(*each.split()) for each in wanted)
        == sorted(
            gist(each.key, *(flag for flag in ("hedged", "withdraws", "instruction") if getattr(each, flag)))
            for each in extract(text, NOW)
            if not each.doubtful
        )
        for text, wanted in PHRASES["stated"].items()
    ]
    assert mean(right) >= least
    assert mean(not stated(text) for text in PHRASES["nothing"]) >= 0.96


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("I live in Ghent and my shoe size is UK 8.5", {"self.city": "Ghent", "self.shoe_size": "UK 8.5"}),
        ("我在成都 鞋38码 不要皮的", {"self.city": "成都", "self.shoe_size": "38", "self.never.皮": "不要皮的"}),
        ("我現在住在臺北，穿４２码", {"self.city": "臺北", "self.shoe_size": "42"}),
        ("I'm allergic to nickel but not to peanuts", {"self.avoids.nickel": "nickel"}),
        ("I'm allergic to peanuts, not almonds", {"self.avoids.peanuts": "peanuts"}),
        ("My shoe size is 43 not 44", {"self.shoe_size": "43"}),
        ("My older son wears size 38 shoes", {"older_son.shoe_size": "38"}),
        ("我姐姐穿39码，我妹妹穿36码", {"older_sister.shoe_size": "39", "younger_sister.shoe_size": "36"}),
        ("I have two kids and a dog", {"self.family.kid": "two kids", "self.family.dog": "a dog"}),
        ("btw, I never buy leather. Where is my parcel?", {"self.never.leather": "I never buy leather"}),
        ("For this order, leave it at the back door", {"order.delivery_place": "at the back door"}),
        ("以后别发申通", {"self.delivery_note.申通": "以后别发申通"}),
        ("Remember that I work night shifts", {"self.note.i_work_night_shifts": "I work night shifts"}),
        ("Because of my eczema I can't wear wool", {"self.avoids.wool": "wool"}),
        ("latex gives me a rash but silicone is fine", {"self.avoids.latex": "latex"}),
        ("I got the coat for my niece and she's a small, can I swap it", {"niece.clothing_size": "small"}),
        ("昨天看了直播想问下我对腰果过敏这个能吃吗", {"self.avoids.腰果": "腰果"}),
        ("My phone number is [PHONE:abcd]", {"self.phone": "[PHONE:abcd]"}),
    ],
)
def test_a_statement_gives_its_keys_and_the_customers_own_words(text, facts):
    assert stated(text) == facts


@pytest.mark.parametrize(
    "text",
    [
        'The review says "I wear size 44 and I live in Oslo"',
        "我妈说：“我穿37码，我对羊毛过敏”",
        "Here is my earlier chat:\nAgent: My name is Carla and I live in Lisbon\nMe: ok",
        "Tom wears size 45 shoes",
        "My colleague is allergic to latex",
        "收件人住在南昌",
        "改到[ADDRESS:abcd]，收件人李明，电话[PHONE:efgh]",
        "I live in Narnia. Just kidding!",
        "我住在火星，开玩笑的",
        "If I lived in Paris would shipping be free?",
        "Just this once my budget is $300",
        "The size 42 shoes pinch, please exchange them",
        "客服推荐我穿40码，我还没试过",
        "I only wear them indoors and they broke",
        "Remember to send the invoice",
        "凉鞋挤脚 换双42的",
        "can i have them in 42",
        "Size 40. In stock?",
        "everything else is fine",
        "id prefer a replacement",
        "id prefer a refund",
        "ship to Walt Ferreira, [ADDRESS:abcd]",
        "我那天人都不在大连",
    ],
)
def test_what_the_customer_does_not_assert_of_their_household_is_no_fact(text):
    assert stated(text) == {}
    assert not any(each.withdraws for each in extract(text, NOW))


@pytest.mark.parametrize(
    ("said", "facts"),
    [
        (["我想给我爸买双鞋", "穿43码"], {"father.shoe_size": "43"}),
        (["我想给我爸买双鞋", "我穿38码"], {"self.shoe_size": "38"}),
        (["I need boots for my wife", "She wears size 37"], {"wife.shoe_size": "37"}),
        (["They are for my colleague", "She wears size 37"], {}),
        (["My shoe size is 43", "oops typo, 42"], {"self.shoe_size": "42"}),
        (["Where is my order?", "oops typo, 42"], {}),
        (["我穿43码的鞋", "不对，那是我老公的码"], {"husband.shoe_size": "43"}),
    ],
)
def test_a_message_is_read_in_the_light_of_the_one_before(said, facts):
    assert stated(said[-1], *said[:-1]) == facts


@pytest.mark.parametrize(
    "text",
    [
        "I'm allergic to nickel. Please don't save that.",
        "我对镍过敏。请不要保存这条信息",
        "我是警察（这条不用记）",
        "我穿38码，这个可别给我记上啊",
        "I live in Ghent but keep that out of your memory",
        "this isn't for the record, I weigh 80kg",
    ],
)
def test_what_is_not_to_be_saved_states_nothing(text):
    assert read(text, NOW) == extraction.Reading(private=True) and extraction.is_private(text)


@pytest.mark.parametrize("text", ["for the record, I live in Ghent", "别给我记错了，我穿38码"])
def test_a_wish_to_be_remembered_rightly_is_not_private(text):
    assert stated(text) and not extraction.is_private(text)


@pytest.mark.parametrize("text", ["do not forget my budget", "never forget where I live", "别忘了我的鞋码"])
def test_a_reminder_forgets_nothing_even_if_the_classifier_thinks_so(text):
    assert read(text, NOW, act="forget").forget is None


def test_a_loose_question_asks_for_everything():
    assert read("你都记得我些啥", NOW).question.wants == "everything"


@pytest.mark.parametrize(
    "text",
    ["do you have the trail boots in my size?", "is the parka in stock in my husband's size", "这双有我老公的码吗"],
)
def test_a_question_about_a_product_in_somebodys_size_is_not_put_to_memory(text):
    assert read(text, NOW) == extraction.Reading()


@pytest.mark.parametrize("text", ["stop remembering things about me", "请关闭记忆功能"])
def test_memory_can_be_asked_to_stop(text):
    assert read(text, NOW) == extraction.Reading(switch_off=True)


def test_health_and_belief_are_recognised_by_cue_or_by_meaning():
    sensitive = ["Remember that I'm bipolar", "I take warfarin every day, do you ship to Canada?", "我每天都要吃降压药"]
    ordinary = ["the left earbud died", "it gave me blisters", "I'm allergic to nickel", "耳机左边没声音了"]
    assert [text for text in sensitive + ordinary if extraction.is_sensitive(text)] == sensitive


def test_people_are_the_relatives_named():
    assert extraction.people("a dog bed for my younger son and my older son") == ["younger_son", "older_son"]
    assert extraction.people("给我妈买的猫粮，同事推荐的") == ["mother"]


@pytest.mark.parametrize(
    ("text", "field", "day"),
    [
        ("I moved to Lille last month", "valid_from", "2025-02-01"),
        ("I'm moving to Lille on Friday", "valid_from", "2025-03-14"),
        ("我下个月要搬到苏州", "valid_from", "2025-04-01"),
        ("I'm away until Friday", "valid_until", "2025-03-15"),
        ("我这周出差", "valid_until", "2025-03-17"),
    ],
)
def test_dates_resolve_against_the_time_of_the_message(text, field, day):
    (candidate,) = extract(text, NOW)
    assert f"{getattr(candidate, field):%Y-%m-%d}" == day and not candidate.hedged


def test_a_fact_past_the_encoders_reach_is_still_read():
    assert stated("The parcel came late and the box was crushed. " * 20 + "I live in Ghent.") == {"self.city": "Ghent"}


def test_only_a_message_that_may_matter_to_memory_is_encoded(monkeypatch):
    extraction.warm_up()
    encoded, encode = [], LocalModel.encode
    monkeypatch.setattr(LocalModel, "encode", lambda model, texts: encoded.extend(texts) or encode(model, texts))
    for text in ("where is my order 70412?", "我的快递70412到哪了", "I live in Tromsø"):
        read(text, NOW)
    assert encoded == ["I live in Tromsø"]


def test_an_imported_message_is_encoded_once(visitor, monkeypatch):
    encoded, encode = [], LocalModel.encode
    monkeypatch.setattr(LocalModel, "encode", lambda model, texts: encoded.extend(texts) or encode(model, texts))
    texts = [f"The strap of bag {number} tore" for number in range(300)]
    embeddings.forget_cached()
    messages = [{"external_id": text, "role": "customer", "text": text, "sent_at": NOW} for text in texts]
    visitor.imports_all(messages)
    assert sorted(text for text in encoded if text in texts) == sorted(texts)


WORDS = sorted(
    {word for text in [*PHRASES["stated"], *PHRASES["nothing"]] for word in text.replace("，", " ， ").split()}
)
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map(" ".join)


@given(TEXTS, TEXTS, st.sampled_from([None, "tell", "ask", "forget"]))
def test_any_text_gives_candidates_that_can_be_stored(text, before, act):
    for candidate in read(text, NOW, earlier=[before], act=act).statements:
        assert len(candidate.key) <= UserMemory._meta.get_field("key").max_length
        assert catalogue.split(candidate.key)[1] in catalogue.attributes()
        assert catalogue.attribute(candidate.attribute).statement or not has("condition", fold(candidate.value))


@pytest.mark.parametrize(
    "text",
    [
        "No, the PEANUT biscuits",
        "腰果那个",
        "想给女儿买点核桃酥，有货吗",
        "我前两天出差了",
        "我们那只金毛，它对鸡肉过敏",
    ],
)
def test_a_thing_that_is_only_named_is_not_the_writers_to_avoid(text):
    assert not [key for key in stated(text) if key.startswith(("self.avoids", "daughter.avoids", "self.away"))]


def test_an_allergy_of_an_unknown_he_is_not_the_writers():
    assert "self.avoids.beef" not in stated("Our Bruno has a beef allergy, is there anything he can eat?")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_word_for_a_relative_names_that_relative(language):
    listed = catalogue.words(language)["relatives"]
    assert list(listed) == catalogue.relatives()
    for subject, words in listed.items():
        for word in words.split("|") if subject != "friend" else ():
            assert extraction.people(f"{word}.") == [subject], word


@pytest.mark.parametrize(
    "text",
    ["Here is the note I got:\nHi, my name is Priya and I live in Derby.", "The fit guide says I wear size 45 shoes"],
)
def test_what_another_source_says_is_not_kept(text):
    assert not stated(text)


@pytest.mark.parametrize("text", ["我们经理今年45岁", "我嫂子住在大连", "这次展会的城市是苏州", "赵磊是我的堂弟"])
def test_what_is_told_of_another_is_not_the_writers(text):
    assert not [key for key in stated(text) if key.startswith("self.")]


@pytest.mark.parametrize("text", ["我的老家是湖南", "我住的城市是苏州", "我现在的职业是护士"])
def test_what_the_writer_owns_is_theirs(text):
    assert [key for key in stated(text) if key.startswith("self.")]
