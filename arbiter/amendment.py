"""Take up a frozen plan again: to carry it out later, or to add the user's lines to it."""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, islice

from pydantic import BaseModel, ConfigDict

from arbiter.deliberation import Deliberation, Foresee
from arbiter.ledger import Ledger
from arbiter.scope import everyone
from canon.decisions import Decision, Term
from canon.findings import Refusal
from canon.log import FIRST_HASH, Canon, Line
from canon.plan import Plan
from canon.slices import Placed
from canon.subjects import outcome, subject
from segmenters.errors import BadInput
from workers.medium import Material, Standing
from workers.propose import Turn


class Minutes(BaseModel):
    """What a frozen deliberation must remember besides the first `lines` of the canon."""

    model_config = ConfigDict(frozen=True)

    lines: int
    binding: list[str]
    topics: dict[str, str]
    approach: str
    rounds: int
    converged: bool
    awake: list[str]
    behind: list[str]
    work: dict[str, str]
    creates: dict[str, tuple[str, ...]]
    gaps: list[str]

    def ledger(self, canon: Canon, material: Material) -> Ledger:
        ledger = Ledger.opened(material.untouched(), Canon(canon.lines[: self.lines]))
        return replace(ledger, binding=frozenset(self.binding), topics=self.topics)


@dataclass
class Sitting(Deliberation):
    """A deliberation that hands each plan to `keep`, and can go on from the `earlier` one."""

    keep: Callable[[Plan, Minutes], None] = field(kw_only=True)
    earlier: Minutes | None = field(kw_only=True)

    async def plan(self, rounds: int, foresee: Foresee | None = None) -> Plan:
        if (was := self.earlier) is None:
            return await super().plan(rounds, foresee)
        self._approach, self._round, self._converged = was.approach, was.rounds, was.converged
        self._awake, self._behind, self._gaps = set(was.awake), set(was.behind), list(was.gaps)
        self._turns = {k: Turn(work=work, creates=was.creates[k]) for k, work in was.work.items()}
        return self._frozen()

    def _frozen(self) -> Plan:
        plan = super()._frozen()
        minutes = Minutes(
            lines=len(plan.canon.lines),
            binding=sorted(self.ledger.binding),
            topics=dict(self.ledger.topics),
            approach=self._approach,
            rounds=self._round,
            converged=self._converged,
            awake=sorted(self._awake),
            behind=sorted(self._behind),
            work={name: turn.work for name, turn in self._turns.items()},
            creates={name: turn.creates for name, turn in self._turns.items()},
            gaps=self._gaps,
        )
        self.keep(plan, minutes)
        return plan


def amended(
    canon: Canon, minutes: Minutes, lines: Sequence[Line], material: Material
) -> tuple[Canon, Minutes]:
    """With the user's lines, less those that hold already. Raises BadInput if one can't hold."""
    ledger, ids = minutes.ledger(canon, material), {line.id for line in lines}
    for line in lines:
        try:
            ledger = _amended(ledger, line, ids)
        except Refusal as refusal:
            raise BadInput(f"{line.origin or line.id}: {refusal}") from None
    woken: set[str] = set()
    # A term finds its own paragraphs. To wake their segments would open all the others there.
    for item in (i for i in ledger.placed if i.line.id in ids and i.original.kind != "term"):
        woken |= everyone(material) if item.shared and item.original.kind == "rule" else item.wakes
    woken &= everyone(material)
    changed = {
        "lines": len(ledger.canon.lines),
        "binding": sorted(ledger.binding),
        "awake": sorted(woken.union(minutes.awake)),
        "behind": sorted(woken.union(minutes.behind)),
    }
    return ledger.canon, minutes.model_copy(update=changed)


def _amended(ledger: Ledger, line: Line, reserved: Set[str]) -> Ledger:
    on_top = _placed(ledger.standing, line)
    readings = list(_readings(ledger, line, on_top))
    original = next((one for one in readings if _rivals(ledger, one)), None)
    first = next(iter(readings), None)
    rivals = _rivals(ledger, original) if original else []
    alike = [item for item in rivals if original and outcome(item.original) == outcome(original)]
    if (
        alike
        and (alike[-1] is rivals[-1] or not on_top)
        and not _names_another(ledger, line, alike)
    ):
        return ledger
    if line.supersedes or rivals:
        dropped = ledger.in_force(line.supersedes) if line.supersedes else rivals[-1]
        if dropped is None:
            raise Refusal(f"{line.supersedes} is no longer in force. Name the line that is.")
        try:
            return _superseding(ledger, dropped, line, original or first, reserved)
        except Refusal:
            # Such as a rename back to the first name, which says nothing without the line before.
            if line.supersedes or not on_top:
                raise
    if first and not on_top:
        line = replace(line, decision=ledger.standing.restated(first))
    return _written(ledger, line, binding=True)


