"""A model behind an OpenAI-compatible endpoint."""

import time
from collections.abc import Sequence

import httpx
import numpy as np

from language.embeddings.base import Encoded, ModelUnavailable

BATCH = 10  # DashScope takes no more in one request.
MAX_CHARACTERS = 500  # Many models refuse more than 512 tokens, and a Chinese character is about one.
TIMEOUT_SECONDS = 5
REST_SECONDS = 30  # After a failure, so that a dead endpoint does not cost every turn a timeout.


class RemoteModel:
    def __init__(self, name: str, base_url: str, api_key: str) -> None:
        self.name = name
        self.url = f"{base_url.rstrip('/')}/embeddings"
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._client = httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS)
        self._failure = ""
        self._resting_until = 0.0

    def prepare(self) -> None:
        self._resting_until = 0.0
        self.encode(["hello"])

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        if time.monotonic() < self._resting_until:
            raise ModelUnavailable(self._failure)
        try:
            return [Encoded(row) for at in range(0, len(texts), BATCH) for row in self._request(texts[at : at + BATCH])]
        except httpx.HTTPStatusError as error:
            self._failure = f"the endpoint answered {error.response.status_code}"
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            self._failure = f"the endpoint could not be reached ({type(error).__name__})"
        except (KeyError, TypeError, ValueError):
            self._failure = "the endpoint's answer is not one embedding for each text"
        self._resting_until = time.monotonic() + REST_SECONDS
        raise ModelUnavailable(self._failure)

    def _request(self, texts: Sequence[str]) -> np.ndarray:
        inputs = [text[:MAX_CHARACTERS] or " " for text in texts]
        answer = self._client.post(self.url, json={"model": self.name, "input": inputs}).raise_for_status()
        items = sorted(answer.json()["data"], key=lambda item: item["index"])
        rows = np.array([item["embedding"] for item in items], dtype=np.float32)
        if rows.ndim != 2 or len(rows) != len(texts) or not rows.size or not np.isfinite(rows).all():
            raise ValueError("malformed embeddings")
        return rows
