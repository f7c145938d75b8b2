"""Token counts: exact with tiktoken's cl100k_base vocabulary, a cautious estimate without it."""

import hashlib
import logging
import re
import time
from functools import cache
from pathlib import Path

import httpx
import tiktoken
from django.conf import settings
from tiktoken.load import load_tiktoken_bpe

logger = logging.getLogger(__name__)

VOCABULARY_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
WORD_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
PLUGIN_ENCODING = "cl100k_base_offline"
DOWNLOAD_SECONDS = 15
COUNTS_KEPT = 50_000
ESTIMATED_TOKEN = re.compile(r" ?[A-Za-z][a-z]{0,4}|[0-9]{1,3}|[\x00-\x7f]")
CHINESE = re.compile(r"[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]")

# Keyed by hash, so that no customer's words stay in the process.
_counts: dict[tuple[int, int], int] = {}


def count(text: str) -> int:
    key = (hash(text), len(text))
    if (known := _counts.get(key)) is not None:
        return known
    if len(_counts) >= COUNTS_KEPT:
        _counts.clear()
    encoding = _encoding()
    # `encode` would raise on a customer who types <|endoftext|>.
    _counts[key] = counted = len(encoding.encode_ordinary(text)) if encoding else estimate(text)
    return counted


def estimate(text: str) -> int:
    """High for ordinary text: five letters or three digits a token, two for a Chinese character, else one a byte."""
    rest, ascii_tokens = ESTIMATED_TOKEN.subn("", text)
    rest, chinese = CHINESE.subn("", rest)
    return ascii_tokens + 2 * chinese + len(rest.encode(errors="replace"))


def head(text: str, limit: int) -> str:
    """The beginning of the text that fits in `limit` tokens."""
    while text and (size := count(text)) > limit:
        text = text[: max(0, min(len(text) - 1, len(text) * limit // size))]
    return text


def exact() -> bool:
    return _encoding() is not None


def prepare() -> bool:
    """Fetch the vocabulary if it is missing. Returns whether counts are exact from now on."""
    if exact():
        return True
    try:
        vocabulary = _download(settings.TOKENIZER_URL)
        _vocabulary_path().parent.mkdir(parents=True, exist_ok=True)
        _vocabulary_path().write_bytes(vocabulary)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        logger.warning("Token counts are cautious estimates: TOKENIZER_URL gave no vocabulary (%s).", error)
        return False
    _encoding.cache_clear()
    _counts.clear()
    return exact()


def _download(url: str) -> bytes:
    """tiktoken would fetch this itself, but with no timeout."""
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    body = bytearray()
    with httpx.stream("GET", url, timeout=5, follow_redirects=True) as response:
        for chunk in response.raise_for_status().iter_bytes():
            body += chunk
            if time.monotonic() > deadline:
                raise TimeoutError(f"not done after {DOWNLOAD_SECONDS} s")
    if hashlib.sha256(body).hexdigest() != VOCABULARY_SHA256:
        raise ValueError("the file is not cl100k_base")
    return bytes(body)


def _vocabulary_path() -> Path:
    return Path(settings.CACHE_DIR) / "cl100k_base.tiktoken"


@cache
def _encoding() -> tiktoken.Encoding | None:
    path = _vocabulary_path()
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == VOCABULARY_SHA256:
        ranks = load_tiktoken_bpe(str(path), VOCABULARY_SHA256)
        return tiktoken.Encoding("cl100k_base", pat_str=WORD_PATTERN, mergeable_ranks=ranks, special_tokens={})
    if PLUGIN_ENCODING in tiktoken.list_encoding_names():
        return tiktoken.get_encoding(PLUGIN_ENCODING)
    return None
