"""A result in a few lines: the verdict, what needs a person, the paths and the next command."""

import shlex
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING

from swarm.plurals import counted
from swarm.terminal.lines import Line

if TYPE_CHECKING:
    from canon.findings import Finding
    from swarm.result import Result
    from swarm.usage import Tally

_MOST_SHOWN = 10
_STYLES = {"verified": "green", "failed": "red", "unverified": "yellow", "stopped": "yellow"}


def spending(tally: "Tally") -> str:
    from swarm.budget import dollars

    cached = f" ({tally.cached_tokens:,} cached)" if tally.cached_tokens else ""
    thinking = f" ({tally.thinking_tokens:,} thinking)" if tally.thinking_tokens else ""
    cost = "cost unknown" if tally.cost is None else dollars(tally.cost)
    read = f"{'about ' * tally.estimated}{tally.input_tokens:,} tokens in{cached}"
    calls = counted(tally.calls, "call")
    return f"{calls}, {read} and {tally.output_tokens:,} out{thinking}, {cost}"


def listed(title: str, findings: Sequence["Finding"], most: int | None = None) -> Iterable[str]:
    if findings:
        yield f"{title} ({len(findings)}):"
        yield from (f"  {finding.place}: {finding.reason}" for finding in findings[:most])
    if most is not None and len(findings) > most:
        yield f"  and {len(findings) - most} more, in result.json"


def summary(result: "Result", warned: Set[str]) -> Iterator[Line]:
    verb = "written" if result.project else "changed"
    changed = f": {counted(len(result.files), 'file')} {verb}" if result.files else ""
    yield Line(f"{result.status}{changed}", style=f"bold {_STYLES.get(result.status, '')}".strip())
    yield from (Line(f"  {sentence}") for sentence in result.missing)
    yield from map(Line, listed("Violations", result.violations, _MOST_SHOWN))
    yield from map(Line, listed("Uncertain", result.uncertain, _MOST_SHOWN))
    if result.review:
        from workers.reviewing.report import review_lines, review_summary

        # The findings of an edit's review are among its violations.
        told = [review_summary(result.review)] if result.files else review_lines(result.review)
        yield from map(Line, told)
    for warning in result.warnings:
        if warning not in warned:
            yield Line(f"warning: {warning}", style="yellow")
    if result.usage.calls:
        yield Line(spending(result.usage))
    if result.estimate and result.estimate.calls:
        yield Line(f"Expected for the edits, before any healing: {result.estimate}.")
    # The report is the one to open, however many documents a folder of books gave.
    outputs = sorted(result.outputs, key=lambda name: name != "report.html")
    yield from (Line(_short(result.folder / name)) for name in outputs[:_MOST_SHOWN])


def next_step(result: "Result") -> Line | None:
    from swarm.run_folder import RunFolder

    run = RunFolder(result.run, result.folder).handle
    if result.files and result.status != "failed" and not result.project:
        return Line(f"To write it into the source: swarm apply {run}", style="bold")
    verb = {"stopped": "go on", "planned": "carry it out"}.get(result.status)
    return Line(f"To {verb}: swarm resume {run}", style="bold") if verb else None


def _short(path: Path) -> str:
    here = Path.cwd()
    return shlex.quote(str(path.relative_to(here) if path.is_relative_to(here) else path))
