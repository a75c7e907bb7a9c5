"""Writers differ in the apostrophe that they type, and the difference shows at every seam."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from segmenters.prose import Book

_LETTER = r"[^\W\d_]"
_INSIDE = re.compile(rf"(?<={_LETTER})['’](?={_LETTER})")
_WORD = re.compile(rf"(?:(?<!\w){_LETTER}+|(?<=>))(?:['’]{_LETTER}*)+")
_OPENING_QUOTE = re.compile(r"(?<![\w>])'|‘")
_HABIT = 0.95


def alike(book: Book, texts: Mapping[str, str]) -> Mapping[str, str]:
    """The rewrites with the source's apostrophe. If most have the other, the task may want that."""
    mark = _usual((p.text for p in book.paragraphs), _HABIT)
    if mark is None or mark != _usual(texts.values(), 0.5):
        return texts
    return {key: _with(mark, text, book.by_id[key].text) for key, text in texts.items()}


def _usual(texts: Iterable[str], share: float) -> str | None:
    counts = Counter(mark for text in texts for mark in _INSIDE.findall(text))
    return next((mark for mark, count in counts.items() if count > share * counts.total()), None)


def _with(mark: str, text: str, source: str) -> str:
    kept = set(_WORD.findall(source))
    # At a word's end it may close a quotation, and must then match the mark that opens it.
    pattern = r"['’](?=.)" if _OPENING_QUOTE.search(text) else r"['’]"
    return _WORD.sub(
        lambda word: word[0] if word[0] in kept else re.sub(pattern, mark, word[0]), text
    )
