"""One attempt at the whole book."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from canon.kinds.term.applying import replacements
from canon.kinds.term.auditing import LEFTOVER, RENDERING, SENSE
from canon.kinds.term.concordance import address
from canon.kinds.term.flaws import Flaw, Weight
from segmenters.prose import Written, replace_spans, write_book
from segmenters.prose.pieces import Edit, edited
from segmenters.snapshot import Snapshot
from workers.medium import Appeal
from workers.prose import apostrophes
from workers.prose.brief import Brief
from workers.prose.inspection import Inspector

_HARMLESS = (LEFTOVER, RENDERING, SENSE)
"""A rewrite with a wrong name is still better than none. One that may have lost text is not."""


@dataclass(frozen=True)
class AppliedDraft:
    """The terms, put in by program."""

    brief: Brief
    appeals: Sequence[Appeal] = ()

    @cached_property
    def spans(self) -> Mapping[str, Sequence[Edit]]:
        lexicon = self.brief.lexicon
        concerned = filter(self.brief.occurrences, self.brief.material.book.paragraphs)
        found = {p.id: replacements(lexicon, p.plain, address(p)) for p in concerned}
        return {key: edits for key, edits in found.items() if edits}

    @cached_property
    def changed(self) -> Mapping[str, str]:
        """The new plain text of each paragraph that has any."""
        by_id = self.brief.material.book.by_id
        return {key: edited(by_id[key].plain, edits) for key, edits in self.spans.items()}

    @cached_property
    def written(self) -> Written:
        return replace_spans(self.brief.material.book, self.spans)

    @property
    def snapshot(self) -> Snapshot:
        return self.written.snapshot


@dataclass(frozen=True)
class RewrittenDraft:
    """What the writers have handed in."""

    brief: Brief
    inspector: Inspector
    texts: Mapping[str, str] = field(default_factory=dict)
    failures: Mapping[str, str] = field(default_factory=dict)
    """Why a paragraph has no rewrite."""
    pleas: Mapping[str, str] = field(default_factory=dict)
    """Why its writer stands by a rewrite."""
    appeals: Sequence[Appeal] = ()

    @cached_property
    def flaws(self) -> Mapping[str, Sequence[Flaw]]:
        """What the program finds. A plea makes a likely fault a question for the reviewer."""
        flaws = self.inspector.flaws(self.texts)
        for key, plea in self.pleas.items():
            flaws[key] = [
                replace(flaw, weight=Weight.DOUBTFUL) if flaw.weight is Weight.LIKELY else flaw
                for flaw in flaws.get(key, ())
            ]
            reason = f"Its writer was asked to mend it, and stands by it: {plea}"
            flaws[key].append(Flaw("review", Weight.DOUBTFUL, reason))
        for paragraph in self.brief.due:
            if paragraph.id not in self.texts:
                reason = f"No usable rewrite came back. {self.failures.get(paragraph.id, '')}"
                flaws[paragraph.id] = [Flaw("coverage", Weight.CERTAIN, reason.strip())]
        return flaws

    @cached_property
    def failed(self) -> Sequence[str]:
        """The paragraphs that keep their source text for want of a usable rewrite."""
        return [
            paragraph.id
            for paragraph in self.brief.due
            if any(
                flaw.weight is not Weight.DOUBTFUL and flaw.check not in _HARMLESS
                for flaw in self.flaws.get(paragraph.id, ())
            )
        ]

    @cached_property
    def changed(self) -> Mapping[str, str]:
        by_id, failed = self.brief.material.book.by_id, set(self.failed)
        usable = {key: text for key, text in self.texts.items() if key not in failed}
        for key, text in apostrophes.alike(self.brief, usable).items():
            # The verdict is on the writer's text, so it must be as true of this one.
            checked = self.inspector.one(by_id[key], usable[key])
            if self.inspector.one(by_id[key], text).flaws == checked.flaws:
                usable[key] = text
        return {key: text for key, text in usable.items() if text != by_id[key].text}

    @cached_property
    def written(self) -> Written:
        brief = self.brief
        return write_book(brief.material.book, self.changed, brief.language, brief.translated_pages)

    @property
    def snapshot(self) -> Snapshot:
        return self.written.snapshot


BookDraft = AppliedDraft | RewrittenDraft
