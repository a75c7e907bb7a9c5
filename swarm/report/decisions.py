"""Each decision with its history and its audit, and the conflicts of each round."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from canon.decisions import Rule
from canon.log import Line
from swarm.plurals import counted
from swarm.report.record import Record
from swarm.report.words import Tone
from workers.events import Event, Ruled

State = Literal["holds", "judged", "doubted", "broken", "unchecked", "waiting", "superseded"]
_TONES: dict[State, Tone] = {
    "holds": "good",
    "judged": "model",
    "doubted": "warn",
    "unchecked": "warn",
    "broken": "bad",
}


@dataclass(frozen=True)
class Wording:
    """A decision in one line: `rename`, `Cart.total`, `subtotal`."""

    kind: str
    subject: str
    to: str | None
    rest: dict[str, Any]


@dataclass(frozen=True)
class Audited:
    state: State
    label: str
    says: str
    tone: Tone


@dataclass(frozen=True)
class Choice:
    wording: Wording
    proposers: tuple[str, ...]
    accepted: bool


@dataclass(frozen=True)
class Ruling:
    round: int
    subject: str
    conflicts: tuple[str, ...]
    options: list[Choice]
    reason: str


@dataclass(frozen=True)
class Entry:
    id: str
    wording: Wording
    round: int
    proposer: str
    evidence: str
    supersedes: str | None
    audit: Audited
    rulings: list[Ruling]
    reach: int
    """How many files, or paragraphs of a book, it changed."""


@dataclass(frozen=True)
class Round:
    number: int
    awake: tuple[str, ...]
    decided: list[str]
    disputes: list[Ruling]


def entries(record: Record) -> list[Entry]:
    events = _deliberation(record)
    rulings, ruled_by = _rulings(events), dict(_ruled_by(events))
    if passages := record.workings.get("passages"):
        reach = Counter(key for passage in passages for key in passage["decisions"])
    else:
        reach = Counter(key for file in record.result.files for key in file.decisions)
    return [
        Entry(
            id=line.id,
            wording=wording(line.decision.fields()),
            round=line.round,
            proposer=line.proposer,
            evidence=line.evidence,
            supersedes=line.supersedes,
            audit=_audited(line, record),
            rulings=[one for one in rulings if one.subject == ruled_by.get(line.id)],
            reach=reach[line.id],
        )
        for line in record.canon.lines
    ]


def rounds(record: Record) -> list[Round]:
    """A round in which no worker was awake is a hearing of appeals."""
    events = _deliberation(record)
    awake = {event.round: event.awake for event in events if event.kind == "round"}
    disputes: dict[int, list[Ruling]] = defaultdict(list)
    for ruling in _rulings(events):
        is_objection = ruling.reason and not ruling.options
        if ruling.conflicts or is_objection or not all(one.accepted for one in ruling.options):
            disputes[ruling.round].append(ruling)
    return [
        Round(
            number,
            awake.get(number, ()),
            [line.id for line in record.canon.lines if line.round == number],
            disputes[number],
        )
        for number in sorted({*awake, *disputes})
    ]


def wording(fields: Mapping[str, Any]) -> Wording:
    rest = dict(fields)
    kind = rest.pop("kind")
    subject = next((rest.pop(name) for name in ("target", "pattern", "text") if name in rest), "")
    to = next((rest.pop(name) for name in ("to", "parameter", "stub") if name in rest), None)
    return Wording(kind, subject, to, rest)


def _deliberation(record: Record) -> list[Event]:
    """A leg that stops before the canon is frozen is heard again from the start by the next."""
    first = max((logged.leg for logged in record.events if logged.event.kind == "round"), default=0)
    kinds = ("round", "ruled", "decided")
    return [e.event for e in record.events if e.leg >= first and e.event.kind in kinds]


def _rulings(events: list[Event]) -> list[Ruling]:
    once = {event.model_dump_json(): event for event in events if isinstance(event, Ruled)}
    return [
        Ruling(
            ruled.round,
            ruled.subject,
            ruled.conflicts,
            [Choice(wording(o.decision), o.proposers, o.accepted) for o in ruled.options],
            ruled.reason,
        )
        for ruled in once.values()
    ]


def _ruled_by(events: list[Event]) -> Iterator[tuple[str, str | None]]:
    """The lines that a ruling appends are announced right after it."""
    ruled = None
    for event in events:
        if event.kind == "decided":
            yield event.id, ruled.subject if ruled and ruled.round == event.round else None
        else:
            ruled = event if event.kind == "ruled" else None


def _audited(line: Line, record: Record) -> Audited:
    state, label, says = _audit(line, record)
    return Audited(state, label, says, _TONES.get(state, "plain"))


def _audit(line: Line, record: Record) -> tuple[State, str, str]:
    """It says `holds` only where the audit ran to its end and had nothing to say."""
    result = record.result
    if later := next((one for one in record.canon.lines if one.supersedes == line.id), None):
        return "superseded", "superseded", f"{later.id} took its place."
    if not record.delivered:
        return "waiting", "not yet audited", "The run has not got as far as a result."
    if broken := sum(finding.decision == line.id for finding in result.violations):
        return "broken", counted(broken, "violation"), "The result breaks it."
    if any(finding.check == "compile" for finding in result.violations):
        return "unchecked", "not audited", "The result doesn't compile, so the audit did not run."
    if doubts := sum(finding.decision == line.id for finding in result.uncertain):
        return "doubted", f"{counted(doubts, 'place')} in doubt", "A program can't tell there."
    if gap := next((one for one in result.missing if _concerns(one, line)), None):
        return "unchecked", "not fully checked", gap
    if isinstance(line.decision, Rule):
        return _rule(record)
    if result.coverage and any(one.decision == line.id and one.leftovers for one in _terms(record)):
        return "doubted", "left in places", "Some paragraphs still have the source's form."
    if left := sum(one.finding.decision == line.id for one in result.dismissed):
        says = f"A program audited it, and a model dismissed {counted(left, 'doubtful place')}."
        return "holds", f"holds, {left:,} dismissed", says
    return "holds", "holds", "A program audited the result against it, and found nothing."


def _terms(record: Record) -> tuple[Any, ...]:
    return record.result.consistency.terms if record.result.consistency else ()


def _rule(record: Record) -> tuple[State, str, str]:
    result = record.result
    unread = any("reviewer" in sentence for sentence in result.missing)
    if result.model_judged <= len(result.dismissed) or result.degraded:
        return "unchecked", "not reviewed", "No program can check a rule, and no model did."
    if result.violations or unread:
        return "unchecked", "not fully reviewed", "Some of the result was not read against it."
    return "judged", "model-judged", "No program can check a rule. A model found no breach."


def _concerns(sentence: str, line: Line) -> bool:
    """What an audit could not check is a sentence with the decision's id, name or pattern."""
    subject = wording(line.decision.fields()).subject
    quoted = {f"`{subject}`", *(f"`{word}`" for word in re.findall(r"\w+", subject)[-1:])}
    by_id = re.match(rf"(Rule )?{re.escape(line.id)} ", sentence)
    return bool(by_id) or any(words in sentence for words in quoted)
