"""Find many phrases in a text at once, as whole words, in time that only the text decides."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, compress
from typing import Generic, TypeVar

import regex

from segmenters.prose.scripts import UNSPACED, is_unspaced

T = TypeVar("T")

_INVISIBLE = "\u00ad\u2060\u200c\u200d"
# "Don't" is one word, so that it is never taken for Don.
_PATTERN = "({letter}+(?:[_{invisible}]+{letter}+)*(?:['’][tT](?!{letter}))?|\\S)"
_NOTE_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}{_NOTE_MARKS}]]"
_TOKEN = regex.compile(_PATTERN.format(letter=_LETTER, invisible=_INVISIBLE), regex.VERSION1)
# Where it finds the same tokens, the standard library finds them several times as fast.
_LATIN_LETTER = "[0-9A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u024f]"
_LATIN_TOKEN = re.compile(_PATTERN.format(letter=_LATIN_LETTER, invisible=_INVISIBLE))
_BEYOND_LATIN = re.compile("[^\t\n\r -~\xa0«»\xc0-\u024f\u2010-\u2027]")
_TYPOGRAPHY = str.maketrans("’‘ʼ‐‑", "'''--", _INVISIBLE)
_ACCENT = regex.compile("[\u0300-\u036f]")


def tokens(text: str) -> list[str]:
    """Words and single marks. In a script without spaces, each character is a word."""
    found: list[str] = _tokenizer(text).findall(text)
    return found


def _tokenizer(text: str) -> "re.Pattern[str] | regex.Pattern[str]":
    return _TOKEN if _BEYOND_LATIN.search(text) else _LATIN_TOKEN


def words(text: str) -> list[str]:
    return [token for token in tokens(text) if token[0].isalnum()]


@lru_cache(maxsize=1 << 16)
def folded(token: str) -> str:
    """The same for every way of casing, accenting and typesetting a word."""
    return _unaccented(token.translate(_TYPOGRAPHY)).casefold()


@lru_cache(maxsize=1 << 12)
def canonical(phrase: str) -> tuple[str, ...]:
    """The same for every way of spacing and typesetting a phrase."""
    return tuple(
        unicodedata.normalize("NFC", token.translate(_TYPOGRAPHY)) for token in tokens(phrase)
    )


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Match(Generic[T]):
    start: int
    end: int
    text: str
    values: tuple[T, ...]
    """Of every phrase that fits here, those spelt exactly so first."""


@dataclass
class _Node(Generic[T]):
    after: dict[str, "_Node[T]"] = field(default_factory=dict)
    phrases: list[tuple[tuple[str, ...], T]] = field(default_factory=list)


class Phrases(Generic[T]):
    """A phrase also fits its text in capitals, but never in lower case: Dawn is not dawn."""

    def __init__(self, phrases: Iterable[tuple[str, T]]) -> None:
        self._root: _Node[T] = _Node()
        for phrase, value in phrases:
            node = self._root
            row = _tokenizer(phrase).split(phrase)
            for position in range(1, len(row), 2):
                node = node.after.setdefault(_step(row, position, position == 1), _Node())
            node.phrases.append((canonical(phrase), value))

    def find(self, text: str, admit: Callable[[T], bool] = lambda _: True) -> list[Match[T]]:
        """Matches in reading order. Of two that overlap, the longer wins."""
        if not self._root.after:
            return []
        taken = bytearray(len(text))
        kept = []
        for match in sorted(self._candidates(text, admit), key=lambda m: m.start - m.end):
            if 1 not in taken[match.start : match.end]:
                taken[match.start : match.end] = b"\1" * len(match.text)
                kept.append(match)
        return sorted(kept, key=lambda match: match.start)

    def _candidates(self, text: str, admit: Callable[[T], bool]) -> Iterator[Match[T]]:
        row: list[str] = _tokenizer(text).split(text)  # gaps and tokens in turn
        ends = list(accumulate(map(len, row)))
        nodes = list(map(self._root.after.get, map(folded, row[1::2])))
        for first in compress(range(1, len(row), 2), nodes):
            node, last = nodes[first // 2], first
            while node:
                if node.phrases:
                    start, end = ends[first - 1], ends[last]
                    if values := _fitting(node.phrases, canonical(text[start:end]), admit):
                        yield Match(start, end, text[start:end], values)
                last += 2
                node = node.after.get(_step(row, last, False)) if last < len(row) else None


def _step(row: Sequence[str], position: int, first: bool) -> str:
    """A token with the space before it, which is not one where a line may break without."""
    token = row[position]
    if first or not row[position - 1]:
        return folded(token)
    before = row[position - 2]
    tight = before == "-" or is_unspaced(before[-1]) or is_unspaced(token[0])
    return ("" if tight else " ") + folded(token)


def _fitting(
    phrases: Sequence[tuple[tuple[str, ...], T]], seen: tuple[str, ...], admit: Callable[[T], bool]
) -> tuple[T, ...]:
    ranked = sorted(phrases, key=lambda phrase: phrase[0] != seen)
    return tuple(value for spelt, value in ranked if all(map(_fits, spelt, seen)) and admit(value))


def _fits(spelt: str, seen: str) -> bool:
    # French and Greek drop their accents in capitals.
    return seen in (spelt, capitalised(spelt), spelt.upper(), _unaccented(spelt.upper()))


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
