"""Between rounds: ground what the workers said, have it ruled on, and append what wins."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from arbiter.dockets import Challenge, Docket, draw_up
from arbiter.ledger import Ledger, Motion
from arbiter.rulings import Bench, Settled
from canon.findings import Refusal
from canon.slices import show
from canon.subjects import outcome
from workers.events import Contested, Decided, Emit, Option, Ruled
from workers.medium import Material
from workers.prompting import clipped
from workers.propose import Turn

# Winners of separate batches may clash, and those of heats must still meet.
_HEARINGS = 6


@dataclass
class Submissions:
    motions: list[Motion] = field(default_factory=list)
    challenges: list[Challenge] = field(default_factory=list)
    returned: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By segment, the proposals that could not be grounded, each with the reason."""


@dataclass
class Outcome:
    ledger: Ledger
    rejected: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By segment, its proposals that lost, each with the reason."""
    gaps: list[str] = field(default_factory=list)
    unopposed: set[str] = field(default_factory=set)
    """The ids of the lines that went in as workers proposed them, with nothing against them."""


def ground(turns: Mapping[str, Turn], material: Material, ledger: Ledger) -> Submissions:
    segments = {segment.id: segment for segment in material.topology.segments}
    found = Submissions()
    for name, turn in sorted(turns.items()):
        for proposal in turn.proposals:
            try:
                decision = ledger.standing.ground(proposal.decision)
            except Refusal as refusal:
                found.returned[name].append(f"{show(proposal.decision)}: {refusal}")
                continue
            place = material.find(segments[name], proposal.quote)
            evidence = f"{place}: {clipped(' '.join(proposal.quote.split()), 40)}"
            topic = " ".join(proposal.topic.casefold().split()) if decision.kind == "rule" else ""
            found.motions.append(Motion(decision, (name,), evidence, topic))
        for objection in turn.objections:
            place = material.find(segments[name], objection.quote)
            found.challenges.append(Challenge(objection.to, name, f"{objection.reason} ({place})"))
    return found


async def settle(
    dockets: Sequence[Docket], ledger: Ledger, bench: Bench, round_number: int
) -> Outcome:
    result = Outcome(ledger)
    emit = bench.asker.emit
    for hearing in range(_HEARINGS):
        if not dockets:
            break
        if contested := tuple(docket.subject for docket in dockets if docket.conflicts):
            emit(Contested(round=round_number, subjects=contested))
        again: list[Motion] = []
        rulings = await bench.rule(dockets, result.ledger)
        # Where no heat drops an option, the same heats would only be held again.
        narrowed = {s.docket.subject for s in rulings if len(s.winners) < len(s.docket.options)}
        for settled in rulings:
            meets_again = settled.docket.heat and settled.docket.subject in narrowed
            _record(settled, result, round_number, emit)
            for motion in settled.winners:
                lines = len(result.ledger.canon.lines)
                if meets_again or not _append(motion, result, round_number, emit):
                    again.append(motion)
                elif not hearing and settled.docket.is_only(motion):
                    result.unopposed.update(line.id for line in result.ledger.canon.lines[lines:])
        dockets = draw_up(again, (), result.ledger)
    result.gaps += [f"The arbiter could not settle {docket.subject}." for docket in dockets]
    return result


def announce(before: Ledger, after: Ledger, emit: Emit) -> None:
    for line in after.canon.lines[len(before.canon.lines) :]:
        fields = line.decision.fields()
        emit(Decided(id=line.id, round=line.round, decision=fields, supersedes=line.supersedes))


def _append(motion: Motion, result: Outcome, round_number: int, emit: Emit) -> bool:
    before = result.ledger
    if not before.holds(motion.decision):
        try:
            result.ledger = before.appended(motion, round_number)
        except Refusal:
            return False
        announce(before, result.ledger, emit)
    return True


def _record(settled: Settled, result: Outcome, round_number: int, emit: Emit) -> None:
    docket = settled.docket
    if settled.failed:
        result.gaps.append(f"The arbiter could not settle {docket.subject}. {settled.reason}")
    won = [outcome(motion.decision) for motion in settled.winners]
    options = []
    for motion in docket.options:
        accepted = outcome(motion.decision) in won
        fields = motion.decision.fields()
        options.append(Option(decision=fields, proposers=motion.proposers, accepted=accepted))
        for proposer in () if accepted else motion.proposers:
            shown = clipped(show(outcome(motion.decision)), 80)
            result.rejected[proposer].append(f"{shown}: {settled.reason or 'Not accepted.'}")
    emit(
        Ruled(
            round=round_number,
            subject=docket.subject,
            conflicts=docket.conflicts,
            options=tuple(options),
            reason=settled.reason,
        )
    )
