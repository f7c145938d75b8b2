"""The sentences are model-written. ⟦KIND value⟧ marks what must be found, and nothing else may be."""

import re
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from stdnum import iban, luhn

from language import pii

SENTENCES = sorted((Path(__file__).parent / "sentences").glob("*.txt"))


def marked(text, keep=()):
    for span in reversed(pii.find(text, keep)):
        text = f"{text[: span.start]}⟦{span.kind} {text[span.start : span.end]}⟧{text[span.end :]}"
    return text


def masked(text):
    return re.sub(r"⟦([A-Z]+) [^⟧]*⟧", r"[\1]", marked(text))


@pytest.mark.parametrize("file", SENTENCES, ids=lambda file: file.stem)
def test_personal_data_is_found_exactly_and_ordinary_talk_is_left_alone(file):
    expected = file.read_text("utf-8").splitlines()
    texts = [re.sub(r"⟦[A-Z]+ |⟧", "", line) for line in expected]
    assert list(map(marked, texts)) == expected
    assert [masked(masked(text)) for text in texts] == list(map(masked, texts))


def test_a_word_on_the_line_above_is_not_glued_to_a_number():
    assert masked("Ada Lovelace\n415-555-0132") == "Ada Lovelace\n[PHONE]"


def test_known_order_numbers_survive_however_they_are_typed():
    assert marked("138 0000 1111 还是 13900002222", keep=["13800001111"]) == "138 0000 1111 还是 ⟦PHONE 13900002222⟧"


def digits(count):
    return st.text("0123456789", min_size=count, max_size=count)


def full_width(text):
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text)


@st.composite
def identifiers(draw):
    """A valid identifier, grouped in fours or not, in either width."""
    kind, value = draw(
        st.one_of(
            st.tuples(st.just("PHONE"), st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True)),
            st.tuples(st.just("CARD"), digits(14).map(lambda d: f"4{d}{luhn.calc_check_digit('4' + d)}")),
            st.tuples(st.just("BANK"), digits(18).map(lambda d: f"DE{iban.calc_check_digits('DE00' + d)}{d}")),
            st.tuples(st.just("ID"), st.from_regex(r"33010619[5-9][0-9]0[1-9]1[0-9]{4}[0-9X]", fullmatch=True)),
        )
    )
    value = draw(st.sampled_from(["", " ", "-"])).join(re.findall(".{1,4}", value))
    return kind, draw(st.sampled_from([str, full_width]))(value)


@given(
    identifiers(), st.sampled_from(["", "你好", "记一下：", "here: ", "ok\n"]), st.sampled_from(["", "谢谢", ". Bye"])
)
def test_an_identifier_is_found_in_any_spelling_and_setting(identifier, before, after):
    kind, value = identifier
    assert masked(before + value + after) == f"{before}[{kind}]{after}"


@given(
    st.sampled_from(["订单", "订单号：", "运单号是", "order ", "Order no. ", "tracking number is "]),
    st.integers(10**7, 10**19),
)
def test_any_number_that_is_called_an_order_survives_unless_it_could_be_a_card(cue, number):
    assume(not luhn.is_valid(str(number)))
    assert pii.find(f"{cue}{number}") == []


@given(
    identifiers().filter(lambda identifier: identifier[0] != "PHONE"),
    st.sampled_from(["order ", "order 10245, ", "订单10245 ", "单号：", "#", "tracking SF123456789 and ", "pin "]),
    st.sampled_from(["", " is my order", "这个订单", " 2 times", ", 10245"]),
)
def test_a_card_or_identity_number_is_found_whatever_it_is_called(identifier, before, after):
    kind, value = identifier
    assert masked(before + value + after).startswith(f"{before}[{kind}]")


FRAGMENTS = "13800001111|4111|0| |-|(|)|+|.|@|a.com|x|\n|password is |12 |Elm |St|DE89|[CARD]"
FRAGMENTS += "|，|杭州市|文三路|1号|地址|密码|验证码"


@given(st.lists(st.sampled_from(FRAGMENTS.split("|")) | st.text(max_size=3), max_size=25).map("".join))
def test_spans_are_in_order_and_never_overlap(text):
    end = 0
    for span in pii.find(text):
        assert end <= span.start < span.end <= len(text)
        end = span.end
