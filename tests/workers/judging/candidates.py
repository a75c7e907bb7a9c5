"""Candidates for the judge, written as edits to a small source. Each file is its own segment."""

import anyio

from canon.decisions import DECISION
from canon.log import Canon
from segmenters.index import Index
from segmenters.snapshot import File
from tests.canon.runs import carry_out
from tests.trees import as_bytes, snapshot_of
from workers.code.candidate import Candidate
from workers.judging.judge import Judge


def edited(snapshot, edits):
    """An edit is a file's new text, None to delete it, or a pair of old and new text."""
    changes = {}
    for path, edit in edits.items():
        if isinstance(edit, tuple):
            text = snapshot[path].data.decode()
            assert edit[0] in text
            changes[path] = File(text.replace(*edit).encode())
        else:
            changes[path] = None if edit is None else File(as_bytes(edit))
    return snapshot.changed(changes)


def candidate_of(files, edits=None, decisions=(), healing=None):
    original, canon = Index(snapshot_of(files)), Canon()
    for decision in decisions:
        fields = dict(decision)
        proposer = fields.pop("proposer", "user")
        canon = canon.appended(DECISION.validate_python(fields), proposer=proposer)
    mechanical = carry_out(canon.active, original)
    first = edited(mechanical.index.snapshot, edits or {})
    last = edited(first, healing or {})
    owners = {path: path for path in (*original.files, *mechanical.index.files, *first, *last)}
    return Candidate(mechanical, first, mechanical.index.updated(last), owners)


def judged(files, edits=None, decisions=(), healing=None, runner=None, emit=lambda event: None):
    candidate = candidate_of(files, edits, decisions, healing)

    async def check():
        return await Judge(candidate.mechanical.original, runner, emit).check(candidate)

    return anyio.run(check)


def found(findings):
    return [(finding.check, finding.segment) for finding in findings]


def outcome(verdict):
    return "violation" if verdict.violations else "uncertain" if verdict.uncertain else "clean"
