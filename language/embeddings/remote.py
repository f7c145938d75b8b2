"""A model behind an OpenAI-compatible endpoint."""

import time
from collections.abc import Sequence
from contextvars import ContextVar
from functools import cached_property

import httpx
import numpy as np

from language import waiting
from language.embeddings.base import Encoded, ModelUnavailable

BATCH = 10  # DashScope takes no more in one request.
MAX_CHARACTERS = 500  # Many models refuse more than 512 tokens, and a Chinese character is about one.
TIMEOUT_SECONDS = 5
REST_SECONDS = 30  # After a failure, so that a dead endpoint does not cost every turn a timeout.
PATIENT_PAUSES = (1, 2, 5, 15, 30, 60, 60)

# Set where nobody is waiting: a failed batch is then tried again, and those before it are kept.
patient = ContextVar("patient", default=False)


class RemoteModel:
    """Once it has answered, `name` holds the size of its vectors too: a provider may change that under one name."""

    def __init__(self, name: str, base_url: str, api_key: str) -> None:
        self.name = self.source = name
        self.url = f"{base_url.rstrip('/')}/embeddings"
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._failure = ""
        self._resting_until = 0.0

    def prepare(self) -> None:
        self._resting_until = 0.0
        self.name = self._name_for(self._batch(["hello"]))

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        name = self.name
        encoded: list[Encoded] = []
        for at in range(0, len(texts), BATCH):
            rows = self._batch(texts[at : at + BATCH])
            if (present := self._name_for(rows)) != name:
                self.name = present  # the caller would file these vectors under the old name, so it gets none
                raise ModelUnavailable(f"its vectors now have {rows.shape[1]} numbers, and are made again")
            encoded += map(Encoded, rows)
        return encoded

    def _name_for(self, rows: np.ndarray) -> str:
        return f"{self.source}@{rows.shape[1]}"

    def _batch(self, texts: Sequence[str]) -> np.ndarray:
        if not patient.get() and time.monotonic() < self._resting_until:
            raise ModelUnavailable(self._failure)
        waiting.make_way()
        pauses = iter(PATIENT_PAUSES if patient.get() else ())
        while True:
            try:
                return self._request(texts)
            except httpx.HTTPStatusError as error:
                status = error.response.status_code
                self._failure, passing = f"the endpoint answered {status}", status == 429 or status >= 500
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                self._failure, passing = f"the endpoint could not be reached ({type(error).__name__})", True
            except (AttributeError, KeyError, TypeError, ValueError):
                self._failure, passing = "the endpoint's answer is not one embedding for each text", False
            if not passing or (pause := next(pauses, None)) is None:
                self._resting_until = time.monotonic() + REST_SECONDS
                raise ModelUnavailable(self._failure)
            time.sleep(pause)

    def _request(self, texts: Sequence[str]) -> np.ndarray:
        inputs = [text[:MAX_CHARACTERS] or " " for text in texts]
        answer = self._client.post(self.url, json={"model": self.source, "input": inputs}).raise_for_status()
        items = sorted(answer.json()["data"], key=lambda item: item.get("index") or 0)  # Gemini leaves out a 0.
        rows = np.array([item["embedding"] for item in items], dtype=np.float32)
        if rows.ndim != 2 or len(rows) != len(texts) or not rows.size or not np.isfinite(rows).all():
            raise ValueError("malformed embeddings")
        return rows

    @cached_property
    def _client(self) -> httpx.Client:
        try:
            return httpx.Client(headers=self._headers, timeout=TIMEOUT_SECONDS)
        except ValueError:
            raise ModelUnavailable("a proxy variable does not start with http://, https:// or socks5://") from None
