import threading

import pytest

from language import embeddings
from language.embeddings import background, remote
from tests.embedding_endpoint import embedding_endpoint
from tests.live import wait_for

THROTTLED = (429, {})


def test_vectors_of_another_size_get_another_name_and_none_is_filed_under_the_old(settings):
    with embedding_endpoint(settings) as endpoint:
        before = embeddings.model_name()
        assert len(embeddings.embed_one("cab")) == 26
        endpoint.letters = "abc"
        assert embeddings.embed(["bad"]) is None
        assert embeddings.model_name() != before
        assert len(embeddings.embed_one("cab")) == 3


def test_training_waits_out_a_rate_limit_in_the_background_and_repeats_no_batch(settings, monkeypatch):
    monkeypatch.setattr(remote, "PATIENT_PAUSES", (0.01, 0.01))
    may_start, texts = threading.Event(), [f"phrase {number}" for number in range(30)]

    def train(model):
        may_start.wait()
        return embeddings.embed(texts).shape

    with embedding_endpoint(settings) as endpoint:
        endpoint.script += [None, THROTTLED, THROTTLED, None, THROTTLED]
        assert [embeddings.when_trained(train) for _ in range(3)] == [None] * 3
        may_start.set()
        assert embeddings.when_trained(train, wait=60) == (30, 26)
    assert [texts.index(sent[0]) for *_, sent in endpoint.requests] == [0, 10, 10, 10, 20, 20]


@pytest.mark.parametrize(("pause", "runs"), [(0, 2), (600, 1)])
def test_a_failed_training_is_repeated_only_after_a_pause(settings, monkeypatch, caplog, pause, runs):
    monkeypatch.setattr(background, "RETRY_SECONDS", pause)
    models = []

    def train(model):
        models.append(model)
        return 1 / (len(models) - 1)

    with embedding_endpoint(settings):
        embeddings.when_trained(train)
        wait_for(lambda: "will be tried again" in caplog.text)
        wait_for(lambda: embeddings.when_trained(train, wait=0.1) or pause)
    assert len(models) == runs


def test_with_a_local_model_training_is_simply_done():
    assert embeddings.when_trained(str.upper) == embeddings.model_name().upper()
