"""Audit that a parameter is in every header of a family, and that the calls pass it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from canon.address import Address
from canon.decisions import AddParameter
from canon.findings import Audit, Finding
from canon.references import Call, Reference, definitions, references
from canon.references.callers import CONSTRUCTORS
from canon.signatures.binding import argument_for, has_spread
from canon.signatures.functions import (
    Member,
    blocking_decorator,
    calls_into,
    family,
    finding_on,
    headers_at,
    source_of,
)
from canon.signatures.headers import Function, Slot, parse_parameter, parse_value, slot_named
from segmenters.index import Index


def audit_passing(decision: AddParameter, address: Address, index: Index) -> Audit:
    slot, members = parse_parameter(decision.parameter), family(index, address)
    own = [header for header in headers_at(index, address) if isinstance(header, Function)]
    violations = list(_header_findings(slot, members, own, index))
    if decision.passed is None or not own:
        return Audit(tuple(violations))
    uncertain = list(_unseen_calls(decision, slot, address, members, index))
    for call in calls_to_change(address, members, index):
        if decision.covers(call.path) and (breach := _breach(decision, slot, call, own[-1])):
            reason, doubt = breach[0], call.doubt or breach[1]
            reason += f", but {doubt}" if doubt else ""
            (uncertain if doubt else violations).append(
                finding_on(index, call.path, call.line, reason)
            )
    return Audit(tuple(violations), tuple(uncertain))


def calls_to_change(address: Address, members: Sequence[Member], index: Index) -> list[Call]:
    """A call is in doubt, too, where a decorator's wrapper may refuse a new keyword."""
    decorator = next(filter(None, (blocking_decorator(index, m) for m in members)), None)
    doubt = decorator and f"the wrapper of @{decorator} may not take it"
    return [replace(call, doubt=call.doubt or doubt) for call in calls_into(index, address)]


def enclosing_member(call: Call, members: Sequence[Member], index: Index) -> Member | None:
    """The member of the family in whose body a call stands."""
    lines = source_of(index, call.path).lines
    for member in (member for member in members if member.path == call.path):
        start, end = lines.span(member.node.body[0])[0], lines.span(member.node)[1]
        if start <= lines.span(call.node)[0] < end:
            return member
    return None


def _header_findings(
    slot: Slot, members: Sequence[Member], own: Sequence[Function], index: Index
) -> Iterator[Finding]:
    for member in members:
        found = slot_named(member.node, slot.name)
        if found is None:
            yield member.finding(index, f"`{member.node.name}` lacks the parameter `{slot.name}`")
        elif member.node in own[-1:] and slot.default and _differs(slot.default, found.default):
            wanted = ast.unparse(slot.default)
            yield member.finding(index, f"`{slot.name}` should default to `{wanted}`")


def _breach(
    decision: AddParameter, slot: Slot, call: Call, function: Function
) -> tuple[str, str | None] | None:
    """What is wrong with a call, and any reason to doubt it."""
    reason = f"a call of `{function.name}` should pass `{slot.name}={decision.passed}`"
    given = argument_for(slot.name, call.node, function, call.bound)
    if given is None:
        return reason, "its `*` or `**` argument may hold it" if has_spread(call.node) else None
    if _differs(parse_value(decision.passed or ""), given):
        return reason, "this one may have had its own value" if function.args.kwarg else None
    return None


def _differs(wanted: ast.expr, found: ast.expr | None) -> bool:
    """Only literals are compared: a later decision may have renamed anything else."""
    if isinstance(wanted, ast.Constant) and isinstance(found, ast.Constant):
        return repr(wanted.value) != repr(found.value)
    return found is None


def _unseen_calls(
    decision: AddParameter, slot: Slot, address: Address, members: Sequence[Member], index: Index
) -> Iterator[Finding]:
    for at in definitions(index, address):
        if not isinstance(at.node, Function):
            reason = f"what is assigned to `{address.word}` here may not take `{slot.name}`"
            yield finding_on(index, at.path, getattr(at.node, "lineno", 1), reason)
    if address.word in CONSTRUCTORS:
        return
    if address.word.startswith("__") and address.word.endswith("__"):
        yield members[0].finding(index, f"Python's own calls of it can't pass `{slot.name}`")
    reason = f"`{address.word}` is used here without a call that could pass `{slot.name}`"
    for reference in references(index, address):
        if decision.covers(reference.path) and _is_handed_on(reference, index):
            yield reference.finding(index, reason)
        elif slot.default is None and _is_example_without(slot.name, reference, index):
            yield reference.finding(index, f"this example may need `{slot.name}`")


def _is_example_without(name: str, reference: Reference, index: Index) -> bool:
    rest = index.content(reference.path)[reference.end :].partition("\n")[0]
    return reference.embedded and rest.startswith("(") and f"{name}=" not in rest


def _is_handed_on(reference: Reference, index: Index) -> bool:
    """Whether the function is used as a value, or patched, and so called out of sight."""
    if reference.embedded or reference.doubt or reference.node is None:
        return False
    if reference.form not in ("name", "attribute"):
        return reference.form == "string"
    parent = source_of(index, reference.path).parent(reference.node)
    is_called = isinstance(parent, ast.Call) and parent.func is reference.node
    return not is_called and not isinstance(parent, ast.Attribute | ast.Compare)
