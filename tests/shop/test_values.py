from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.importing.amounts import read_total
from shop.importing.dates import DATE_ORDERS, read_moment
from shop.importing.problems import BadValue

EITHER = {".", ","}


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-25T14:30:00Z",
        "2026-03-25 10:30:00 -0400",
        "2026/3/25 14:30",
        "25.03.2026, 14:30",
        "3/25/26 2:30 PM",
        "25-Mar-26 14:30",
        "March 25th, 2026 at 2:30pm",
        "Wed, 25 Mar 2026 09:30:00 EST",
        "Wed Mar 25 2026 22:30:00 GMT+0800 (China Standard Time)",
        "2026年3月25日 下午2:30",
        "2026年03月25日 星期三 14时30分",
        "２０２６／３／２５　１４：３０",
        "20260325143000",
        "46106.6041666667",
        "1774449000",
    ],
)
def test_spellings_of_one_moment(text):
    assert read_moment(text, set(DATE_ORDERS), UTC) == datetime(2026, 3, 25, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    ["March 2026", "25 March", "3/25", "2026-02-30", "14:30", "7", "2026-03-25 14:30 CST", "0026-03-25", "11/03/26"],
)
def test_incomplete_or_ambiguous_dates_are_refused(text):
    with pytest.raises(BadValue):
        read_moment(text, set(DATE_ORDERS), UTC)


@pytest.mark.parametrize(
    "text", ["1299.5", "1,299.50元", "￥1,299.50", "1.299,50 €", "US$ 1 299.50", "CHF 1’299.50", "1.29950E+03"]
)
def test_spellings_of_one_amount(text):
    assert read_total(text, EITHER) == Decimal("1299.50")


@pytest.mark.parametrize("text", ["-5", "(5.00)", "1,299", "1.2万", "12,34,5", "inf", "1.30E+03", "1.2345", "9" * 13])
def test_doubtful_amounts_are_refused(text):
    with pytest.raises(BadValue):
        read_total(text, EITHER)


@given(st.decimals(0, 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_survives_any_grouping(amount, marks):
    assert read_total(f"{amount:,}".translate(str.maketrans(",.", marks)), EITHER) == amount


@given(st.dates(datetime(2000, 1, 1, tzinfo=UTC).date(), datetime(2099, 1, 1, tzinfo=UTC).date()), st.data())
def test_a_date_is_read_rightly_or_not_at_all(day, data):
    order = data.draw(st.sampled_from(DATE_ORDERS))
    parts = {"d": "%d", "m": "%m", "y": data.draw(st.sampled_from(["%y", "%Y"]))}
    text = day.strftime(data.draw(st.sampled_from("-/.")).join(parts[letter] for letter in order))
    assert read_moment(text, {order}, UTC).date() == day
    try:
        assert read_moment(text, set(DATE_ORDERS), UTC).date() == day
    except BadValue as doubt:
        assert str(day) in str(doubt)
