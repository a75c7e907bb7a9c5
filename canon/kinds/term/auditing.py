"""Audit a paragraph: the source's forms are gone, and the renderings appear where they stood."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from canon.kinds.term.casing import opens_sentence
from canon.kinds.term.concordance import Concordance, address
from canon.kinds.term.flaws import Flaw, Weight
from canon.kinds.term.lexicon import Form, Lexicon, Occurrence, Role, in_address, renderings
from canon.kinds.term.misnaming import is_genitive, names_a_relative, slips, usurper, wrong_surname
from canon.kinds.term.phrases import canonical, words
from segmenters.prose import Paragraph
from segmenters.prose.wordlists import COMMON

LEFTOVER, RENDERING, SENSE = "leftover", "rendering", "sense"


@dataclass(frozen=True)
class Auditor:
    lexicon: Lexicon
    concordance: Concordance
    translated: bool = False

    def leftover(self, occurrence: Occurrence, text: str, at: int) -> Flaw:
        """What to make of a source form that stands in a changed text."""
        form, seen = occurrence.values[0], " ".join(occurrence.text.split())
        if any(other.term.sense for other in occurrence.values):
            reason = f"“{seen}” is left, though it may have to become {_senses(occurrence)}."
            return Flaw(SENSE, Weight.DOUBTFUL, reason, form.decision, at)
        if form.role == Role.INFLECTED_SOURCE:
            reason = (
                f"“{seen}” may be a form of “{form.spelling}”, which becomes “{form.rendering}”."
            )
            return Flaw(LEFTOVER, Weight.DOUBTFUL, reason, form.decision, at)
        reason = f"“{seen}” is left where the canon has “{form.rendering}”."
        if in_address(occurrence, text):
            reason += " That is right only if this file's name or address stays."
            return Flaw(LEFTOVER, Weight.DOUBTFUL, reason, form.decision, at)
        if self._may_be_another_word(occurrence, text):
            reason += " That is right only if it is another word here."
            return Flaw(LEFTOVER, Weight.DOUBTFUL, reason, form.decision, at)
        return Flaw(LEFTOVER, Weight.CERTAIN, reason, form.decision, at)

    def _may_be_another_word(self, occurrence: Occurrence, text: str) -> bool:
        """English 'gift' is German for poison, and 'dawn' has a capital when it comes first."""
        spelling = occurrence.values[0].spelling
        if spelling.islower():
            return self.translated and len(words(spelling)) == 1
        common = self.concordance.counts[spelling.lower()] and spelling != spelling.lower()
        return bool(common) and opens_sentence(text, occurrence.start)


class Comparison:
    """The terms of one paragraph, before and after. `rewrite` is plain text."""

    def __init__(self, auditor: Auditor, paragraph: Paragraph, rewrite: str) -> None:
        self._auditor, self._source, self._rewrite = auditor, paragraph.plain, rewrite
        lexicon, path = auditor.lexicon, address(paragraph)
        self._before = lexicon.in_source(paragraph.plain, path)
        self._present, self._left = lexicon.in_rewrite(rewrite, path)
        self.expected = Counter(
            key for found in self._before for key in dict.fromkeys(_decisions(found))
        )
        """How often each term may stand in the source."""
        self.found = lexicon.tally(self._present, path)

    @cached_property
    def flaws(self) -> tuple[Flaw, ...]:
        flaws = list(self._leftovers())
        named = {key for occurrence in self._left for key in _decisions(occurrence)}
        for occurrence in self._before:
            if named.isdisjoint(_decisions(occurrence)):
                named.update(_decisions(occurrence))
                flaws += self._rendering_flaws(occurrence)
        return (*flaws, *self._unswapped())

    def _leftovers(self) -> Iterator[Flaw]:
        waiting = list(self._before)
        for occurrence in self._left:
            twin = next((old for old in waiting if old.text == occurrence.text), None)
            if twin:
                waiting.remove(twin)
            flaw = self._auditor.leftover(occurrence, self._rewrite, twin.start if twin else 0)
            form = occurrence.values[0]
            short = self.found[form.decision] < self.expected[form.decision]
            # "Joves Tochter": the source had the name itself, and the rewrite has inflected it.
            if flaw.check == LEFTOVER and form.role != Role.SOURCE and short and not twin:
                flaw = Flaw(LEFTOVER, Weight.LIKELY, flaw.reason, flaw.decision)
            yield flaw

    def _rendering_flaws(self, occurrence: Occurrence) -> Iterator[Flaw]:
        form, seen = occurrence.values[0], " ".join(occurrence.text.split())
        key, at = form.decision, occurrence.start
        if len({other.term.sense for other in occurrence.values}) > 1:
            reason = f"At each place, “{seen}” must be the right one of {_senses(occurrence)}."
            yield Flaw(SENSE, Weight.DOUBTFUL, reason, key, at)
            return
        found, expected = self.found[key], self.expected[key]
        weight = Weight.LIKELY if found < expected else Weight.DOUBTFUL
        misspelt = [*self._slips(form, at, weight)]
        misnamed = [] if misspelt and found < expected else [*self._other_names(form, at)]
        yield from misnamed or misspelt
        if found < expected and not (misnamed or misspelt):
            how = f"stands in {found} of the {expected} places" if found else "is missing"
            reason = f"The rendering “{form.rendering}” {how} where the source has “{seen}”."
            yield Flaw(RENDERING, Weight.DOUBTFUL, reason, key, at)

    def _slips(self, form: Form, at: int, weight: Weight) -> Iterator[Flaw]:
        auditor = self._auditor
        for wrong, right, where in slips(form, self._rewrite, auditor.lexicon, auditor.concordance):
            if self._inflects and (where == "end" or not form.is_name):
                reason = f"“{wrong}” is right only as an inflection of “{right}” or another word."
                yield Flaw(RENDERING, Weight.DOUBTFUL, reason, form.decision, at)
            else:
                reason = f"“{wrong}” looks like a misspelling of “{right}”."
                yield Flaw(RENDERING, weight, reason, form.decision, at)

    def _other_names(self, form: Form, at: int) -> Iterator[Flaw]:
        if not form.is_name or form.term.sense:
            return
        key = form.decision
        mine = [found for found in self._before if key in _decisions(found)]
        own = [found for found in self._present if key in _decisions(found)]
        others: list[str | None] = []
        if not self._inflects:
            others += [wrong_surname(found, self._rewrite, self._is_strange) for found in own]
        if self.found[key] < self.expected[key]:
            others += [usurper(o, self._source, self._rewrite, self._is_strange) for o in mine]
            # Where the rendering stands elsewhere, only a name in a sentence that lost it tells.
            lost = _sentences(mine, self._source) - _sentences(own, self._rewrite)
            # "The son of Atreus" may rightly become that son's own name, which a reviewer judges.
            roundabout = any(names_a_relative(found, self._source) for found in mine)
            others += [
                found.text
                for found in self._present
                if found.values[0].is_name
                and (not roundabout or is_genitive(found, self._rewrite))
                and (not self.found[key] or _sentences([found], self._rewrite) & lost)
                and self.expected.keys().isdisjoint(_decisions(found))
                and (found.text not in self._source or found.text == mine[0].text)
            ]
        if other := next(filter(None, others), None):
            reason = f"“{form.spelling}” must become “{form.rendering}”, but “{other}” stands here."
            yield Flaw(RENDERING, Weight.LIKELY, reason, key, at)

    def _is_strange(self, word: str) -> bool:
        """A name that this paragraph has no call for, or not this often."""
        if len(word) < 3 or not word.istitle() or word.lower() in COMMON:
            return False
        counts = self._auditor.concordance.counts
        return word in self._surplus or not (word in self._accounted or counts[word.lower()])

    @cached_property
    def _surplus(self) -> frozenset[str]:
        return frozenset(
            word
            for found in self._present
            if all(self.found[key] > self.expected[key] for key in _decisions(found))
            for word in words(found.text)
        )

    @cached_property
    def _accounted(self) -> frozenset[str]:
        terms = self._auditor.lexicon.terms
        rightful = [text for key in self.expected for text in renderings(terms[key])]
        texts = [self._source, *rightful, *(found.text for found in self._present)]
        return frozenset(word for text in texts for word in words(text))

    @property
    def _inflects(self) -> bool:
        """Whether names may take endings, and common nouns capitals."""
        return self._auditor.translated or not self._auditor.concordance.is_english

    def _unswapped(self) -> Iterator[Flaw]:
        """Two names that trade places are both present, whether or not they were swapped."""
        old = [o for o in self._before if o.values[0].changes and not o.values[0].term.sense]
        spelt = {canonical(occurrence.text) for occurrence in old}
        new = [found.text for found in self._present if canonical(found.text) in spelt]
        traded = [occurrence for occurrence in old if occurrence.text in new]
        names = [occurrence.text for occurrence in traded]
        if len({o.values[0].decision for o in traded}) > 1 and names == new:
            listed = " and ".join(f"“{name}”" for name in dict.fromkeys(names))
            reason = f"{listed} stand as they did in the source, though the canon changes each."
            yield Flaw(LEFTOVER, Weight.LIKELY, reason, traded[0].values[0].decision)


def _decisions(occurrence: Occurrence) -> list[str]:
    return [form.decision for form in occurrence.values]


def _sentences(occurrences: Iterable[Occurrence], text: str) -> Counter[int]:
    """How many of them stand in each sentence, by its number."""
    return Counter(sum(map(text[: found.start].count, ".!?")) for found in occurrences)


def _senses(occurrence: Occurrence) -> str:
    return " or ".join(
        dict.fromkeys(
            f"“{form.rendering}” ({(form.term.sense or 'in any other sense').rstrip('.')})"
            for form in occurrence.values
        )
    )
