import pytest

from chat.understanding import guessing, phrases, training

pytestmark = pytest.mark.django_db


def label(text):
    return guessing.guess([text], "en")[0].label


@pytest.fixture
def write_phrases(settings, tmp_path, monkeypatch):
    """A few phrases, no embedding model and an empty cache. Each call stands for a deploy."""
    settings.CACHE_DIR, settings.EMBEDDING_MODEL = tmp_path / "cache", "none"
    monkeypatch.setattr(phrases, "FOLDER", tmp_path / "phrases")
    (phrases.FOLDER / "en").mkdir(parents=True)
    (phrases.FOLDER / "zh").mkdir()
    (phrases.FOLDER / "zh" / "refund.txt").write_text("退款\n我要退款", encoding="utf-8")

    def write(**labels):
        for label, texts in labels.items():
            (phrases.FOLDER / "en" / f"{label}.txt").write_text("\n".join(texts))
        training._load_or_fit.cache_clear()

    write(
        refund=["refund me", "a refund please", "I want a refund"],
        invoice=["invoice me", "an invoice please", "the invoice"],
    )
    yield write
    training._load_or_fit.cache_clear()


def test_a_file_of_phrases_brings_a_new_intent(write_phrases):
    assert label("gift wrap this") != "gift_wrap"
    write_phrases(gift_wrap=["gift wrap it", "add gift wrap", "wrap it as a gift"])
    assert label("gift wrap this") == "gift_wrap"


def test_a_second_start_does_not_train(write_phrases, monkeypatch):
    first = label("refund")
    write_phrases()
    monkeypatch.delattr(training, "fit")
    assert label("refund") == first


def test_a_damaged_cache_is_replaced(write_phrases, settings):
    first = label("refund")
    kept = max(settings.CACHE_DIR.glob("intents/*.npz"), key=lambda path: path.stat().st_size)
    whole = kept.read_bytes()
    kept.write_bytes(whole[:200])
    write_phrases()
    assert label("refund") == first
    assert kept.stat().st_size == len(whole)


def test_a_cache_folder_that_cannot_be_made_only_costs_time(write_phrases, settings, caplog):
    settings.CACHE_DIR.write_text("a file in the way")
    assert label("refund") == "refund"
    assert "Cannot write" in caplog.text
