import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers

from language import embeddings
from tests.embedding_endpoint import embedding_endpoint
from tests.model_mirror import model_mirror

WORDS = ["unknown", "red", "green", "shoe", "lamp"]
SIZE = 32


def write_tiny_bert(folder, seed=0, model_type="bert"):
    random = np.random.default_rng(seed)
    tables = {"word": len(WORDS), "position": 8, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, SIZE) for name, rows in tables.items()}
    linear = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in [*linear, "intermediate.dense", "output.dense"]:
        shapes |= {f"encoder.layer.0.{name}.weight": (SIZE, SIZE), f"encoder.layer.0.{name}.bias": (SIZE,)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.LayerNorm.weight": (SIZE,), f"{name}.LayerNorm.bias": (SIZE,)}
    weights = {name: random.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": model_type, "hidden_act": "gelu", "num_hidden_layers": 1, "num_attention_heads": 1}
    config |= {"layer_norm_eps": 1e-12, "vocab_size": len(WORDS), "max_position_embeddings": 8}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "unknown"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return weights


def bert_by_the_book(weights, ids):
    def norm(x, name):
        standard = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def linear(x, name):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    word, position, kind = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    x = norm(word[ids] + position[: len(ids)] + kind[0], "embeddings")
    query, key, value = (linear(x, f"attention.self.{part}") for part in ("query", "key", "value"))
    attended = softmax(query @ key.T / SIZE**0.5, axis=1) @ value
    x = norm(x + linear(attended, "attention.output.dense"), "encoder.layer.0.attention.output")
    inner = linear(x, "intermediate.dense")
    pooled = norm(x + linear(inner * (1 + erf(inner / 2**0.5)) / 2, "output.dense"), "encoder.layer.0.output").mean(0)
    return pooled / np.linalg.norm(pooled)


@pytest.fixture
def folder(settings, tmp_path):
    settings.CACHE_DIR, settings.EMBEDDING_MODEL = tmp_path / "cache", str(tmp_path / "model")
    return tmp_path / "model"


def test_the_default_model_matches_meaning_across_languages():
    assert embeddings.prepare()
    english, chinese, other = embeddings.embed(["Where is my parcel?", "我的快递到哪了", "Cats sleep all day long"])
    assert english @ chinese > 0.7 > 0.2 > english @ other
    assert english @ english == pytest.approx(1, abs=1e-5)


def test_a_batch_gives_what_single_texts_give_in_the_same_order():
    assert embeddings.prepare()
    texts = ["word " * length for length in (9, 1, 300, 4)] + ["", "half a pair \ud800", "word "]
    for row, text in zip(embeddings.embed(texts), texts, strict=True):
        assert row @ embeddings.embed_one(text) > 0.998


def test_a_folder_is_converted_once_and_computes_what_bert_does(folder, settings):
    weights = write_tiny_bert(folder)
    assert embeddings.embed(["red shoe"]) is None
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda _: embeddings.prepare(), range(3)))
    assert embeddings.embed_one("red shoe lamp") @ bert_by_the_book(weights, [1, 3, 4]) > 0.999
    assert len([path for path in (settings.CACHE_DIR / "embeddings").iterdir() if path.is_dir()]) == 1


def test_a_model_is_fetched_from_a_mirror_that_lists_no_files(folder, settings, monkeypatch):
    weights = write_tiny_bert(folder)
    settings.EMBEDDING_MODEL = "shop/tiny"
    with model_mirror(folder, monkeypatch):
        assert embeddings.prepare()
    assert embeddings.embed_one("red shoe lamp") @ bert_by_the_book(weights, [1, 3, 4]) > 0.999
    assert not list(settings.CACHE_DIR.rglob("*.safetensors"))


def test_preparing_fails_when_the_model_cannot_be_fetched(folder, settings, monkeypatch, caplog):
    settings.EMBEDDING_MODEL = "shop/missing"
    with model_mirror(folder, monkeypatch), pytest.raises(CommandError, match="embedding model is unavailable"):
        call_command("prepare_models")
    assert "could not be fetched" in caplog.text


def test_a_folder_is_named_by_its_weights(settings, tmp_path):
    names = []
    for place, seed in (("a", 0), ("b", 0), ("c", 1)):
        write_tiny_bert(tmp_path / place, seed)
        settings.EMBEDDING_MODEL = str(tmp_path / place)
        names.append(embeddings.model_name())
    assert names[0] == names[1] != names[2]


def test_an_unusable_model_is_explained_once(folder, caplog):
    write_tiny_bert(folder, model_type="mpnet")
    assert not embeddings.prepare()
    assert not embeddings.prepare()
    assert caplog.text.count("only BERT models run locally") == 1


def test_a_missing_folder_is_named(folder, caplog):
    assert not embeddings.prepare()
    assert "no such folder" in caplog.text


def test_the_model_can_be_turned_off(settings):
    settings.EMBEDDING_MODEL = "none"
    assert (embeddings.model_name(), embeddings.prepare(), embeddings.embed_one("hello")) == ("", False, None)


def test_an_endpoint_is_asked_in_batches_and_its_answers_are_put_in_order(settings):
    with embedding_endpoint(settings) as endpoint:
        rows = embeddings.embed([letter * 3 for letter in "abcdefghijkl"])
    assert np.array_equal(rows, np.eye(26)[:12])
    assert [(path, key, len(texts)) for path, key, texts in endpoint.requests] == [
        ("/v1/embeddings", "Bearer key", size) for size in (10, 2)
    ]


def test_a_text_is_embedded_once_until_the_cache_is_dropped(settings):
    with embedding_endpoint(settings) as endpoint:
        embeddings.embed_one("first")
        embeddings.embed(["first", "second"])
        embeddings.forget_cached()
        embeddings.embed_one("first")
    assert [texts for *_, texts in endpoint.requests] == [["first"], ["second"], ["first"]]


@pytest.mark.parametrize(
    "answer", [(500, "my secret"), (200, {"data": []}), (200, []), (200, {"data": [{"index": 0, "embedding": "x"}]})]
)
def test_a_failing_endpoint_is_left_alone_for_a_while(settings, caplog, answer):
    with embedding_endpoint(settings) as endpoint:
        endpoint.answer = answer
        assert embeddings.embed_one("my secret") is None
        assert embeddings.embed_one("another") is None
        assert len(endpoint.requests) == 1
        endpoint.answer = None
        assert embeddings.prepare()
    assert "unavailable" in caplog.text
    assert "my secret" not in caplog.text
