import pytest

from chat.context import summaries
from chat.context.structure import Importance, describe, identifiers, topic_of


@pytest.mark.parametrize(
    ("said", "importance"),
    [
        ("Parcels must go to the side door.", Importance.RULE),
        ("Please don't ring the bell", Importance.RULE),
        ("I can only wear cotton. Is that possible?", Importance.RULE),
        ("千万不要放驿站", Importance.RULE),
        ("我只能週末收貨", Importance.RULE),
        ("I'd prefer paper packaging", Importance.WISH),
        ("Maybe it must be blue", Importance.WISH),
        ("Where is 20261109001?", Importance.SPECIFIC),
        ("My parcel never arrived at the house", Importance.ORDINARY),
        ("Must I pay the return postage myself?", Importance.ORDINARY),
        ("这两款有什么区别", Importance.ORDINARY),
        ("thanks", Importance.CHATTER),
    ],
)
def test_importance(said, importance):
    assert describe(said).importance == importance


def test_a_note_gives_each_sides_kind_and_keeps_numbers_that_its_cut_loses():
    made = describe("Because " + "it rained and " * 30 + "order A-77001 got wet.", "It has shipped.", used_tools=True)
    assert made.note.startswith("customer's explanation: Because it rained")
    assert made.note.endswith("… | our tool result: It has shipped. (A-77001)")


def test_a_change_of_mind_is_flagged():
    assert describe("Actually, only on Sundays.").overrides
    assert describe("改成只能周日送").overrides
    assert not describe("Only on Sundays.").overrides


def test_identifiers_are_found_beside_chinese_but_not_in_dates_or_prices():
    assert identifiers("订单20261109001和#1001, SF12345678, 2026-11-09, 12999.50, size 42") == [
        "20261109001",
        "1001",
        "SF12345678",
    ]


def test_a_topic_changes_with_the_subject_and_not_with_small_talk():
    assert topic_of(["refund"], "77001", "policy") == "order 77001"
    assert topic_of(["policy"], "77001", "order 77001") == "policy"
    assert topic_of(["smalltalk"], "77001", "policy") == "policy"


def note(number, said):
    made = describe(said, "Noted.")
    return summaries.Note(number, None, "t", made.entities, made.importance, False, made.request, made.note)


NOTES = [
    note(n, said) for n, said in enumerate(["Where is 77001?", "Never use bubble wrap.", "Maybe the zip is broken."])
]


@pytest.mark.parametrize(
    ("summary", "faithful"),
    [
        ("Asked about 77001. Never use bubble wrap. The zip might be broken.", True),
        (summaries.extractive(NOTES), True),
        ("Asked about an order. Never use bubble wrap.", False),
        ("Asked about 77001 and 77002. Never use bubble wrap.", False),
        ("Asked about 77001.", False),
        ("Asked about 77001. Use bubble wrap.", False),
        ("Asked about 77001. Never use bubble wrap. The zip is broken.", False),
    ],
)
def test_a_summary_must_keep_numbers_rules_and_doubts(summary, faithful):
    assert summaries.is_faithful(summary, NOTES) == faithful
