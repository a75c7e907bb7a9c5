"""The arbiter's model rules on dockets, in batches of bounded size that run at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from arbiter.dockets import Docket
from arbiter.ledger import Ledger, Motion
from canon.decisions import Decision, Rename, Term
from canon.findings import Refusal
from canon.slices import show
from canon.subjects import outcome
from segmenters.text import estimate_tokens
from workers.asking import Answer, Asker, BadReply, GaveUp, Question, TooLarge
from workers.medium import Material
from workers.prompting import fitting, render
from workers.together import each

BATCH_TOKENS = 12_000
BATCH_DOCKETS = 60
_CANON_TOKENS = 10_000


class Drafted(Answer):
    decision: Decision
    supersedes: str | None = None


class Ruling(Answer):
    docket: int
    reason: str = ""
    accept: tuple[int, ...] = ()
    instead: tuple[Drafted, ...] = ()


class Rulings(Answer):
    rulings: tuple[Ruling, ...]


@dataclass(frozen=True)
class Settled:
    docket: Docket
    winners: tuple[Motion, ...] = ()
    reason: str = ""
    failed: bool = False
    """No usable ruling came; `reason` says why."""


@dataclass(frozen=True)
class Bench:
    """The arbiter's model, and what it knows in every batch."""

    task: str
    approach: str
    material: Material
    asker: Asker

    async def rule(self, dockets: Sequence[Docket], ledger: Ledger) -> list[Settled]:
        """Every batch is ruled against the same ledger, so their order doesn't matter."""
        system = render("arbiter", "rule-system", bench=self, guide=self.material.guide)
        canon = _canon(ledger, min(_CANON_TOKENS, self.asker.room(system) // 3))
        tokens = min(BATCH_TOKENS, self.asker.room(system, canon))

        async def hear(batch: Sequence[Docket]) -> list[Settled]:
            texts = [_shown(docket, ledger, tokens) for docket in batch]
            prompt = render("arbiter", "rule", canon=canon, dockets=texts)
            question = Question("rule", system, prompt, None, self.material.kinds, len(batch) > 1)
            try:
                return await self.asker.ask(question, Rulings, partial(_read, batch, ledger))
            except GaveUp as error:
                if len(batch) > 1 and isinstance(error, TooLarge):
                    half = len(batch) // 2
                    return _flat(await each((batch[:half], batch[half:]), hear))
                return [Settled(docket, reason=str(error), failed=True) for docket in batch]

        return _flat(await each(_batches(dockets, ledger, tokens), hear))


def _canon(ledger: Ledger, tokens: int) -> str:
    """As many lines as fit. Of the rest, the names that they give out, which are not free."""
    items = sorted(ledger.placed, key=lambda item: not item.shared)
    sizes = accumulate(estimate_tokens(item.shown) + 1 for item in items)
    rest = [item for item, size in zip(items, sizes, strict=True) if size > tokens]
    names = [
        f"{item.line.id} {item.original.target} → {item.original.to}"
        for item in rest
        if isinstance(item.original, Rename | Term)
    ]
    shown = fitting((item.shown for item in items), tokens)
    if not names:
        return shown
    return f"{shown}\nAmong those, these give out a name:\n{fitting(names, tokens // 3)}"


def _flat(batches: list[list[Settled]]) -> list[Settled]:
    return [settled for batch in batches for settled in batch]


def _shown(docket: Docket, ledger: Ledger, tokens: int) -> str:
    own = ", and the user's own, so it must stand"
    in_force = (
        f"In force{own * (item.line.id in ledger.binding)}: {item.shown}"
        for item in docket.in_force
    )
    return render(
        "arbiter",
        "docket",
        docket=docket,
        show=show,
        in_force=fitting(in_force, tokens // 2),
        conflicts=fitting(docket.conflicts, tokens // 8),
        notes=fitting(docket.notes, tokens // 4),
    )


def _batches(dockets: Sequence[Docket], ledger: Ledger, tokens: int) -> list[list[Docket]]:
    batches: list[list[Docket]] = []
    room = 0
    for docket in dockets:
        for share in _heats(docket, ledger, tokens):
            size = estimate_tokens(_shown(share, ledger, tokens))
            if size > room or len(batches[-1]) == BATCH_DOCKETS:
                batches.append([])
                room = tokens
            batches[-1].append(share)
            room -= size
    return batches


def _heats(docket: Docket, ledger: Ledger, tokens: int) -> Iterator[Docket]:
    if len(docket.options) <= 2 or estimate_tokens(_shown(docket, ledger, tokens)) <= tokens:
        yield docket
        return
    half = len(docket.options) // 2
    for options in (docket.options[:half], docket.options[half:]):
        yield from _heats(replace(docket, options=options, heat=True), ledger, tokens)


def _read(batch: Sequence[Docket], ledger: Ledger, reply: Rulings) -> list[Settled]:
    """The rulings as motions, once it is sure that they can all hold together."""
    if sorted(ruling.docket for ruling in reply.rulings) != list(range(1, len(batch) + 1)):
        raise BadReply(f"Give exactly one ruling for each of the dockets 1 to {len(batch)}.")
    settled, faults, trial = [], [], ledger
    for ruling in sorted(reply.rulings, key=lambda ruling: ruling.docket):
        docket = batch[ruling.docket - 1]
        try:
            winners = tuple(_winners(ruling, docket, ledger))
            for motion in () if docket.heat else winners:
                trial = trial if trial.holds(motion.decision) else trial.appended(motion, 0)
            settled.append(Settled(docket, winners, ruling.reason))
        except Refusal as refusal:
            faults.append(f"Docket {ruling.docket}: {refusal}")
    if faults:
        raise BadReply("\n".join(faults))
    return settled


def _winners(ruling: Ruling, docket: Docket, ledger: Ledger) -> Iterator[Motion]:
    for number in dict.fromkeys(ruling.accept):
        if not 1 <= number <= len(docket.options):
            raise Refusal(f"There is no option {number}.")
        yield _displacing(docket.options[number - 1], ledger)
    topic = next((motion.topic for motion in docket.options if motion.topic), "")
    for drafted in ruling.instead:
        decision = ledger.standing.ground(drafted.decision)
        same = (m for m in docket.options if outcome(m.decision) == outcome(decision))
        own = Motion(
            decision, ("arbiter",), ruling.reason, topic if decision.kind == "rule" else ""
        )
        yield _displacing(replace(next(same, own), supersedes=drafted.supersedes), ledger)


def _displacing(motion: Motion, ledger: Ledger) -> Motion:
    """A new answer to a question that is already decided supersedes the old one."""
    rivals = ledger.rivals(motion.decision)
    if motion.supersedes or not rivals:
        return motion
    return replace(motion, supersedes=rivals[0].line.id)
