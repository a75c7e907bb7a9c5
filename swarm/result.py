"""The contents of `result.json`, and how a verdict becomes a status."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from canon.findings import Finding
from canon.plan import Plan
from swarm.budget import dollars
from swarm.usage import Spent
from workers.judging.report import TestReport
from workers.medium import Dismissal, Provenance, Verdict
from workers.prose.evidence import Consistency, Coverage
from workers.reviewing.report import ReviewReport

Status = Literal["verified", "unverified", "mapped", "planned", "reviewed", "failed", "stopped"]
_EXIT_CODES = {"failed": 1, "stopped": 3}
_STAND_IN = "A stand-in answered in place of a model, so the output is degraded."


class Estimate(BaseModel):
    """What the edits and their review are expected to take. Healing and thinking come on top."""

    model_config = ConfigDict(frozen=True)

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars; null where a model's price is unknown."""

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost is None else dollars(self.cost)
        calls = f"{self.calls} call{'s' * (self.calls != 1)}"
        return f"about {calls}, {self.input_tokens + self.output_tokens:,} tokens, {cost}"


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: int = 1
    status: Status
    run: str = ""
    folder: Path = Path()
    source: str = ""
    task: str = ""
    missing: tuple[str, ...] = ()
    """Why the status is not `verified`, where nothing failed."""
    violations: tuple[Finding, ...] = ()
    uncertain: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    dismissed: tuple[Dismissal, ...] = ()
    model_judged: int = 0
    """How many checks were a model's and not a program's."""
    degraded: bool = False
    decisions: int = 0
    rounds: int = 0
    converged: bool = True
    tests: TestReport | None = None
    review: ReviewReport | None = None
    coverage: Coverage | None = None
    consistency: Consistency | None = None
    usage: Spent = Spent()
    estimate: Estimate | None = None
    """For a planned run, the rest of it."""
    files: tuple[Provenance, ...] = ()
    outputs: tuple[str, ...] = ()
    """What was delivered, by path from the run folder; absolute where it lies outside."""
    project: Path | None = None
    """Where a generated project, or file, was written."""

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self.status, 0)


def planned(plan: Plan, estimate: Estimate | None = None) -> Result:
    return Result(
        status="planned",
        missing=plan.gaps,
        decisions=len(plan.placed),
        rounds=plan.rounds,
        converged=plan.converged,
        estimate=estimate,
        outputs=("plan.md", "canon.jsonl"),
    )


def judged(plan: Plan, verdict: Verdict, outputs: Sequence[str], *, degraded: bool) -> Result:
    missing = [*plan.gaps, *verdict.missing]
    if not verdict.files:
        missing.insert(0, "Nothing changed.")
    if verdict.uncertain:
        missing.append(f"Places that need a person's eye: {len(verdict.uncertain)}.")
    if degraded:
        missing.append(_STAND_IN)
    return planned(plan).model_copy(
        update={
            "status": "failed" if verdict.violations else "unverified" if missing else "verified",
            "missing": tuple(dict.fromkeys(missing)),
            "violations": verdict.violations,
            "uncertain": verdict.uncertain,
            "warnings": verdict.warnings,
            "dismissed": verdict.dismissed,
            "model_judged": verdict.model_judged,
            "degraded": degraded,
            "files": _with_warnings(verdict),
            "outputs": tuple(outputs),
            **verdict.evidence,
        }
    )


def reviewed(report: ReviewReport, outputs: Sequence[str], *, degraded: bool) -> Result:
    """Findings are no failure. A file that nobody read is one: it would pass for a clean one."""
    missing = (*report.warnings, *[_STAND_IN] * degraded)
    return Result(
        status="failed" if report.unread else "unverified" if missing else "reviewed",
        missing=missing,
        degraded=degraded,
        review=report,
        outputs=tuple(outputs),
    )


def _with_warnings(verdict: Verdict) -> tuple[Provenance, ...]:
    """Each file with what stands against it. It names a sandbox only if its tests ran there."""
    said: dict[str, list[str]] = defaultdict(list)
    for finding in (*verdict.violations, *verdict.uncertain):
        said[finding.path].append(finding.reason)
    for sentence in (*verdict.missing, *verdict.warnings):
        for word in re.findall(r"[^\s,:;()]*[^\s,:;().]", sentence):
            said[word] += [sentence] if "." in word or "/" in word else []
    tests = verdict.evidence.get("tests")
    ran = isinstance(tests, TestReport) and bool(tests.final)

    def told(file: Provenance) -> Provenance:
        warnings = (*file.warnings, *[_STAND_IN] * file.degraded, *said.get(file.path, ()))
        sandbox = file.sandbox if ran else None
        return file.model_copy(
            update={"warnings": tuple(dict.fromkeys(warnings)), "sandbox": sandbox}
        )

    return tuple(map(told, verdict.files))