def _readings(ledger: Ledger, line: Line, on_top: Placed | None) -> Iterator[Decision]:
    """What the line may mean, named as in the source: by the source's names, then the canon's."""
    decision, at_first = line.decision, _placed(ledger.standings[0], line)
    yield from (item.original for item in (at_first, on_top) if item)
    if not isinstance(decision, Term):
        with suppress(Refusal):
            yield ledger.standing.ground(decision)
        if not (at_first or on_top):
            # The canon itself names each target as the lines before it left it.
            midway = (_placed(standing, line) for standing in ledger.standings[1:-1])
            yield from (item.original for item in islice(filter(None, midway), 1))
    elif at_first and not at_first.segments:
        for old in (item.original for item in ledger.placed):
            if isinstance(old, Term) and old.to == decision.target:
                yield decision.model_copy(update={"target": old.target, "sense": old.sense})


def _rivals(ledger: Ledger, original: Decision) -> list[Placed]:
    """The lines of its kind and subject. One for the same files comes last."""
    same = [item for item in ledger.rivals(original) if subject(item.original) == subject(original)]
    files = (original.only, original.skip)
    return sorted(same, key=lambda item: (item.original.only, item.original.skip) == files)


def _names_another(ledger: Ledger, line: Line, alike: Sequence[Placed]) -> bool:
    named = ledger.in_force(line.supersedes or "")
    return named is not None and named not in alike


def _superseding(
    ledger: Ledger, dropped: Placed, line: Line, original: Decision | None, reserved: Set[str]
) -> Ledger:
    """Later lines that were named after the dropped one, or that needed it, are written again."""
    twins = _twins(ledger, dropped)
    dropped = twins[0]
    at = ledger.placed.index(dropped)
    later, displaced = ledger.placed[at + 1 :], []
    ledger = replace(ledger, standings=ledger.standings[: at + 1], placed=ledger.placed[:at])
    for item in later:
        as_before = ledger.standing.restated(item.original) == item.line.decision
        if as_before and item not in twins and _placed(ledger.standing, item.line):
            ledger = ledger.enforcing(item.line)
        else:
            displaced.append(item)
    decision = ledger.standing.restated(original) if original else line.decision
    line = replace(line, decision=decision, supersedes=dropped.line.id)
    ledger = _written(ledger, line, binding=True)
    for item in displaced:
        taken = reserved | {old.id for old in ledger.canon.lines}
        free = next(f"d{n}" for n in count(len(ledger.canon.lines) + 1) if f"d{n}" not in taken)
        restated = replace(item.line, decision=ledger.standing.restated(item.original))
        again = replace(line if item in twins else restated, id=free, supersedes=item.line.id)
        binding = item in twins or item.line.id in ledger.binding
        try:
            ledger = _written(ledger, again, binding=binding)
        except Refusal as refusal:
            raise Refusal(f"{item.shown} could no longer hold. {refusal}") from None
    return ledger


def _twins(ledger: Ledger, item: Placed) -> list[Placed]:
    """A term and its copies with more aliases give one rendering, so they go together."""
    term = item.original
    if not isinstance(term, Term):
        return [item]
    files = (term.only, term.skip)
    return [r for r in _rivals(ledger, term) if (r.original.only, r.original.skip) == files]


def _placed(standing: Standing, line: Line) -> Placed | None:
    try:
        return standing.then(line)[1]
    except Refusal:
        return None


def _written(ledger: Ledger, line: Line, *, binding: bool) -> Ledger:
    before = ledger.canon.lines
    line = replace(line, previous=before[-1].hash if before else FIRST_HASH)
    bound = ledger.binding | {line.id} if binding else ledger.binding
    return replace(ledger, canon=Canon((*before, line)), binding=bound).enforcing(line)
