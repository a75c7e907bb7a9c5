"""Carry out and audit decisions, written as dictionaries, on small trees."""

from canon.decisions import DECISION
from canon.engine import advance, audit, start, tidied
from canon.findings import Refusal
from canon.log import Line
from segmenters.errors import BadInput
from segmenters.index import Index
from tests.trees import snapshot_of


def lines_of(*decisions):
    return [
        Line(f"d{n}", DECISION.validate_python(decision), origin=f"canon.jsonl, line {n}")
        for n, decision in enumerate(decisions, 1)
    ]


def carry_out(lines, index):
    progress = start(index)
    for line in lines:
        try:
            progress = advance(progress, line)
        except Refusal as refusal:
            raise BadInput(f"{line.origin or line.id}: {refusal}") from None
    return tidied(progress)


def carried_out(files, *decisions):
    return carry_out(lines_of(*decisions), Index(snapshot_of(files)))


def texts(progress):
    return {path: progress.index.content(path) for path in progress.index.files}


def audit_of(progress):
    return audit(progress.lines, progress.index)


def checked(files, *decisions):
    """The audit of a tree in which the decisions, as a person wrote them, should hold."""
    return audit(lines_of(*decisions), Index(snapshot_of(files)))


def places(findings):
    return [finding.place for finding in findings]
