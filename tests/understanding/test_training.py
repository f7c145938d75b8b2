import pytest

from chat.understanding import phrases, training
from chat.understanding.reading import read

pytestmark = pytest.mark.django_db


@pytest.fixture
def write_phrases(settings, tmp_path, monkeypatch):
    """A few phrases, no embedding model and an empty cache. Each call stands for a deploy."""
    settings.CACHE_DIR, settings.EMBEDDING_MODEL = tmp_path / "cache", "none"
    monkeypatch.setattr(phrases, "FOLDER", tmp_path / "phrases")
    (phrases.FOLDER / "en").mkdir(parents=True)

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
    assert read("gift wrap this").intents != ("gift_wrap",)
    write_phrases(gift_wrap=["gift wrap it", "add gift wrap", "wrap it as a gift"])
    assert read("gift wrap this").intents == ("gift_wrap",)


def test_a_second_start_does_not_train(write_phrases, monkeypatch):
    first = read("refund")
    write_phrases()
    monkeypatch.delattr(training, "fit")
    assert read("refund") == first


def test_a_damaged_cache_is_replaced(write_phrases, settings):
    first = read("refund")
    (kept,) = settings.CACHE_DIR.glob("intents/*.npz")
    whole = kept.read_bytes()
    kept.write_bytes(whole[:200])
    write_phrases()
    assert read("refund") == first
    assert kept.stat().st_size == len(whole)


def test_a_cache_folder_that_cannot_be_made_only_costs_time(write_phrases, settings, caplog):
    settings.CACHE_DIR.write_text("a file in the way")
    assert read("refund").intents == ("refund",)
    assert "Cannot write" in caplog.text
