import pytest
from hypothesis import given
from hypothesis import strategies as st

from language import lexical


def test_width_case_and_traditional_characters_are_folded():
    assert lexical.normalise("訂單ＡＢ１２ Refund") == "订单ab12 refund"


def test_english_gives_stems_without_stop_words():
    assert lexical.terms("Where are my running shoes?") == ["run", "shoe"]


def test_chinese_gives_words_and_their_characters():
    assert lexical.terms("我的外套") == ["外套", "外", "套"]
    assert lexical.words("我的外套") == ["外套"]


def test_a_code_stays_whole_between_chinese_characters():
    assert "sf1234" in lexical.terms("单号SF1234谢谢")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Where is my parcel?", "en"),
        ("iPhone Pro Max 到了吗", "zh"),
        ("please leave it at the 丰巢 locker downstairs", "en"),
        ("yes", "en"),
        ("好", "zh"),
        *[(text, None) for text in ("", "OK", "SF123456", "XL", "[ADDRESS:kdfm]", "https://example.com/a", "👍")],
    ],
)
def test_language(text, language):
    assert lexical.language_of(text) == language


@given(st.text(st.characters()))
def test_any_text_has_terms_without_spaces(text):
    assert all(term and " " not in term for term in lexical.terms(text))
