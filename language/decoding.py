"""Turn a file into text whichever way it was saved: UTF-8, UTF-16, GB18030 or Windows-1252."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

CHUNK = 1 << 16
SAMPLE = 1 << 18
REMEDY = "Save it as UTF-8 and try again."
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
HIGH_BYTE = re.compile(rb"[\x80-\xff]")
# An accent, quote or currency sign stands alone or inside a Latin word; Chinese comes in runs of high bytes.
WESTERN = re.compile(rb"(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])|(?<=[A-Za-z])[\xc0-\xff]{2}(?=[a-z])|\xa0[\x80\xa3]")


class DecodingError(ValueError):
    """The bytes are not text in an encoding that we read. The message says what to do."""


def decode(data: bytes) -> str:
    """The text of a whole file, without its byte-order mark. Line endings are left as they are."""
    return open_text(io.BytesIO(data)).read()


def open_text(stream: IO[bytes]) -> io.TextIOWrapper:
    """A text view of a seekable stream, in bounded memory. It is all checked first, so reading cannot fail."""
    encoding = _declared(stream) or _detected(stream)
    if line := _first_bad_line(stream, encoding):
        name = encoding.removesuffix("-sig").upper()
        raise DecodingError(f"Line {line} is not valid {name} text: the file is damaged or is not text. {REMEDY}")
    stream.seek(0)
    if stream.read(4) != "\ufeff".encode("gb18030"):
        stream.seek(0)
    return io.TextIOWrapper(stream, encoding=encoding, newline="")


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    stream.seek(0)
    while chunk := stream.read(CHUNK):
        yield chunk


def _declared(stream: IO[bytes]) -> str | None:
    head = next(_chunks(stream), b"")
    for mark, encoding in MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    # Each ASCII character in UTF-16 leaves a zero byte on the same side. Stray NULs and padding do not.
    if max(even, odd) > max(2, len(head) / 100, 2 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _detected(stream: IO[bytes]) -> str:
    if not _first_bad_line(stream, "utf-8"):
        return "utf-8"
    sample = _sample(stream)
    as_utf8 = _beyond_ascii(sample.decode("utf-8", "replace"))
    if as_utf8.count("\ufffd") < len(as_utf8) / 4:
        return "utf-8"  # Damaged, and better reported than read as something else.
    if sum(map(len, WESTERN.findall(sample))) > len(HIGH_BYTE.findall(sample)) * 0.6:
        return "cp1252"
    as_chinese = _beyond_ascii(sample.decode("gb18030", "replace"))
    if sum(map(_is_everyday_chinese, as_chinese)) < len(as_chinese) * 0.8:
        raise DecodingError(f"The file is not UTF-8, UTF-16, GB18030 or Windows-1252 text. {REMEDY}")
    return "gb18030"


def _sample(stream: IO[bytes]) -> bytes:
    """The first stretches of the file that say anything about its encoding."""
    sample = b""
    for chunk in _chunks(stream):
        if not chunk.isascii():
            sample += chunk
        if len(sample) >= SAMPLE:
            break
    return sample


def _beyond_ascii(text: str) -> str:
    return re.sub(r"[\x00-\x7f]+", "", text)


def _is_everyday_chinese(character: str) -> bool:
    """Nearly any bytes decode as GB18030, but text in another encoding comes out as kana and rare characters."""
    if "\u3040" <= character <= "\u30ff":
        return False
    if character in "\ufeff¥€" or character > "\uffff":
        return True
    traditional = character.encode("big5", "ignore")
    return bool(character.encode("gb2312", "ignore")) or b"\xa1" <= traditional < b"\xc7"


def _first_bad_line(stream: IO[bytes], encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        for chunk in _chunks(stream):
            text, nul, _ = decoder.decode(chunk).partition("\0")
            line += text.count("\n")
            if nul:
                return line
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].count(b"\n")
    return None
