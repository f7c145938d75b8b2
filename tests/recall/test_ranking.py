"""Each signal decides a case that the others cannot."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.recall.corpus import MESSAGE, Corpus, Entry
from memory.recall.query import is_question, parse, sentences
from memory.recall.scoring import WEIGHTS, score

NOW = datetime(2030, 6, 15, tzinfo=UTC)


def said(text, days_ago=0, **fields):
    return {"text": text, "at": NOW - timedelta(days=days_ago), "role": "customer"} | fields


def scores_of(lines, query, task="", weights=WEIGHTS, hidden=()):
    corpus = Corpus.of([Entry(MESSAGE, number, **line) for number, line in enumerate(lines)])
    visible = ~corpus.among(MESSAGE, hidden)
    return score(
        corpus, parse(query, NOW, task), corpus.cosines(None), visible, np.zeros(len(corpus), dtype=bool), weights
    )


# In each case the first line must beat the second, and does not without the signal.
CASES = [
    ("neighbours", "lamp", [said("It flickers", session=1), said("It rattles"), said("About the lamp", 1, session=1)]),
    ("session", "lamp", [said("Red", session=1), said("Blue"), *[said(t, 1, session=1) for t in ("lamp", "a", "a")]]),
    (
        "answer",
        "colour",
        [said("Teal", session=1), said("Hi", 2, session=1), said("Colour?", 1, session=1, role="staff")],
    ),
    ("link", "niece", [said("Anna paints"), said("Omar paints"), said("Anna is my niece")]),
    ("completion", "niece size", [said("Anna size 31"), said("Omar size 44"), said("Anna niece niece")]),
    ("speaker", "What did Omar order?", [said("I ordered tea", speaker="Omar"), said("I ordered jam", speaker="Anna")]),
    ("speaker", "What did you promise me?", [said("A voucher", role="staff"), said("A voucher")]),
    ("speaker", "我之前说送到哪", [said("送到门口"), said("送到仓库", role="assistant")]),
    ("date", "What broke last month?", [said("The lamp broke", 30), said("The kettle broke", 1)]),
    ("date", "上个月什么坏了", [said("灯坏了", 30), said("壶坏了", 1)]),
    ("recency", "parcel", [said("parcel late", 1), said("parcel lost", 400)]),
    ("use", "parcel", [said("parcel late", strength=0.9), said("parcel lost", strength=0.1)]),
    ("question", "locker", [said("The locker."), said("Which locker?")]),
]


@pytest.mark.parametrize(("signal", "query", "lines"), CASES)
def test_the_signal_lifts_the_right_line(signal, query, lines):
    with_it = scores_of(lines, query).total
    without = scores_of(lines, query, weights={**WEIGHTS, signal: 0}).total
    assert with_it[0] > with_it[1]
    assert with_it[0] - with_it[1] > without[0] - without[1] + 0.01


def test_each_question_of_a_query_gets_its_answer():
    lines = ["Red wool winter coat", "Red wool winter scarf", "Red wool winter hat", "Locker"]
    total = scores_of([said(line) for line in lines], "Which red wool winter coat was it? And which locker?").total
    assert set(np.argsort(-total)[:2]) == {0, 3}


def test_the_order_in_hand_makes_its_mentions_relevant():
    lines = [said("A1001 arrived wet"), said("A2002 arrived wet")]
    assert scores_of(lines, "yes", task="A1001").relevant.tolist() == [True, False]


def test_a_hidden_line_lends_nothing_to_its_neighbours():
    lines = [said("My colour is teal", session=1), said("Noted", session=1), said("Hello")]
    total = scores_of(lines, "teal", hidden=[0]).total
    assert total[1] <= total[2]


def test_hidden_rows_leave_the_order_and_scores_of_the_others_alone():
    lines = [said("red lamp"), said("blue kettle lid"), said("red kettle")]
    alone = scores_of(lines, "blue lamp").total
    among_hidden = scores_of([*lines, said("red lamp shade"), said("lamp")], "blue lamp", hidden=[3, 4]).total
    assert among_hidden[:3] == pytest.approx(alone)


def test_sentences_end_at_stops_but_not_inside_numbers():
    assert sentences("It was 2.5 kg. Too heavy?好的。包邮吗") == ["It was 2.5 kg.", "Too heavy?", "好的。", "包邮吗"]
    assert [is_question(each) for each in ("where is it", "包邮吗", "What a day!", "I see")] == [
        True,
        True,
        False,
        False,
    ]


phrases = st.lists(
    st.sampled_from(["鞋", "lamp ", "?", "。", ". ", "May 3 ", "昨天", "\n", "the "]) | st.text(max_size=2)
)


@given(st.lists(phrases.map("".join), min_size=1, max_size=5), phrases.map("".join))
def test_an_explanation_adds_up_to_the_score(texts, query):
    scores = scores_of([said(text, session=1) for text in texts], query)
    for row, total in enumerate(scores.total):
        assert sum(scores.explain(row).values()) == pytest.approx(total, abs=0.01)
