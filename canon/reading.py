"""Read a canon that a person wrote, or a run's own log."""

import json
from dataclasses import replace
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from canon.decisions import DECISION, KINDS, Decision
from canon.log import FIRST_HASH, VERSION, Canon, Line
from canon.records import Record, read_records
from segmenters.errors import BadInput
from segmenters.globs import compile_globs

_HISTORY = {
    "version": int,
    "id": str,
    "supersedes": str,
    "round": int,
    "proposer": str,
    "evidence": str,
    "previous": str,
}
_LISTS = ("only", "skip", "forms", "aliases")


def read_canon(path: Path, after: Canon | None = None) -> Canon:
    """The decisions in a file, following those of `after`, whose ids they may supersede."""
    if path.suffix.lower() in (".csv", ".tsv"):
        glossary: Canon = import_module("canon.glossary").read_glossary(path)
        written = [replace(line, id="") for line in glossary.lines]
    else:
        written = _written_lines(path)
    return _chained(after.lines if after else (), written)


def read_log(path: Path) -> Canon:
    """A run's own canon.jsonl, each line of which must hold the hash of the one before."""
    lines = _written_lines(path)
    mend = "Restore the file, and change a decision with `swarm amend`."
    for position, line in enumerate(lines):
        before = lines[position - 1] if position else None
        if not line.id or not line.previous:
            raise BadInput(f"{line.origin} is damaged: a run did not write it. {mend}")
        if before is None and line.previous != FIRST_HASH:
            raise BadInput(f"{line.origin} is damaged, or a line before it is missing. {mend}")
        if before is not None and line.previous != before.hash:
            raise BadInput(
                f"{before.origin} is damaged: the next line holds another hash for it, "
                f"so it was changed or a line after it is missing. {mend}"
            )
    return _chained((), lines)


def _written_lines(path: Path) -> list[Line]:
    lines = []
    for number, record in read_records(path):
        origin = f"{path}, line {number}"
        try:
            lines.append(_line(record, origin))
        except BadInput as error:
            raise BadInput(f"{origin}: {error}") from None
    return lines


def _line(record: Record, origin: str) -> Line:
    history = {name: record.pop(name) for name in _HISTORY if name in record}
    history = {name: value for name, value in history.items() if value is not None}
    version = history.pop("version", VERSION)
    if str(version) not in (str(VERSION), f"{VERSION}.0"):
        raise BadInput(
            f"this Swarm reads version {VERSION} of the canon, not {json.dumps(version)}. "
            "Upgrade Swarm, or take `version` out."
        )
    for name, value in history.items():
        if _HISTORY[name] is str and type(value) is int:
            history[name] = str(value)
        elif type(value) is not _HISTORY[name]:
            wanted = "a string" if _HISTORY[name] is str else "a whole number"
            raise BadInput(f"`{name}` must be {wanted}, not {json.dumps(value)}.")
    try:
        json.dumps([record, history], ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise BadInput("a \\u escape is half of a character. Write the character itself.") from None
    return Line(decision=_decision(record), origin=origin, **{"id": "", "previous": "", **history})


def _decision(record: Record) -> Decision:
    kind = record.get("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        problem = "`kind` is missing" if kind is None else f"there is no kind {json.dumps(kind)}"
        raise BadInput(f"{problem}.{_nearest(str(kind or ''), list(KINDS), 'The kinds are')}")
    declared = KINDS[kind].model_fields
    names = [field.serialization_alias or name for name, field in declared.items()]
    for name in record:
        if name not in names:
            nearest = _nearest(name, [*names, "id", "supersedes", "version"], "It may have")
            raise BadInput(f"{kind} has no field `{name}`.{nearest}")
    fields = {name: _listed(name, value) for name, value in record.items() if value is not None}
    try:
        decision = DECISION.validate_python(fields)
    except ValidationError as error:
        raise BadInput(_explained(kind, error)) from None
    compile_globs(decision.only)
    compile_globs(decision.skip)
    return decision


def _listed(name: str, value: Any) -> Any:
    return [value] if name in _LISTS and isinstance(value, str) else value


def _explained(kind: str, error: ValidationError) -> str:
    problem = error.errors()[0]
    name, given = problem["loc"][1], json.dumps(problem["input"], ensure_ascii=False)
    if problem["type"] == "missing":
        return f"{kind} needs the field `{name}`."
    if problem["type"] == "string_too_short":
        return f"`{name}` is empty. Give it a value."
    if name in _LISTS:
        return f"`{name}` must be a list of strings, not {given}."
    if problem["type"] == "string_type":
        return f"`{name}` must be a string in double quotes, not {given}."
    return f"`{name}` can't be {given}. {problem['msg']}."


def _nearest(word: str, known: list[str], otherwise: str) -> str:
    if close := get_close_matches(word.strip().lower(), known, n=2):
        return f" Nearest: {', '.join(close)}."
    return f" {otherwise}: {', '.join(known)}."


def _chained(earlier: tuple[Line, ...], written: list[Line]) -> Canon:
    lines = {line.id: line for line in earlier}
    chosen = {line.id for line in written}
    previous = earlier[-1].hash if earlier else FIRST_HASH
    for line in written:
        if twin := lines.get(line.id):
            # An amendment may be a copy of the run's log with lines added.
            if twin in earlier and twin.decision == line.decision:
                continue
            raise BadInput(
                f"{line.origin}: the id {line.id!r} is taken by {twin.origin or 'the run'}. "
                "Choose another, and name this one in `supersedes` to replace it."
            )
        if line.supersedes is not None and line.supersedes not in lines:
            known = _nearest(line.supersedes, list(lines)[-20:], "Earlier ids") if lines else ""
            raise BadInput(
                f"{line.origin}: `supersedes` names {line.supersedes!r}, "
                f"which is the id of no earlier line.{known}"
            )
        number = len(lines) + 1
        while f"d{number}" in chosen or f"d{number}" in lines:
            number += 1
        chained = replace(line, id=line.id or f"d{number}", previous=previous)
        lines[chained.id], previous = chained, chained.hash
    return Canon(tuple(lines.values()))
