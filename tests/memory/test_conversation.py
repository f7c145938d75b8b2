import pytest

from customers import identity
from memory import in_chat
from memory.extraction import Candidate


def values(answer):
    return [fact.value for fact in answer.facts]


TOLD = [
    "My name is Ines and I live in Porto. My shoe size is 39 and I wear a medium in jackets.",
    "I am allergic to latex and nickel. My son wears size 33 shoes. I love jasmine tea. My budget is 80 euros.",
    "Always leave my parcels in the shed. I never buy fur. My favourite band is Wilco. I like green.",
]
TOLD_ZH = [
    "我叫小周，住在成都，鞋子穿38码，上衣穿M码。我对芒果过敏。我女儿穿30码的鞋。",
    "我喜欢日式风格，我不吃香菜。以后快递都放驿站。我的预算是300元。我喜欢喝乌龙茶。",
]


@pytest.mark.parametrize(
    ("told", "questions"),
    [
        (
            TOLD,
            {
                "whats my name": ["Ines"],
                "Which city do I live in?": ["Porto"],
                "do you remember where i live": ["Porto"],
                "What size shoes do I wear?": ["39"],
                "what shoe size do you have me down as": ["39"],
                "you still know my name yeah": ["Ines"],
                "anything I cant wear?": ["latex", "nickel"],
                "remind me of my shoe size": ["39"],
                "What size jacket do I take?": ["medium"],
                "What's my son's shoe size?": ["33"],
                "what size does my son wear": ["33"],
                "What am I allergic to?": ["latex", "nickel"],
                "Am I allergic to nickel?": ["nickel"],
                "What tea do I like?": ["I love jasmine tea"],
                "What colour do I like?": ["I like green"],
                "Who is my favourite band?": ["Wilco"],
                "What's my favourite film?": [],
                "what's my budget again": ["80 euros"],
                "Where did I ask you to leave my parcels?": ["in the shed"],
                "What is my daughter's shoe size?": [],
                "and my son's?": ["33"],
                "When is my birthday?": [],
            },
        ),
        (
            TOLD_ZH,
            {
                "我叫什么名字": ["小周"],
                "你知道我住哪儿吗": ["成都"],
                "我鞋码多少来着": ["38"],
                "我穿多大的鞋？": ["38"],
                "我衣服穿什么码": ["M"],
                "我女儿的鞋码是多少": ["30"],
                "那我呢": ["38"],
                "我對什麼過敏？": ["芒果"],
                "我喜欢哪种风格": ["日式"],
                "我不吃什么？": ["我不吃香菜", "芒果"],
                "我喜欢喝什么茶": ["我喜欢喝乌龙茶"],
                "我说过快递放哪吗": ["驿站"],
                "说一下我的预算": ["300元"],
                "我对吃的有什么讲究吗": ["我不吃香菜", "芒果"],
                "我的预算是多少": ["300元"],
                "我最喜欢什么颜色": [],
            },
        ),
    ],
)
def test_questions_get_just_the_fact_that_they_ask_for(visitor, told, questions):
    assert {visitor.say(text).kind for text in told} == {"noted"}
    visitor.come_back()
    answers = {question: visitor.say(question) for question in questions}
    assert {question: sorted(values(answer)) for question, answer in answers.items()} == questions
    assert {answer.kind for answer in answers.values()} == {"known", "unknown"}


def test_everything_known_can_be_asked_for(visitor):
    visitor.say("I live in Porto and I am allergic to latex")
    assert values(visitor.say("What do you know about me?")) == ["latex", "Porto"]
    assert values(visitor.say("你都记得我什么？")) == ["latex", "Porto"]


@pytest.mark.parametrize(
    "text",
    [
        "Where is my order?",
        "Can I change my address?",
        "What size should I get?",
        "How do I update my email?",
        "forget it",
        "forget the refund",
        "forget everything, let's start over",
        "I forget my password",
        "我的快递到哪了",
        "我忘记密码了",
        "我可以换个颜色吗",
        "我的快递放哪了",
        "Do you have my size in blue?",
        "Exchange them for my size",
        "Send it to last time's address",
    ],
)
def test_shop_talk_is_not_about_memory(visitor, text):
    visitor.say("I live in Porto, my shoe size is 39. Always leave parcels in the shed.")
    assert visitor.say(text).kind == "nothing"
    assert len(visitor.known) == 3


def test_the_last_chat_is_quoted(visitor):
    visitor.say("The strap of the rucksack tore on its first outing")
    visitor.come_back()
    for question in ("What did I say last time?", "what did I tell you about the rucksack?", "我上次说了什么"):
        assert [quote.text[:9] for quote in visitor.say(question).quotes] == ["The strap"]


def test_an_earlier_value_is_quoted_only_when_asked_for(visitor):
    visitor.say("I live in Porto")
    visitor.say("I moved to Faro")
    assert [quote.text for quote in visitor.say("Where did I live before?").quotes] == ["I live in Porto"]
    assert values(visitor.say("Where did I say I live?")) == ["Faro"]


def test_a_fact_is_usable_before_any_worker_has_run(visitor):
    visitor.write("I live in Porto")
    assert visitor.known == {"self.city": "Porto"}


@pytest.mark.parametrize(
    ("first", "second", "value"),
    [("My shoe size is 42", "sorry, I meant 43", "43"), ("我穿42码的鞋", "说错了，是43码", "43")],
)
def test_a_slip_is_corrected(visitor, first, second, value):
    visitor.say(first)
    assert values(visitor.say(second)) == [value]
    assert visitor.known == {"self.shoe_size": value}


