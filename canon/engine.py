"""Ground a canon's decisions, carry out the mechanical ones, and audit them all."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from canon.address import Address
from canon.contradictions import contradiction, explanation
from canon.decisions import Decision, Move
from canon.delegated import auditing, files, grounding
from canon.delegated.names import Names
from canon.doubts import followed
from canon.findings import Audit, Finding, Refusal
from canon.hindsight import grounded_in_hindsight
from canon.kinds.lookup import kind_of
from canon.kinds.move import apply_together, belong_together
from canon.kinds.protocol import Applied
from canon.kinds.rename.repeating import repeated
from canon.log import Line
from canon.moving.leftovers import without_leftovers
from canon.net_effect import audit_line
from canon.targets import former_symbol
from canon.tidy import tidy
from canon.trail import Trail
from segmenters.errors import BadInput
from segmenters.index import Index
from segmenters.text import PYTHON_SUFFIXES


@dataclass(frozen=True)
class Progress:
    """A tree with some of a canon's lines carried out. Every path and line is true of `index`."""

    original: Index
    index: Index
    lines: tuple[Line, ...] = ()
    """The lines so far, each grounded in the tree that the ones before it left."""
    trail: Trail = field(default_factory=Trail)
    doubts: tuple[Finding, ...] = ()
    touched: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The ids of the decisions that changed, made or deleted each file."""
    moved: Mapping[str, str] = field(default_factory=dict)
    """Original paths to present ones."""
    warnings: tuple[str, ...] = ()
    along: Mapping[str, str] = field(default_factory=dict)
    """Names that a move took along unasked: old address to new."""
    before_moves: "Progress | None" = field(default=None, repr=False, compare=False)
    """Where the last lines began, if they are moves that a next one might join."""


def ground(decision: Decision, index: Index) -> Decision:
    """The decision with its targets spelt as addresses. Raises Refusal if it can't hold."""
    if (names := Names(index)).concern(decision):
        return grounding.ground(decision, names)
    grounded: Decision = kind_of(decision).ground(decision, index)
    return grounded


def start(index: Index) -> Progress:
    return Progress(index, index)


def advance(progress: Progress, line: Line) -> Progress:
    """Ground and apply one more line. Raises Refusal."""
    earlier = [each.decision for each in progress.lines]
    if (names := Names(progress.original, earlier)).concern(line.decision):
        return _delegated(progress, line, names)
    if done := repeated(line.decision, earlier, progress.original, progress.index):
        lines = (*progress.lines, replace(line, decision=done))
        return replace(progress, lines=lines, before_moves=None)
    if (joined := _with_earlier_moves(progress, line)) is not None:
        return joined
    line = replace(line, decision=_grounded_after(progress, line.decision))
    if reason := contradiction(progress.lines, line.decision):
        raise Refusal(reason)
    try:
        applied = kind_of(line.decision).apply(line.decision, progress.index)
    except UnicodeEncodeError as error:
        unwritable = error.object[error.start : error.end]
        raise Refusal(
            f"{unwritable!r} can't be written in a file that is stored as {error.encoding}."
        ) from None
    return _recorded(progress, [line], applied)


def _delegated(progress: Progress, line: Line, names: Names) -> Progress:
    try:
        line = replace(line, decision=grounding.ground(line.decision, names))
    except Refusal as refusal:
        raise _explained(refusal, progress, line.decision) from None
    if reason := contradiction(progress.lines, line.decision):
        raise Refusal(reason)
    after = _recorded(progress, [line], files.apply(line.decision, progress.index))
    return replace(after, before_moves=None)


def _with_earlier_moves(progress: Progress, line: Line) -> Progress | None:
    """Redo the last moves with this one, if all go from one module to one other."""
    base = progress.before_moves
    if base is None or not isinstance(line.decision, Move):
        return None
    try:
        run = [*progress.lines[len(base.lines) :]]
        run.append(replace(line, decision=ground(line.decision, base.index)))
        moves = [each.decision for each in run if isinstance(each.decision, Move)]
        if not all(belong_together(earlier, moves[-1]) for earlier in moves[:-1]):
            return None
        if contradiction(progress.lines, moves[-1]):
            return None
        return _recorded(base, run, apply_together(moves, base.index))
    except (Refusal, UnicodeEncodeError):
        return None  # On its own the line may yet hold, or is refused for its own reason.


def _recorded(progress: Progress, lines: list[Line], applied: Applied) -> Progress:
    after = _changed(progress, applied, lines[0].id)
    _require_compiles(progress.index, after.index, applied)
    trail, ids = progress.trail, tuple(line.id for line in lines)
    for line in lines:
        trail = trail.then(line.decision)
    shared = {p: (*was, *ids[1:]) for p, was in after.touched.items() if ids[0] in was}
    return replace(
        after,
        lines=(*progress.lines, *lines),
        trail=trail,
        touched={**after.touched, **shared},
        warnings=(*progress.warnings, *_warnings(lines[0], applied, progress.index)),
        along={**progress.along, **applied.along},
        before_moves=progress if isinstance(lines[0].decision, Move) else None,
    )


