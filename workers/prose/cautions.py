"""What a person should know about a canon and its effect, though nothing is broken."""

import re
from collections.abc import Iterator

from canon.kinds.term.concordance import address
from canon.kinds.term.lexicon import spellings
from segmenters.prose import Paragraph
from workers.prose.brief import Brief
from workers.prose.draft import AppliedDraft, BookDraft
from workers.prose.places import line_at, listed

_ARTICLE = re.compile(r"\b(an?)\s$", re.IGNORECASE)


def cautions(draft: BookDraft) -> Iterator[str]:
    brief = draft.brief
    absent = [p.line.id for p in brief.plan.placed if p.line.id in brief.terms and not p.segments]
    if absent:
        names = [f"“{brief.terms[key].target}” ({key})" for key in absent]
        yield f"These terms occur nowhere in the book: {listed(names)}."
    if taken := list(_taken(brief)):
        yield f"These renderings are also names that the book keeps for others: {listed(taken)}."
    if isinstance(draft, AppliedDraft):
        if lower := list(_in_lower_case(brief)):
            yield (
                f"A term with a capital leaves lower case alone: {listed(lower)}. "
                "If that is the same word, write the term in lower case."
            )
        if places := list(_doubled(draft)):
            yield (
                f"A rendering now stands twice in a row, at {listed(places)}. "
                "Give the source's whole phrase a term or an alias of its own."
            )
        if places := list(_articles(draft)):
            yield f"“a” or “an” may no longer suit the word after it, at {listed(places)}."


def unread_header(brief: Brief) -> Iterator[str]:
    """A glossary's first row that names nothing in the book may be a header, read as a term."""
    for item in brief.plan.placed:
        term = brief.terms.get(item.line.id)
        if term and term.aliases and not item.segments and item.line.origin.endswith(", row 1"):
            yield (
                f"{item.line.origin} may be a header, and then its third column was wrongly read "
                "as aliases. Give the file a header such as: source,to,aliases"
            )


def _taken(brief: Brief) -> Iterator[str]:
    kept = {member.name for member in brief.material.topology.cast}
    kept -= {spelling for term in brief.terms.values() for spelling in spellings(term)}
    for key, term in brief.terms.items():
        if term.to in kept and term.target not in term.to:
            yield f"“{term.to}” ({key})"


def _in_lower_case(brief: Brief) -> Iterator[str]:
    spelt = {spelling for term in brief.terms.values() for spelling in spellings(term)}
    for key, term in brief.terms.items():
        lower = term.target.lower()
        if lower not in spelt and lower != term.to and term.target != term.to:
            places = brief.material.concordance.places(lower)
            if count := sum(match.text.islower() for _, match in places):
                yield f"“{lower}” ({key}, {count}×)"


def _articles(draft: AppliedDraft) -> Iterator[str]:
    material = draft.brief.material
    for key, edits in draft.spans.items() if material.concordance.is_english else ():
        paragraph = material.book.by_id[key]
        for start, _, new in edits:
            article = _ARTICLE.search(paragraph.plain, max(start - 4, 0), start)
            if article and (len(article[1]) == 2) != (new[0].lower() in "aeiou"):
                yield _quoted(draft, paragraph, start, f"{article[1]} {new}")


def _doubled(draft: AppliedDraft) -> Iterator[str]:
    """'Pallas Minerva', where each of the two becomes Athene."""
    for key, edits in draft.spans.items():
        paragraph, new = draft.brief.material.book.by_id[key], draft.changed[key]
        growth, told = 0, set()
        for start, end, to in edits:
            for twice in re.finditer(rf"\b{re.escape(to)}\s+{re.escape(to)}\b", new):
                here = twice.start() <= start + growth < twice.end()
                if here and twice.start() not in told and twice[0] not in paragraph.plain:
                    told.add(twice.start())
                    yield _quoted(draft, paragraph, start, twice[0])
            growth += len(to) - (end - start)


def _quoted(draft: AppliedDraft, paragraph: Paragraph, at: int, words: str) -> str:
    line = line_at(draft.brief.material.book, paragraph, at)
    place = f"{address(paragraph)}:{line}" if line else paragraph.place
    return f"{place} (“{' '.join(words.split())}”)"
