"""Turn a file into text whichever way it was saved: UTF-8, UTF-16, GB18030 or Windows-1252."""

import codecs
import io
from typing import IO

import charset_normalizer

CHUNK = 1 << 18
REMEDY = "Save it as UTF-8 and try again."
NARROW = ["gb18030", "cp1252", "utf_16"]
# Without a byte-order mark nearly any bytes pass for UTF-16, but real text in it has zero bytes.
WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]


class DecodingError(ValueError):
    """The bytes are not text in an encoding that we read. The message says what to do."""


def decode(data: bytes, encoding: str = "") -> str:
    """The text of a whole file, without its byte-order mark. Line endings are left as they are."""
    return open_text(io.BytesIO(data), encoding).read()


def open_text(stream: IO[bytes], encoding: str = "") -> io.TextIOWrapper:
    """A text view of a seekable stream, in bounded memory. It is all checked first, so reading cannot fail.

    `encoding` overrides detection, and the view's own `encoding` says which was used.
    """
    encoding = _canonical(encoding or _detected(_sample(stream)))
    if line := _first_bad_line(stream, encoding):
        raise DecodingError(
            f"Line {line} is not valid {encoding.upper()} text: the file is damaged or is not text. {REMEDY}"
        )
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding=encoding, newline="")
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def _detected(sample: bytes) -> str:
    """Valid UTF-8 is not put to the vote: a few Chinese characters in it can score better as GB18030."""
    if not _first_bad_line(io.BytesIO(sample), "utf-8"):
        return "utf-8"
    candidates = WIDE if b"\0" in sample else NARROW
    best = charset_normalizer.from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False).best()
    return best.encoding if best else "utf-8"  # The check that follows then names the line.


def _canonical(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise DecodingError(f"“{encoding[:40]}” is not an encoding such as utf-8, gb18030 or cp1252.") from None
    return codecs.lookup(encoding).name


def _sample(stream: IO[bytes]) -> bytes:
    """The first stretch that is not plain ASCII, ending between two characters."""
    stream.seek(0)
    while (chunk := stream.read(CHUNK)).isascii() and chunk and b"\0" not in chunk:
        pass
    return chunk if b"\0" in chunk else chunk + stream.readline(CHUNK)


def _first_bad_line(stream: IO[bytes], encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    stream.seek(0)
    try:
        while chunk := stream.read(CHUNK):
            text, nul, _ = decoder.decode(chunk).partition("\0")
            line += text.count("\n")
            if nul:
                return line
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    except UnicodeError:  # UTF-16 was named, and the file has no byte-order mark.
        return line
    return None
