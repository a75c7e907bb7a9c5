"""Audit a book in which the decisions should already hold, with no source to compare it with."""

from collections.abc import Iterator, Mapping

from canon.decisions import Rule, Term
from canon.findings import Audit, Finding
from canon.kinds.term.auditing import RENDERING, Auditor
from canon.kinds.term.concordance import Concordance, address
from canon.kinds.term.flaws import Flaw, Weight
from canon.kinds.term.lexicon import Lexicon, renderings, spellings
from canon.kinds.term.misnaming import misspellings
from canon.log import Canon
from segmenters.errors import BadInput
from segmenters.prose import Book
from workers.prose.places import finding
from workers.prose.relics import disguised, relics
from workers.prose.standing import not_for_books


def check_book(book: Book, canon: Canon) -> Audit:
    """Raises BadInput if the canon has a decision about code."""
    terms, rules = {}, {}
    for line in canon.active:
        if isinstance(line.decision, Term):
            terms[line.id] = line.decision
        elif isinstance(line.decision, Rule):
            rules[line.id] = line.decision
        else:
            raise BadInput(f"{line.origin or line.id}: {not_for_books(line.decision)}")
    concordance = Concordance(book)
    translated = any(rule.language for rule in rules.values())
    lexicon = Lexicon(terms, continental=not concordance.is_english)
    auditor = Auditor(lexicon, concordance, translated)
    violations: list[Finding] = []
    uncertain = list(_misspelt(terms, lexicon, concordance))
    for paragraph in book.paragraphs:
        for left in lexicon.in_rewrite(paragraph.plain, address(paragraph))[1]:
            flaw = auditor.leftover(left, paragraph.plain, left.start)
            listed = violations if flaw.weight is Weight.CERTAIN else uncertain
            listed.append(finding(book, paragraph, flaw))
    doubts, notices = relics(book, lexicon, changed=True)
    uncertain += [*doubts, *disguised(book, lexicon, {})]
    unchecked = [*notices, *_unchecked(terms, concordance)]
    unchecked += [f"{key} is a rule, which only a reviewing model can check." for key in rules]
    return Audit(tuple(violations), tuple(uncertain), tuple(unchecked))


def _misspelt(
    terms: Mapping[str, Term], lexicon: Lexicon, concordance: Concordance
) -> Iterator[Finding]:
    for key, term in terms.items():
        for paragraph, at, wrong, right in misspellings(term, lexicon, concordance):
            reason = f"“{wrong}” may be a misspelling of “{right}”."
            flaw = Flaw(RENDERING, Weight.DOUBTFUL, reason, key, at)
            yield finding(concordance.book, paragraph, flaw)


def _unchecked(terms: Mapping[str, Term], concordance: Concordance) -> Iterator[str]:
    given = {rendering: key for key, term in terms.items() for rendering in renderings(term)}
    for key, term in terms.items():
        for spelling, rendering in spellings(term).items():
            if spelling != rendering and spelling in given:
                yield (
                    f"{key}: “{spelling}” is also a rendering, in {given[spelling]}, "
                    "so without the source a leftover can't be told from it."
                )
        if not concordance.paragraphs([*renderings(term), *spellings(term)]):
            yield f"{key}: neither “{term.target}” nor “{term.to}” occurs in the book."
    if terms:
        yield "Without the source, nothing shows that each rendering stands where its term stood."