def test_with_memory_off_nothing_is_learnt_even_later(visitor):
    visitor.say("I live in Porto")
    visitor.come_back()
    identity.switch_memory(visitor.customer, on=False, actor=None)
    assert not visitor.customer.memories.exists() and not visitor.customer.summaries.exists()
    assert visitor.say("My shoe size is 39").kind == "off"
    assert visitor.say("Where is my order?").kind == "nothing"

    identity.switch_memory(visitor.customer, on=True, actor=None)
    visitor.come_back()
    assert visitor.known == {} and not visitor.customer.summaries.exists()
    assert visitor.say("What did I say last time?").kind == "unknown"
    assert visitor.say("I live in Faro").kind == "noted"


@pytest.mark.parametrize("agreed", [True, False])
@pytest.mark.parametrize(("before", "doubt"), [(None, "doubtful"), ("My shoe size is 41", "unsure")])
def test_a_doubtful_fact_or_change_is_offered_and_not_assumed(visitor, before, doubt, agreed):
    if before:
        visitor.say(before)
    known = visitor.known
    statement = Candidate(attribute="shoe_size", value="42", **{doubt: True})
    noted = in_chat.remember(visitor.customer, visitor.write("42 then"), [statement])
    assert (noted.kept, noted.offer.reason, noted.offer.fact.value) == ((), "doubtful", "42")
    assert visitor.known == known
    assert in_chat.settle(visitor.customer, noted.offer.candidate_id, agreed)
    assert visitor.known == ({"self.shoe_size": "42"} if agreed else known)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I have a dog", "My dog passed away last month"),
        ("I love floral prints", "I'm sick of floral prints"),
        ("我喜欢格子衬衫", "格子衬衫我早就不喜欢了"),
        ("I live in Porto", "Please don't save that"),
    ],
)
def test_a_fact_can_end(visitor, first, second):
    assert visitor.say(first).facts
    visitor.say(second)
    assert visitor.known == {}


def test_two_sons_are_two_people(visitor):
    visitor.say("My older son wears size 38 shoes")
    visitor.say("My younger son wears size 31 shoes")
    assert values(visitor.say("what size is my younger son")) == ["31"]
    assert sorted(values(visitor.say("想给儿子买双鞋该拍多大的"))) == ["31", "38"]


def test_a_sister_on_record_from_before_they_were_told_apart_is_still_found(visitor):
    visitor.say("My sister wears size 39 shoes")
    assert values(visitor.say("我姐姐穿多大码")) == ["39"]


def test_this_visits_questions_are_quoted(visitor):
    visitor.say("Where are my shoes?")
    assert [quote.text for quote in visitor.say("What have I asked you so far?").quotes] == ["Where are my shoes?"]


@pytest.mark.parametrize("words", ["You can drop the no-wool rule", "wool的限制解除吧"])
def test_a_loosely_worded_lift_asks_about_the_constraint_that_it_names(visitor, words):
    visitor.say("I'm allergic to wool and latex")
    answer = visitor.say(words)
    assert (answer.kind, values(answer)) == ("confirm_lift", ["wool"]) and len(visitor.known) == 2


def test_a_question_that_shares_no_word_with_its_answer_is_answered_by_meaning(visitor):
    visitor.say("I love jazz and I live in Porto")
    visitor.come_back()
    assert values(visitor.say("Do you remember my taste in music?", act="ask")) == ["I love jazz"]
    assert visitor.say("Do you remember my car?", act="ask").facts == ()


def test_a_newer_taste_is_part_of_the_answer_and_goes_with_its_kind(visitor):
    visitor.say("My favourite colour is ochre")
    visitor.say("I love teal")
    assert values(visitor.say("What colour do I like?")) == ["I love teal", "ochre"]
    visitor.say("Kindly get rid of whatever colour you noted", act="forget")
    assert visitor.known.keys() <= {"self.language"}


@pytest.mark.parametrize(
    ("said", "known"),
    [
        (["I live in Porto", "We've moved to Ghent now"], {"self.city": "Ghent"}),
        (["My shoe size is 41", "My feet went from 41 to 42"], {"self.shoe_size": "42"}),
        (["我穿41码的鞋", "脚从41码长到42码了"], {"self.shoe_size": "42"}),
        (["My shoe size is 41", "Please update my shoe size to 42"], {"self.shoe_size": "42"}),
        (["我的预算是500", "把预算调整为900"], {"self.budget": "900"}),
        (["My shoe size is 41", "Forget my old shoe size, I wear size 43 now"], {"self.shoe_size": "43"}),
        (["My budget is 90", "Forget my budget, I live in Faro"], {"self.city": "Faro"}),
        (["My shoe size is 41", "What size am I?", "Nope, it's 43"], {"self.shoe_size": "43"}),
        (["我住在苏州", "我住在哪？", "不对，是扬州"], {"self.city": "扬州"}),
        (["I live in Porto", "Where do I live?", "it's fine"], {"self.city": "Porto"}),
        (["I'm allergic to latex", "Take my latex allergy off your records"], {}),
        (["I live in Porto", "I don't want you to remember where I live"], {}),
        (["我的预算是500", "我不想让你记着我的预算"], {}),
        (["My budget is 90", "Forget my budget, I don't like being tracked"], {}),
    ],
)
def test_a_value_is_changed_or_withdrawn_in_passing(visitor, said, known):
    for text in said:
        visitor.say(text)
    assert visitor.known == known


def test_something_said_that_left_no_memory_can_be_forgotten(visitor):
    visitor.say("The scarf is a surprise for my godmother")
    visitor.come_back()
    assert visitor.say("What did I say about the scarf?", act="ask").kind == "quoted"
    assert visitor.say("Forget what I said about the scarf", act="forget").kind == "forgotten"
    assert visitor.say("What did I say about the scarf?", act="ask").quotes == ()