def tidied(progress: Progress) -> Progress:
    """Changed files that the source's own formatter accepted before are accepted again."""
    cleared = without_leftovers(progress.original, progress.index, progress.moved)
    progress = _changed(replace(progress, before_moves=None), Applied(cleared), None)
    present = progress.index.snapshot
    snapshot, notes = tidy(progress.original.snapshot, present, progress.moved)
    after = _changed(progress, Applied(present.changes_to(snapshot)), None)
    return replace(after, warnings=(*progress.warnings, *notes))


def audit(lines: Iterable[Line], index: Index) -> Audit:
    """Check the net effect of the lines in force: grounded, or as written for the old tree."""
    known = list(lines)
    delegated = auditing.in_hindsight([line.decision for line in known], index)
    others = [position for position in range(len(known)) if position not in delegated]
    grounded = grounded_in_hindsight([known[position] for position in others], index)
    own = dict(zip(others, (line.decision for line in grounded), strict=True))
    audits = []
    for position, line in enumerate(known):
        # A Python package may take files of any language along.
        group, check = (own, audit_line) if position in own else (own | delegated, auditing.audit)
        try:
            found = check(
                group[position], [d for at, d in sorted(group.items()) if at > position], index
            )
        except Refusal as refusal:
            raise BadInput(f"{line.origin or f'Decision {line.id}'}: {refusal}") from None
        violations = _once_each(found.violations, line.id)
        settled = {finding.place for finding in violations}
        doubts = (f for f in _once_each(found.uncertain, line.id) if f.place not in settled)
        audits.append(Audit(violations, tuple(doubts), found.unchecked))
    return Audit.joined(audits)


def _grounded_after(progress: Progress, decision: Decision) -> Decision:
    try:
        return ground(decision, progress.index)
    except Refusal as refusal:
        if isinstance(decision, Move) and (now := _taken_along(progress, decision.target)):
            return ground(decision.model_copy(update={"target": now}), progress.index)
        raise _explained(refusal, progress, decision) from None


def _explained(refusal: Refusal, progress: Progress, decision: Decision) -> Refusal:
    reason = explanation(progress.lines, decision)
    return Refusal(f"{refusal.reason} {reason}", refusal.candidates) if reason else refusal


def _taken_along(progress: Progress, target: str) -> str | None:
    """Where a name is now that an earlier line moved unasked."""
    try:
        former = former_symbol(target, progress.index)
    except Refusal:
        return None
    path = progress.moved.get(former.path, former.path)
    return progress.along.get(str(Address(path, former.name)))


def _changed(progress: Progress, applied: Applied, line_id: str | None) -> Progress:
    before = progress.index
    changes = {p: file for p, file in applied.changes.items() if before.snapshot.get(p) != file}
    index = before.updated(before.snapshot.changed(changes)) if changes else before
    touched = dict(progress.touched)
    for old, new in applied.moved.items():
        touched[new] = (*touched.get(new, ()), *progress.touched.get(old, ()))
    for path in changes if line_id else ():
        touched[path] = (*touched.get(path, ()), line_id or "")
    moved = {old: applied.moved.get(now, now) for old, now in progress.moved.items()}
    for old, new in applied.moved.items():
        if old in progress.original.snapshot:
            moved.setdefault(old, new)
    doubts = followed(progress.doubts, before, index, applied.moved)
    return replace(
        progress,
        index=index,
        doubts=(*doubts, *_once_each(applied.doubts, line_id)),
        touched={path: tuple(dict.fromkeys(ids)) for path, ids in touched.items()},
        moved={old: new for old, new in moved.items() if old != new},
    )


def _once_each(findings: Iterable[Finding], line_id: str | None) -> tuple[Finding, ...]:
    first: dict[tuple[str, int, str], Finding] = {}
    for finding in findings:
        key = (finding.path, finding.line, finding.detail if finding.line else finding.reason)
        first.setdefault(key, finding.model_copy(update={"decision": line_id}))
    return tuple(first[key] for key in sorted(first))


def _require_compiles(before: Index, after: Index, applied: Applied) -> None:
    for path in applied.changes:
        if problem := _compile_error(after, path):
            sources = [path, *(old for old, new in applied.moved.items() if new == path)]
            if not any(_compile_error(before, source) for source in sources):
                raise Refusal(f"The result would not compile: {problem}.")


def _compile_error(index: Index, path: str) -> str | None:
    if path not in index.files or not path.endswith(PYTHON_SUFFIXES):
        return None
    if (tree := index.tree(path)) is None:
        return f"{path}: {index.files[path].facts.error}"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # The parser alone lets through a repeated argument, or `await` outside a coroutine.
            compile(tree, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"{path}, line {error.lineno}: {error.msg}"
    except (RecursionError, TypeError, ValueError):
        # A tree that this interpreter can't compile either way was at least parsed.
        return None
    return None


def _warnings(line: Line, applied: Applied, index: Index) -> list[str]:
    where, decision = line.origin or f"Decision {line.id}", line.decision
    if not any(decision.covers(path) for path in index.snapshot):
        return [f"{where}: `only` and `skip` leave no file."]
    if decision.kind == "rewrite" and not applied.changes and not applied.doubts:
        return [f"{where}: the pattern matches nothing that needs rewriting."]
    return [f"{where}: {note}" for note in applied.notes]
