from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.dates import find_periods

NOW = datetime(2025, 3, 12, 0, 30, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Wednesday, and still Tuesday in UTC


def days(text, **options):
    return [(f"{p.start:%Y-%m-%d}", (p.end - p.start).days) for p in find_periods(text, NOW, **options)]


@pytest.mark.parametrize(
    ("text", "start", "length"),
    [
        ("I ordered it Yesterday", "2025-03-11", 1),
        ("the day before yesterday", "2025-03-10", 1),
        ("大前天买的", "2025-03-09", 1),
        ("两天前", "2025-03-10", 1),
        ("前两天", "2025-03-06", 6),
        ("十二天前", "2025-02-28", 1),
        ("two weeks ago", "2025-02-23", 7),
        ("last week", "2025-03-03", 7),
        ("上個禮拜", "2025-03-03", 7),
        ("上周五", "2025-03-07", 1),
        ("上周一直下雨", "2025-03-03", 7),
        ("last Wednesday", "2025-03-05", 1),
        ("on Friday", "2025-03-07", 1),
        ("last weekend", "2025-03-08", 2),
        ("下个月", "2025-04-01", 30),
        ("上个月5号", "2025-02-05", 1),
        ("on the 20th", "2025-02-20", 1),
        ("去年十二月", "2024-12-01", 31),
        ("订单是３月１日的", "2025-03-01", 1),
        ("2024-02-29", "2024-02-29", 1),
        ("on 7th of June, 2021", "2021-06-07", 1),
        ("Oct 3, 2022", "2022-10-03", 1),
        ("May 2022", "2022-05-01", 31),
        ("in August", "2024-08-01", 31),
        ("in 2020", "2020-01-01", 366),
        ("the past 3 days", "2025-03-09", 4),
    ],
)
def test_periods_resolve_against_the_time_of_writing(text, start, length):
    assert days(text) == [(start, length)]


def test_an_open_date_can_look_ahead():
    assert days("Friday, or 2 January", future=True) == [("2025-03-14", 1), ("2026-01-02", 1)]


@pytest.mark.parametrize("text", ["may I ask", "order 20250301123", "2月30日", "size 42", "之前天气不好", "一周三次"])
def test_lookalikes_are_not_dates(text):
    assert days(text) == []


PIECES = [*"上下前后个周月年天日号十两三 -0129²İ", "last ", "in ", "may ", "2024", " days ago", "friday"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_periods_are_never_empty_and_their_words_never_overlap(text):
    position = 0
    for period in find_periods(text, NOW):
        assert period.start < period.end
        assert position <= period.span[0] < period.span[1] <= len(text)
        position = period.span[1]
