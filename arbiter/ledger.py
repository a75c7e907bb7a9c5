"""The canon while it is being written: only what can be carried out gets in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from canon.decisions import Decision
from canon.findings import Refusal
from canon.log import Canon, Line
from canon.slices import Placed
from canon.subjects import claim, outcome, subjects, widens
from segmenters.errors import BadInput
from segmenters.text import estimate_tokens
from workers.medium import Standing

MAX_SHARED_TOKENS = 8_000
"""Every prompt holds the shared lines, so they may not grow with the source."""


@dataclass(frozen=True)
class Motion:
    """A grounded proposal, named as in the untouched source."""

    decision: Decision
    proposers: tuple[str, ...]
    evidence: str = ""
    topic: str = ""
    supersedes: str | None = None


@dataclass(frozen=True)
class Ledger:
    canon: Canon
    standings: tuple[Standing, ...]
    """The source before each line in force, and after the last."""
    placed: tuple[Placed, ...] = ()
    binding: frozenset[str] = frozenset()
    """The user's lines, which no model may supersede."""
    topics: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def opened(untouched: Standing, given: Canon) -> "Ledger":
        """Start from the user's decisions. Raises BadInput at the first that can't hold."""
        ledger = Ledger(given, (untouched,), binding=frozenset(line.id for line in given.lines))
        for line in given.active:
            try:
                ledger = ledger.enforcing(line)
            except Refusal as refusal:
                raise BadInput(f"{line.origin or line.id}: {refusal}") from None
        return ledger

    @property
    def standing(self) -> Standing:
        return self.standings[-1]

    def in_force(self, line_id: str) -> Placed | None:
        return next((item for item in self.placed if item.line.id == line_id), None)

    def holds(self, decision: Decision) -> bool:
        return any(outcome(item.original) == outcome(decision) for item in self.rivals(decision))

    def rivals(self, decision: Decision) -> list[Placed]:
        """The lines in force that answer the same question."""
        asked = subjects(decision)
        return [item for item, answered, _ in self._keys if asked & answered]

    def appended(self, motion: Motion, round_number: int) -> "Ledger":
        """Raises Refusal, with words that the arbiter's model can act on."""
        ledger, displaced = self._without(motion.supersedes) if motion.supersedes else (self, [])
        ledger._check_free(motion.decision)
        ledger = ledger._written(motion, round_number)
        if ledger.placed[-1].shared and ledger._shared_tokens() > MAX_SHARED_TOKENS:
            raise Refusal(
                "The decisions that every segment sees are too long. "
                "Limit this one with `only`, or supersede others with a shorter one."
            )
        for item in displaced:
            line = item.line
            again = Motion(item.original, (line.proposer,), line.evidence, supersedes=line.id)
            ledger = ledger._written(again, round_number)
        return ledger

    def enforcing(self, line: Line) -> "Ledger":
        """With one more line of its canon in force."""
        standing, placed = self.standing.then(line)
        return replace(self, standings=(*self.standings, standing), placed=(*self.placed, placed))

    @cached_property
    def _keys(self) -> list[tuple[Placed, frozenset[str], str | None]]:
        return [(item, subjects(item.original), claim(item.original)) for item in self.placed]

    def _check_free(self, decision: Decision) -> None:
        """The user's terms can't be superseded, so one gains an alias by a wider copy beside it."""
        users = [item for item in self.placed if item.line.id in self.binding]
        widened = [item for item in users if widens(decision, item.original)]
        # The user may give several names one rendering, which makes them one character.
        same = [item for item in users if widened and claim(item.original) == claim(decision)]
        if rivals := [item for item in self.rivals(decision) if item not in same]:
            raise Refusal(f"That is already decided, by {rivals[0].shown}")
        name = claim(decision)
        for item, _, given in self._keys:
            if name and name == given and item not in same:
                raise Refusal(f"The name {name} is already given out, by {item.shown}")

    def _shared_tokens(self) -> int:
        return sum(
            estimate_tokens(item.shown)
            for item in self.placed
            if item.shared and item.line.id not in self.binding
        )

    def _written(self, motion: Motion, round_number: int) -> "Ledger":
        canon = self.canon.appended(
            self.standing.restated(motion.decision),
            round=round_number,
            proposer=", ".join(motion.proposers),
            evidence=motion.evidence,
            supersedes=motion.supersedes,
        )
        line = canon.lines[-1]
        topics = {**self.topics, line.id: motion.topic} if motion.topic else self.topics
        return replace(self, canon=canon, topics=topics).enforcing(line)

    def _without(self, line_id: str) -> tuple["Ledger", list[Placed]]:
        """Take a line out of force. Also gives the later lines that were named after its effect."""
        dropped = self.in_force(line_id)
        if dropped is None:
            raise Refusal(f"{line_id} is not a decision in force, so it can't be superseded.")
        if line_id in self.binding:
            raise Refusal(f"{line_id} is the user's own decision, and must stand.")
        at = self.placed.index(dropped)
        ledger = replace(self, standings=self.standings[: at + 1], placed=self.placed[:at])
        displaced = []
        for item in self.placed[at + 1 :]:
            if ledger.standing.restated(item.original) == item.line.decision:
                ledger = ledger.enforcing(item.line)
            else:
                displaced.append(item)
        return ledger, displaced
