"""Old names in the text that no rewrite reaches."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from canon.findings import Finding
from canon.kinds.term.auditing import LEFTOVER
from canon.kinds.term.concordance import address
from canon.kinds.term.flaws import Flaw, Weight
from canon.kinds.term.lexicon import Form, Lexicon, Occurrence, Role, rendered
from segmenters.prose import Book
from segmenters.prose.asides import Aside, asides
from segmenters.prose.pieces import OBJECT
from workers.prose.places import context, finding, listed

_HYPHENATED = re.compile(r"\b(\w+)-\s(\w+)")
_NUMBER_AFTER_A_WORD = re.compile(r"[0-9](?<=[^\W\d_]{2}.)[0-9]{0,3}\b")
_LONGEST_NAME = 80


def relics(book: Book, lexicon: Lexicon, *, changed: bool) -> tuple[list[Finding], list[str]]:
    """Doubts where a reader sees one, and warnings for the rest. `changed`: `book` is no source."""
    doubts: list[Finding] = []
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for aside in asides(book) if lexicon.terms else ():
        for found in _old_names(aside, lexicon, changed):
            form, seen = found.values[0], " ".join(found.text.split())
            doubt = Finding(
                path=aside.address,
                line=aside.line_at(found.start),
                reason=f"“{seen}” is left in {aside.what}, which Swarm never rewrites. "
                f"The canon has “{form.rendering}”: change it by hand.",
                check=LEFTOVER,
                decision=form.decision,
                text=context(aside.text.replace(OBJECT, " "), found.start),
            )
            if aside.shown:
                doubts.append(doubt)
            else:
                places[aside.what][f"{doubt.place} (“{seen}”)"] = None
    return doubts, [
        f"Old names stay in {what}: {listed([*where])}." for what, where in places.items()
    ]


def disguised(book: Book, lexicon: Lexicon, new: Mapping[str, str]) -> Iterator[Finding]:
    """Old names that are no whole word, as in a scanned book. `new` has the changed paragraphs."""
    for paragraph in book.paragraphs if lexicon.terms else ():
        text, path = new.get(paragraph.id, paragraph.plain), address(paragraph)
        for seen, form, how in (*_hyphenated(text, lexicon, path), *_numbered(text, lexicon, path)):
            reason = f"“{' '.join(seen.split())}” may be “{form.spelling}”, {how}."
            at = max(paragraph.plain.find(seen), 0)
            yield finding(
                book, paragraph, Flaw(LEFTOVER, Weight.DOUBTFUL, reason, form.decision, at)
            )


def _hyphenated(text: str, lexicon: Lexicon, path: str) -> Iterator[tuple[str, Form, str]]:
    for word in _HYPHENATED.finditer(text) if "- " in text or "-\n" in text else ():
        for found in lexicon.in_rewrite(word[1] + word[2], path)[1]:
            if found.start < len(word[1]) < found.end:
                yield word[0], found.values[0], "broken at a line's end"


def _numbered(text: str, lexicon: Lexicon, path: str) -> Iterator[tuple[str, Form, str]]:
    for number in _NUMBER_AFTER_A_WORD.finditer(text):
        before = text[max(number.start() - _LONGEST_NAME, 0) : number.start()]
        present, left = lexicon.in_rewrite(before + number[0], path)
        if not any(found.end > len(before) for found in (*present, *left)):
            for found in lexicon.in_rewrite(before, path)[1]:
                if found.end == len(before):
                    yield found.text + number[0], found.values[0], "with a note's number"


def _old_names(aside: Aside, lexicon: Lexicon, changed: bool) -> Iterator[Occurrence]:
    text = aside.text
    if changed:
        yield from lexicon.in_rewrite(text, aside.address)[1]
        return
    for found in lexicon.in_source(text, aside.address):
        form = found.values[0]
        if form.changes and (form.role != Role.SOURCE or rendered(found, text) != found.text):
            yield found
