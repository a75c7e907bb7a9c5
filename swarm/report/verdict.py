"""What a reviewer reads first: the verdict, what stands behind it, and the next command."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from swarm.plurals import counted
from swarm.report.decisions import Entry
from swarm.report.record import Record
from swarm.report.words import Tone, lasting, priced
from workers.reviewing.report import SEVERITIES

_MEANINGS: dict[str, tuple[Tone, str]] = {
    "verified": ("good", "Every check passed, and nothing is left in doubt."),
    "unverified": ("warn", "Nothing failed, but not all of it is proven."),
    "failed": ("bad", "Violations remain. What follows is the best attempt."),
    "planned": ("plain", "The canon is frozen. Nothing has been edited yet."),
    "mapped": ("plain", "No edit was asked for."),
    "reviewed": ("plain", "A model read the source. Nothing was edited."),
    "stopped": ("warn", "The run stopped before its end. What it paid for is kept."),
    "interrupted": ("warn", "The run's process ended early. What it paid for is kept."),
    "running": ("plain", "The run is still at work. This is how far it had got."),
}


@dataclass(frozen=True)
class Figure:
    """`view` is the part of the page that has the details."""

    name: str
    value: str
    detail: str
    tone: Tone
    view: str


@dataclass(frozen=True)
class Step:
    purpose: str
    command: str


@dataclass(frozen=True)
class Summary:
    status: str
    tone: Tone
    meaning: str
    figures: list[Figure]
    steps: list[Step]


def summary(record: Record, entries: Sequence[Entry], seconds: float) -> Summary:
    tone, meaning = _MEANINGS[record.status]
    if record.is_review and record.status in ("unverified", "failed"):
        meaning = "The review is incomplete. Nothing was edited."
    elif record.status == "verified" and (judged := record.result.model_judged):
        meaning = f"{meaning} A model judged {judged:,} of the checks."
    figures = [_canon(entries)] if entries or record.status == "planned" else []
    if record.delivered:
        figures += [_paragraphs(record), _terms(record)] if record.is_book else [_files(record)]
        figures += [] if record.is_book else [_tests(record)]
    figures += [*_review(record), *_estimate(record), _cost(record, seconds)]
    return Summary(record.status, tone, meaning, figures, list(_steps(record)))


def _canon(entries: Sequence[Entry]) -> Figure:
    states = Counter(entry.audit.state for entry in entries)
    del states["superseded"]
    words = {
        "broken": "broken",
        "holds": "audited by a program",
        "judged": "judged by a model",
        "doubted": "in doubt",
        "unchecked": "not fully checked",
        "waiting": "not yet audited",
    }
    detail = ", ".join(f"{n:,} {words[state]}" for state, n in states.most_common())
    tones = {entry.audit.tone for entry in entries}
    gravest: tuple[Tone, ...] = ("bad", "warn", "good")
    tone: Tone = next((one for one in gravest if one in tones), "plain")
    return Figure("Canon", counted(states.total(), "decision"), detail, tone, "canon")


def _files(record: Record) -> Figure:
    files = record.result.files
    written = sum(bool(file.model) for file in files)
    detail = f"{written:,} with lines by a model" if written else "no line by a model"
    return Figure("Changed", counted(len(files), "file"), detail, "plain", "changes")


def _tests(record: Record) -> Figure:
    tests = record.result.tests
    if not (tests and tests.sandbox):
        return Figure("Tests", "not run", "static checks only", "warn", "tests")
    if not tests.final:
        return Figure("Tests", "not run", "only the baseline ran", "warn", "tests")
    passed = tests.final.get("passed", 0)
    failing = tests.final.get("failed", 0) + tests.final.get("error", 0)
    parts = ["none regressed"] if tests.baseline else []
    parts += [f"{failing:,} failing"] if failing else []
    parts = [f"{passed:,} passed"] if tests.regressed else parts
    parts += [f"{len(tests.fixed):,} fixed"] if tests.fixed else []
    parts += [f"{len(tests.flaky):,} flaky"] if tests.flaky else []
    parts += [f"{'whole suite' if tests.whole_suite else 'part of the suite'}, {tests.sandbox}"]
    if tests.regressed:
        return Figure(
            "Tests", f"{len(tests.regressed):,} regressed", ", ".join(parts), "bad", "tests"
        )
    tone: Tone = "good" if passed and not (failing or tests.flaky or tests.degraded) else "warn"
    return Figure("Tests", f"{passed:,} passed", ", ".join(parts), tone, "tests")


def _paragraphs(record: Record) -> Figure:
    coverage = record.result.coverage
    if coverage is None:
        return _files(record)
    author = "a model" if any(file.model for file in record.result.files) else "a program"
    detail = f"of {coverage.paragraphs:,}, by {author}"
    detail += f"; {len(coverage.failed):,} failed" if coverage.failed else ""
    tone: Tone = "bad" if coverage.failed else "plain"
    return Figure("Changed", counted(coverage.rewritten, "paragraph"), detail, tone, "changes")


def _terms(record: Record) -> Figure:
    terms = record.result.consistency
    if terms is None or terms.share is None:
        return Figure("Terms", "none", "no term occurs in the source", "plain", "tests")
    lacking = sum(term.paragraphs - term.rendered - term.excused for term in terms.terms)
    left = f"{counted(lacking, 'rendering')} missing, {counted(terms.leftovers, 'leftover')}"
    tone: Tone = "warn" if terms.leftovers or lacking else "good"
    return Figure("Terms", f"{terms.share * 100:g}% rendered", left, tone, "tests")


def _review(record: Record) -> Iterator[Figure]:
    review, was_asked = (
        record.result.review,
        record.is_review or record.journal.options().get("review"),
    )
    if review and (was_asked or review.findings or review.degraded):
        severities = Counter(remark.severity for remark in review.findings)
        parts = [f"{severities[name]:,} {name}" for name in SEVERITIES if severities[name]]
        detail = ", ".join([*parts, f"{counted(len(review.read), 'file')} read"])
        tone: Tone = "warn" if review.findings or review.degraded else "plain"
        yield Figure("Review", counted(len(review.findings), "finding"), detail, tone, "overview")


def _estimate(record: Record) -> Iterator[Figure]:
    if (rest := record.result.estimate) and rest.calls:
        tokens = counted(rest.input_tokens + rest.output_tokens, "token")
        detail = f"about {counted(rest.calls, 'call')} and {tokens}, before any healing"
        yield Figure("Estimate for the edits", priced(rest.cost), detail, "plain", "canon")


def _cost(record: Record, seconds: float) -> Figure:
    usage = record.result.usage
    tokens = "about " * usage.estimated + counted(usage.input_tokens + usage.output_tokens, "token")
    calls = counted(usage.calls, "call") if usage.calls else "no model call"
    value, rest = (tokens, "price unknown") if usage.cost is None else (priced(usage.cost), tokens)
    parts = [calls, *([rest] if usage.calls else []), lasting(seconds).replace(" ", "\xa0")]
    return Figure("Cost", value, ", ".join(parts), "plain", "timeline")


def _steps(record: Record) -> Iterator[Step]:
    folder, status = record.journal.folder, record.status
    # The page may be drawn from anywhere, and is sent on: an id says less than a path.
    run = folder.id if folder.path.name == folder.id else folder.handle
    if status == "running":
        yield Step("See where it stands", f"swarm show {run}")
    elif status in ("stopped", "interrupted"):
        yield Step("Go on from where it stopped", f"swarm resume {run}")
    elif status == "planned":
        yield Step("Carry it out", f"swarm resume {run}")
    elif status == "failed" and not record.journal.options()["offline"]:
        retries = record.journal.options()["max_retries"] + 2
        yield Step("Give the workers more tries", f"swarm resume {run} --max-retries {retries}")
    elif status != "failed" and record.result.files and not record.result.project:
        yield Step("Write it into the source", f"swarm apply {run}")
    if (record.delivered and not record.result.project) or status == "planned":
        yield Step("Change a decision", f"swarm amend {run} --canon FILE")
