"""Writers differ in the apostrophe that they type, and the difference shows at every seam."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Set

from canon.kinds.term.lexicon import renderings
from segmenters.prose import Paragraph
from segmenters.prose.pieces import TAG
from workers.prose.brief import Brief

_LATIN = "[A-Za-zÀ-ÖØ-öø-ɏ]"
_INSIDE = re.compile(rf"(?<={_LATIN})['’](?={_LATIN})")
_WORD = re.compile(rf"{_LATIN}+['’]{_LATIN}+")
_RUN = re.compile(r"[^\s—–]+")
_ADDRESS_OR_CODE = re.compile(r"[/\\=@_]|\w[(\[.]\w")
_INSTRUCTION = re.compile(r"ap[oó]stro|straight (?:single )?quot|ascii", re.IGNORECASE)
_HABIT = 0.95


def alike(brief: Brief, texts: Mapping[str, str]) -> Mapping[str, str]:
    """The rewrites with the source's apostrophe. If most have the other, the task may want that."""
    book = brief.material.book
    mark = _usual((p.text for p in book.paragraphs), _HABIT)
    if mark is None or mark != _usual(texts.values(), 0.5):
        return texts
    decided = {
        word
        for term in brief.terms.values()
        for rendering in renderings(term)
        for word in _WORD.findall(rendering)
    }
    return {
        key: text
        if _has_instructions(brief, book.by_id[key])
        else _with(mark, text, decided.union(_WORD.findall(book.by_id[key].text)))
        for key, text in texts.items()
    }


def _usual(texts: Iterable[str], share: float) -> str | None:
    counts = Counter(mark for text in texts for mark in _INSIDE.findall(text))
    return next((mark for mark, count in counts.items() if count > share * counts.total()), None)


def _has_instructions(brief: Brief, paragraph: Paragraph) -> bool:
    """A rule for some files is outvoted by the others, so it may say anything."""
    rules = [brief.rules[key] for key in brief.rules_over(paragraph)]
    said = (brief.plan.task, *(rule.text for rule in rules))
    return any(rule.only or rule.skip for rule in rules) or any(map(_INSTRUCTION.search, said))


def _with(mark: str, text: str, kept: Set[str]) -> str:
    """Only a lone mark within a word: any other may be a quotation mark, or part of an address."""
    other = "'" if mark == "’" else "’"

    def mended(found: re.Match[str]) -> str:
        run = found[0]
        words = {word for word in _WORD.findall(run) if other in word}
        if run.count(other) != 1 or words <= kept or _ADDRESS_OR_CODE.search(TAG.sub("", run)):
            return run
        return run.replace(other, mark)

    return _RUN.sub(mended, text) if other in text else text
