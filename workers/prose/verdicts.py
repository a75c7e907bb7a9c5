"""Turn what the program and the reviewer found into a verdict."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from canon.findings import Finding
from canon.kinds.term.auditing import LEFTOVER, Comparison
from canon.kinds.term.flaws import Flaw, Weight
from segmenters.prose import Paragraph
from workers.medium import Dismissal, Provenance, Verdict
from workers.model import Profile
from workers.prose.brief import Brief
from workers.prose.cautions import cautions, unread_header
from workers.prose.draft import AppliedDraft, BookDraft, RewrittenDraft
from workers.prose.evidence import consistency, coverage
from workers.prose.places import finding
from workers.prose.relics import disguised
from workers.prose.review import Judgement

KEPT = " It keeps its source text."


@dataclass
class _Tally:
    brief: Brief
    violations: list[Finding] = field(default_factory=list)
    uncertain: list[Finding] = field(default_factory=list)
    dismissed: list[Dismissal] = field(default_factory=list)
    hidden: list[Finding] = field(default_factory=list)
    """Leftovers in passages that failed. The failure is the violation; these are only counted."""
    rendered: dict[str, Collection[str]] = field(default_factory=dict)

    def placed(self, paragraph: Paragraph, flaw: Flaw) -> Finding:
        material = self.brief.material
        return finding(material.book, paragraph, flaw, material.homes[paragraph.id])

    def add(self, paragraph: Paragraph, flaw: Flaw) -> None:
        listed = self.uncertain if flaw.weight is Weight.DOUBTFUL else self.violations
        listed.append(self.placed(paragraph, flaw))


def applied_verdict(draft: AppliedDraft) -> Verdict:
    brief, tally = draft.brief, _Tally(draft.brief)
    for paragraph in filter(brief.occurrences, brief.material.book.paragraphs):
        terms = Comparison(
            brief.auditor, paragraph, draft.changed.get(paragraph.id, paragraph.plain)
        )
        tally.rendered[paragraph.id] = frozenset(terms.found)
        for flaw in terms.flaws:
            tally.add(paragraph, flaw)
    missing = [f"{key} is a rule, which takes a model to carry out." for key in brief.rules]
    if brief.plan.task:
        missing.append("Only the terms were put in: the task itself takes a model.")
    return replace(_verdict(draft, tally, (), None), missing=(*missing, *unread_header(brief)))


def rewritten_verdict(
    draft: RewrittenDraft, judgements: Mapping[str, Judgement], profile: Profile
) -> Verdict:
    brief, tally, failed = draft.brief, _Tally(draft.brief), set(draft.failed)
    for paragraph in brief.material.book.paragraphs:
        if paragraph.id in draft.texts or brief.occurrences(paragraph):
            delivered = draft.inspector.one(
                paragraph, draft.changed.get(paragraph.id, paragraph.text)
            )
            tally.rendered[paragraph.id] = delivered.rendered
            if paragraph.id in failed:
                left = [flaw for flaw in delivered.flaws if flaw.check == LEFTOVER]
                tally.hidden += [tally.placed(paragraph, flaw) for flaw in left]
        _judge(paragraph, draft, judgements.get(paragraph.id), paragraph.id in failed, tally)
    reviewed = sum(not judgement.failure for judgement in judgements.values())
    missing = [f"{profile.name} is a stand-in for a model."] if profile.degraded else []
    missing += unread_header(brief)
    verdict = _verdict(draft, tally, tuple(draft.failed), profile)
    return replace(verdict, missing=tuple(missing), model_judged=reviewed + len(tally.dismissed))


def _judge(
    paragraph: Paragraph,
    draft: RewrittenDraft,
    judgement: Judgement | None,
    failed: bool,
    tally: _Tally,
) -> None:
    """A paragraph has no judgement while the program finds fault with it."""
    kept = KEPT if failed else ""
    for flaw in draft.flaws.get(paragraph.id, ()):
        if flaw.weight is not Weight.DOUBTFUL:
            tally.add(paragraph, replace(flaw, reason=flaw.reason + kept))
        elif judgement and flaw.reason in judgement.dismissed:
            reason = judgement.dismissed[flaw.reason]
            tally.dismissed.append(Dismissal(finding=tally.placed(paragraph, flaw), reason=reason))
        elif judgement and judgement.failure:
            tally.add(paragraph, flaw)
    for flaw in judgement.faults if judgement else ():
        tally.add(paragraph, flaw)
    if judgement and judgement.failure:
        reason = f"It could not be reviewed. {judgement.failure}"
        tally.add(paragraph, Flaw("review", Weight.DOUBTFUL, reason))


def _verdict(
    draft: BookDraft, tally: _Tally, failed: tuple[str, ...], profile: Profile | None
) -> Verdict:
    brief = draft.brief
    findings = [*tally.violations, *tally.uncertain, *tally.hidden]
    doubts, notices = brief.relics
    broken = disguised(brief.material.book, brief.lexicon, draft.changed)
    return Verdict(
        violations=tuple(tally.violations),
        uncertain=(*tally.uncertain, *doubts, *broken),
        warnings=(
            *brief.material.book.warnings,
            *draft.written.warnings,
            *cautions(draft),
            *notices,
        ),
        stage=0 if failed else 1,
        dismissed=tuple(tally.dismissed),
        files=tuple(_provenance(draft, profile)),
        evidence={
            "coverage": coverage(brief, draft.changed, failed),
            "consistency": consistency(brief, tally.rendered, findings, tally.dismissed),
        },
    )


def _provenance(draft: BookDraft, profile: Profile | None) -> Iterator[Provenance]:
    brief, book = draft.brief, draft.brief.material.book
    decisions: dict[str, set[str]] = defaultdict(set)
    segments: dict[str, set[str]] = defaultdict(set)
    for paragraph in map(book.by_id.__getitem__, draft.changed):
        segments[paragraph.path].add(brief.material.homes[paragraph.id])
        decisions[paragraph.path].update(brief.terms_in(paragraph))
        decisions[paragraph.path].update(brief.rules_over(paragraph) if profile else ())
    for path in book.snapshot.changes_to(draft.snapshot):
        yield Provenance(
            path=path,
            segment=min(segments[path]) if len(segments[path]) == 1 else None,
            decisions=tuple(p.line.id for p in brief.plan.placed if p.line.id in decisions[path]),
            codemod=profile is None,
            model=profile.name if profile else None,
            degraded=bool(profile and profile.degraded),
        )
