"""Replace stretches of a file's text, and leave every other byte as it was."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from canon.findings import Refusal
from segmenters.index import Index
from segmenters.snapshot import File
from segmenters.text import LINE_END

_LF = re.compile("\n")


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Lines:
    """Converts between character offsets and `ast`'s lines (from 1) and UTF-8 columns."""

    def __init__(self, content: str) -> None:
        self.content = content
        self.starts = [
            0,
            *map(re.Match.end, (LINE_END if "\r" in content else _LF).finditer(content)),
        ]
        self._ascii = content.isascii()

    def offset(self, line: int, column: int = 0) -> int:
        if line > len(self.starts):
            return len(self.content)
        start = self.starts[line - 1]
        if self._ascii:
            return start + column
        return start + len(self.content[start : start + column].encode()[:column].decode())

    def span(self, node: ast.AST) -> tuple[int, int]:
        """Where a node starts and ends. A definition starts after its decorators."""
        at = vars(node)
        start = self.offset(at["lineno"], at["col_offset"])
        return start, self.offset(at["end_lineno"], at["end_col_offset"])

    def line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, len(self.content[self.starts[line - 1] : offset].encode())

    def text(self, line: int) -> str:
        """One line, without its ending."""
        return self.content[self.offset(line) : self.offset(line + 1)].rstrip("\r\n")


def spliced(content: str, edits: Iterable[Edit]) -> str:
    """The text after `edits`, given in any order. Insertions at one place keep theirs."""
    parts, done = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end)):
        if edit.start < done:
            raise ValueError(f"edits overlap at offset {edit.start}")
        parts += [content[done : edit.start], edit.text]
        done = edit.end
    return "".join([*parts, content[done:]])


def stored(index: Index, path: str, content: str) -> File:
    """`content` with the encoding, byte-order mark and mode of the file at `path`."""
    text = index.files[path].text
    try:
        return index.snapshot[path].with_data(text.encode(content))
    except UnicodeEncodeError as error:
        letters = error.object[error.start : error.end]
        raise Refusal(
            f"{path} is stored as {text.encoding}, which can't hold {letters!r}. "
            "Choose another spelling, or convert the file to UTF-8."
        ) from None


def splice(index: Index, path: str, edits: Iterable[Edit]) -> File:
    return stored(index, path, spliced(index.content(path), edits))
