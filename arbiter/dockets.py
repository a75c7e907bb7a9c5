"""Group proposals by subject and find their conflicts, with no model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from arbiter.ledger import Ledger, Motion
from canon.decisions import Decision, Term
from canon.findings import Refusal
from canon.slices import Placed, show
from canon.subjects import claim, outcome, subject, subjects, words

_ONE_TERM_A_MEANING = (
    "Senses in different words may be one meaning. Leave just one term in force for each meaning."
)


@dataclass(frozen=True)
class Challenge:
    """An objection or an appeal against a line in force."""

    line_id: str
    segment: str
    reason: str


@dataclass(frozen=True)
class Docket:
    """One subject for the arbiter to rule on."""

    subject: str
    options: tuple[Motion, ...] = ()
    in_force: tuple[Placed, ...] = ()
    conflicts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    heat: bool = False
    """One share of a docket too large for a prompt. Its winners meet again."""

    def is_only(self, motion: Motion) -> bool:
        """Whether the docket holds this motion, and nothing that might speak against it."""
        return self.options == (motion,) and not (self.in_force or self.conflicts or self.notes)


def draw_up(
    motions: Iterable[Motion], challenges: Iterable[Challenge], ledger: Ledger
) -> list[Docket]:
    """The same dockets in the same order, in whatever order the motions are given."""
    options = [motion for motion in _merged(motions) if not ledger.holds(motion.decision)]
    objections: dict[str, list[Challenge]] = defaultdict(list)
    for challenge in sorted(set(challenges), key=lambda c: (c.line_id, c.segment, c.reason)):
        objections[challenge.line_id].append(challenge)
    dockets = [
        _docket(group, lines, objections, ledger)
        for group, lines in _groups(options, list(objections), ledger)
    ]
    # Rules go first and stay together: only a model can tell that two of them disagree.
    return sorted(dockets, key=lambda d: (not _is_about_rules(d), d.subject))


def _merged(motions: Iterable[Motion]) -> list[Motion]:
    merged: dict[str, Motion] = {}
    for motion in sorted(
        motions, key=lambda m: (m.proposers, show(m.decision), m.evidence, m.topic)
    ):
        key = show(outcome(motion.decision))
        first = merged.get(key, motion)
        proposers = tuple(sorted({*first.proposers, *motion.proposers}))
        merged[key] = replace(first, proposers=proposers, supersedes=None)
    return [merged[key] for key in sorted(merged)]


def _groups(
    options: Sequence[Motion], challenged: Sequence[str], ledger: Ledger
) -> Iterator[tuple[list[Motion], list[Placed]]]:
    """Options and lines in force that are linked by a subject, a word, a name or a topic."""
    from networkx.utils import UnionFind

    linked: UnionFind[object] = UnionFind()
    for at, motion in enumerate(options):
        linked.union(at, *_links(motion))
    for item in ledger.placed:
        topic = ledger.topics.get(item.line.id, "")
        linked.union(item.line.id, *_links(Motion(item.original, (), topic=topic)))
    groups: dict[object, tuple[list[Motion], list[Placed]]] = defaultdict(lambda: ([], []))
    for at, motion in enumerate(options):
        groups[linked[at]][0].append(motion)
    at_issue = {*groups, *(linked[line_id] for line_id in challenged)}
    for item in ledger.placed:
        if linked[item.line.id] in at_issue:
            groups[linked[item.line.id]][1].append(item)
    yield from groups.values()


def _links(motion: Motion) -> list[tuple[str, str]]:
    return [*_keys(motion), *(("word", word) for word in words(motion.decision))]


def _keys(motion: Motion) -> list[tuple[str, str]]:
    keys = [("subject", question) for question in subjects(motion.decision)]
    if name := claim(motion.decision):
        keys.append(("name", name))
    if motion.topic:
        keys.append(("topic", motion.topic))
    return keys


def _docket(
    options: list[Motion],
    in_force: list[Placed],
    objections: dict[str, list[Challenge]],
    ledger: Ledger,
) -> Docket:
    options.sort(key=lambda motion: -len(motion.proposers))
    first = options[0] if options else Motion(in_force[0].original, ())
    conflicts = [*_among(options), *_with_canon(options, ledger)]
    notes = [
        f"{challenge.segment} objects to {challenge.line_id}: {challenge.reason}"
        for item in in_force
        for challenge in objections.get(item.line.id, ())
    ]
    homonyms = _homonyms([*(m.decision for m in options), *(item.original for item in in_force)])
    notes += [f"Several senses are given for {word}. {_ONE_TERM_A_MEANING}" for word in homonyms]
    return Docket(
        first.topic or next(iter(homonyms), subject(first.decision)),
        tuple(options),
        tuple(in_force),
        tuple(dict.fromkeys(conflicts)),
        tuple(notes),
    )


def _homonyms(decisions: Iterable[Decision]) -> list[str]:
    senses: dict[str, set[str]] = defaultdict(set)
    for term in (decision for decision in decisions if isinstance(decision, Term)):
        for word in words(term):
            senses[word].add((term.sense or "").casefold())
    return sorted(word for word, given in senses.items() if len(given) > 1)


def _among(options: Sequence[Motion]) -> Iterator[str]:
    sharing: dict[tuple[str, str], list[Motion]] = defaultdict(list)
    for motion in options:
        for key in _keys(motion):
            sharing[key].append(motion)
    for (what, about), rivals in sorted(sharing.items()):
        if what == "name":
            named = {subject(motion.decision) for motion in rivals}
            if len(named) > 1:
                yield f"{len(named)} subjects are given one name, {about}"
        elif len(rivals) > 1:
            yield f"{len(rivals)} different outcomes for {about}"


def _with_canon(options: Sequence[Motion], ledger: Ledger) -> Iterator[str]:
    """Try each option: that finds a name already taken, or a new import cycle."""
    for motion in options:
        try:
            ledger.appended(motion, 0)
        except Refusal as refusal:
            yield f"{show(outcome(motion.decision))} can't simply be added. {refusal}"


def _is_about_rules(docket: Docket) -> bool:
    return any(motion.decision.kind == "rule" for motion in docket.options)
