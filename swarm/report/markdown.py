"""A pull request's description. It names no path of this machine."""

import re
from collections.abc import Iterator, Sequence

from arbiter.plan_page import as_code, as_text
from canon.findings import Finding
from swarm.plurals import counted
from swarm.report import decisions
from swarm.report.account import Account
from swarm.report.decisions import Entry, Wording
from swarm.report.words import one_line
from workers.medium import Provenance

_LIST_CHARACTERS = 7_000
"""For each list. GitHub refuses a description of more than 65,536 characters."""


def description(account: Account) -> str:
    record, summary = account.record, account.summary
    blocks = [
        _text(record.charter.objective, 4_000),
        f"**{summary.status.capitalize()}.** {summary.meaning}",
        "\n".join(
            f"- **{one.name}:** {one.value}" + (f" ({_text(one.detail)})" if one.detail else "")
            for one in summary.figures
        ),
        *_section("Needs a person's eye", list(_attention(account))),
        *_section("A model's review", list(_remarks(account))),
        *_section("Decisions", [_decision(entry) for entry in account.entries]),
        *_section("Conflicts", list(_conflicts(account))),
        *_changes(record.result.files),
        *_section("Warnings", [_text(warning) for warning in record.result.warnings]),
        *_section("Segments", [] if record.status != "mapped" else list(_segments(account))),
        "---",
        f"Swarm run {_code(record.journal.folder.id)} on {_code(record.charter.name)}"
        + (f", with {', '.join(map(_code, account.models))}." if account.models else "."),
    ]
    return "\n\n".join(blocks) + "\n"


def _attention(account: Account) -> Iterator[str]:
    result = account.record.result
    yield from map(_text, result.missing)
    yield from (f"**Violation** {_finding(finding)}" for finding in result.violations)
    yield from (f"**In doubt** {_finding(finding)}" for finding in result.uncertain)
    for one in result.dismissed:
        yield f"**Dismissed by a model** {_finding(one.finding)} It said: {_text(one.reason)}"


def _remarks(account: Account) -> Iterator[str]:
    review = account.record.result.review
    for one in review.findings if review else ():
        yield f"**{one.severity}** {_code(one.place)}: {_text(one.title)} {_text(one.detail)}"


def _finding(finding: Finding) -> str:
    return f"{_code(finding.place)}: {_text(finding.reason).rstrip('.')}."


def _decision(entry: Entry) -> str:
    why = entry.wording.rest.get("why")
    line = f"**{_text(entry.id)}** {_worded(entry.wording)}: *{entry.audit.label}*."
    return f"{line} {_text(why)}" if why else line


def _worded(words: Wording) -> str:
    subject = f"“{_text(words.subject)}”" if words.kind == "rule" else _code(words.subject)
    to = f" → {_code(words.to)}" if words.to else ""
    return f"{words.kind.replace('_', ' ')} {subject}{to}"


def _conflicts(account: Account) -> Iterator[str]:
    for held in decisions.rounds(account.record):
        for ruling in held.disputes:
            lost = "; ".join(_worded(one.wording) for one in ruling.options if not one.accepted)
            outcome = f" Not taken: {lost.rstrip('.')}." if lost else ""
            yield f"Round {held.number}, {_text(ruling.subject)}.{outcome} {_text(ruling.reason)}"


def _changes(files: Sequence[Provenance]) -> Iterator[str]:
    yield from _section("Written by a model", [_file(file) for file in files if file.model])
    if mechanical := [_file(file) for file in files if not file.model]:
        title = f"Changed by a program alone: {counted(len(mechanical), 'file')}"
        yield f"<details><summary>{title}</summary>\n\n{_listed(mechanical)}\n\n</details>"


def _file(file: Provenance) -> str:
    facts = [] if file.change == "modified" else [file.change]
    facts += [_text(", ".join(file.decisions), 80)] if file.decisions else []
    return _code(file.path) + (f" ({'; '.join(facts)})" if facts else "")


def _segments(account: Account) -> Iterator[str]:
    for segment in account.record.topology["segments"]:
        name, said = segment.get("title") or segment["name"], segment.get("description") or ""
        size = counted(segment["tokens"], "token")
        yield f"**{_text(segment['id'])}** {_text(name)} ({size}) {_text(said)}"


def _section(title: str, items: Sequence[str]) -> list[str]:
    return [f"## {title}", _listed(items)] if items else []


def _listed(items: Sequence[str]) -> str:
    lines: list[str] = []
    room = _LIST_CHARACTERS
    for item in items:
        room -= len(item) + 3
        if room < 0:
            lines.append(f"- and {len(items) - len(lines):,} more, in `report.html`")
            break
        lines.append(f"- {item}".rstrip())
    return "\n".join(lines)


def _text(words: str, most: int = 400) -> str:
    """Nothing in it is markup, mentions a person or closes an issue."""
    plain = re.sub(r"[~$]", r"\\\g<0>", as_text(one_line(words, most)))
    plain = re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+]))", r"\1\\", plain)
    return re.sub(r"((?<!\w)@(?=\w)|#(?=\d))", "\\1\u2060", plain)


def _code(words: str) -> str:
    return as_code(one_line(words))
