import pytest
from hypothesis import given
from hypothesis import strategies as st

from language.decoding import CHUNK, DecodingError, decode

CHINESE = "订单号,商品\r\n1001,跑步鞋（白色）\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030"])
@pytest.mark.parametrize("text", [CHINESE, "訂單編號,收貨地址\n1,臺北市\n", "x" * (CHUNK - 1) + CHINESE], ids=len)
def test_the_same_text_however_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_named_encoding_is_used_and_checked():
    assert decode("訂單編號".encode("big5"), "Big5") == "訂單編號"
    for encoding, cause in [
        ("ascii", "Line 1 is not valid ASCII"),
        ("rot13", "not an encoding"),
        ("utf-16", "not valid"),
    ]:
        with pytest.raises(DecodingError, match=cause):
            decode(CHINESE.encode("gb18030"), encoding)


def test_gb18030_may_have_a_mark():
    assert decode(f"\ufeff{CHINESE}".encode("gb18030")) == CHINESE


@pytest.mark.parametrize("text", ["Müller,Köln", "Größe,42", "Café,9\xa0€"])
def test_western_accents_are_not_read_as_chinese(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ((CHINESE * 3).encode() + b"\xe8\xae", "Line 7 is not valid UTF-8"),
        (b"id,item\n1,a\0b", "Line 2"),
        (b"id,item\n" + b"\0" * 40, "Line 2"),
    ],
    ids=["cut short", "stray NUL", "padded"],
)
def test_what_cannot_be_read_is_refused_not_garbled(data, cause):
    with pytest.raises(DecodingError, match=cause):
        decode(data)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_round_trips(text, encoding):
    assert decode(text.encode(encoding)) == text
