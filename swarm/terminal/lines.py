"""Events as lines that stay on the screen or in a log."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from swarm.plurals import counted

if TYPE_CHECKING:
    from workers.events import Called, Event, SegmentChanged, Stepped

_WIDTH = 160


class Level(IntEnum):
    """The least talkative terminal that shows a line."""

    QUIET = 0
    LIVE = 1
    PIPED = 2
    """What the live board shows in its own way."""
    VERBOSE = 3


@dataclass(frozen=True)
class Line:
    text: str
    level: Level = Level.LIVE
    style: str = ""


def line_for(event: "Event") -> Line | None:
    return _on_the_run(event) or _on_the_canon(event) or _on_a_worker(event)


def _on_the_run(event: "Event") -> Line | None:
    match event.kind:
        case "notice" if event.warning:
            return Line(f"warning: {event.text}", Level.QUIET, "yellow")
        case "notice":
            return Line(event.text)
        case "phase":
            return Line(f"Phase: {event.phase}.", Level.VERBOSE, "dim")
        case "mapped":
            files, segments = counted(event.files, "file"), counted(event.segments, "segment")
            return Line(f"Mapped {files} into {segments}.")
        case "tested":
            counts = ", ".join(f"{n} {status}" for status, n in event.counts.items() if n)
            return Line(f"Tests ({event.owner}, {event.sandbox}): {counts or 'none ran'}.")
        case "checked":
            violations = counted(event.violations, "violation")
            return Line(f"Checked: {violations}, {event.uncertain} uncertain.")
        case _:
            return None


def _on_the_canon(event: "Event") -> Line | None:
    match event.kind:
        case "round":
            return Line(f"Round {event.round}: {counted(len(event.awake), 'worker')}.")
        case "ruled" if event.conflicts:
            return Line(f"Conflict over {event.subject}: {event.reason}", style="magenta")
        case "ruled":
            return Line(f"Ruled on {event.subject}: {event.reason}", Level.VERBOSE, "dim")
        case "decided":
            return Line(f"Decided {event.id}: {_decision(event.decision)}", style="cyan")
        case _:
            return None


def _on_a_worker(event: "Event") -> Line | None:
    match event.kind:
        case "segment":
            return _segment(event)
        case "call":
            return Line(_call(event), Level.VERBOSE, "dim")
        case "rejected":
            who = f"{event.segment or ''} {event.role}".strip()
            return Line(f"{who}: sent back: {shorten(event.reason, _WIDTH)}", Level.VERBOSE, "dim")
        case "step":
            return Line(_step(event), style="dim")
        case _:
            return None


def _segment(event: "SegmentChanged") -> Line:
    text = f"{event.segment} {event.state} {event.detail}".strip()
    if event.state == "failed":
        return Line(text, style="red")
    return Line(text, Level.VERBOSE if event.state in ("editing", "unchanged") else Level.PIPED)


def _call(event: "Called") -> str:
    who = f"{event.segment or ''} {event.role}".strip()
    tokens = f"{event.usage.input_tokens:,} tokens in, {event.usage.output_tokens:,} out"
    took = "from the journal" if event.replayed else f"{event.seconds:.1f} s"
    return f"{who}: {tokens}, {took}"


def _step(event: "Stepped") -> str:
    if event.command is None:
        return f"{event.segment} step {event.step}: finished"
    command = shorten(event.command, _WIDTH)
    return f"{event.segment} step {event.step}: $ {command} (exit {event.exit_code})"


def _decision(fields: Mapping[str, Any]) -> str:
    main = ("kind", "target", "pattern", "text", "parameter", "stub")
    words = " ".join(fields[name] for name in main if name in fields)
    return shorten(f"{words} -> {fields['to']}" if "to" in fields else words, _WIDTH)
