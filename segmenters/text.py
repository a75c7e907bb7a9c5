"""Bytes to text and back again, with nothing lost on the way."""

import codecs
import io
import re
import tokenize
from collections import Counter
from dataclasses import dataclass

PYTHON_SUFFIXES = (".py", ".pyi")

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
LINE_END = re.compile(r"\r\n|\r|\n")
_CONTROL = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")


@dataclass(frozen=True)
class Text:
    """A file's text. `content` has no byte-order mark, and keeps its line endings as stored."""

    content: str
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def newline(self) -> str:
        """The commonest line ending, which new lines should use."""
        if "\r" not in self.content:
            return "\n"
        return str(Counter(LINE_END.findall(self.content)).most_common(1)[0][0])

    def encode(self, content: str) -> bytes:
        """Store `content` as this file was stored. Raises UnicodeEncodeError if it can't be."""
        return self.mark + content.encode(self.encoding)


def split_lines(content: str) -> list[str]:
    """Lines with their endings. Unlike `str.splitlines`, a form feed ends no line."""
    return _LINE.findall(content)


def with_newline(content: str, newline: str) -> str:
    return LINE_END.sub(newline, content)


def estimate_tokens(content: str) -> int:
    """A fixed estimate, so that a map is the same on every machine and for every model."""
    if content.isascii():
        return -(-len(content) // 4)
    narrow = len(content.encode("ascii", "ignore"))
    return -(-narrow // 4) + len(content) - narrow


def is_binary(data: bytes) -> bool:
    if any(data.startswith(mark) for mark, _ in _MARKS[1:]):
        return False
    return b"\0" in data[:8192]


def decode(path: str, data: bytes) -> Text | None:
    """The text of a file, or None if no encoding gives the same bytes back."""
    if is_binary(data):
        return None
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return _round_trip(data, encoding, mark)
    if path.endswith(PYTHON_SUFFIXES):
        declared = _declared_encoding(data)
        return _round_trip(data, declared) if declared else None
    if text := _round_trip(data, "utf-8"):
        return text
    if _CONTROL.search(data):
        return None
    return _round_trip(data, "cp1252") or _round_trip(data, "latin-1")


def _declared_encoding(data: bytes) -> str | None:
    # Python allows the declared encoding on the declaring lines themselves; tokenize doesn't.
    head = data[:1024].decode("ascii", "ignore").encode()
    try:
        return tokenize.detect_encoding(io.BytesIO(head).readline)[0]
    except SyntaxError:
        return None


def _round_trip(data: bytes, encoding: str, mark: bytes = b"") -> Text | None:
    try:
        text = Text(data[len(mark) :].decode(encoding), encoding, mark)
        return text if encoding == "utf-8" or text.encode(text.content) == data else None
    except (UnicodeError, LookupError):
        return None
