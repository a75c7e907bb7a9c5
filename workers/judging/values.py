"""Literal values that have gone from a file of tests, outside its assertions."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator, Set

from canon.imports.statements import is_text
from workers.judging.assertions import assertions, deferred_call, is_check
from workers.judging.definitions import Function, last_name
from workers.judging.lineage import Lineage, words_in
from workers.judging.marks import SKIPS
from workers.judging.roles import holds_tests, serves_tests


def lost_values(lineage: Lineage, path: str, before: ast.Module) -> tuple[list[str], bool]:
    """An expected value may stand in a variable, a fixture or a table of parameters.

    Returns those that are gone, and whether the tables have fewer entries than they had.
    """
    change = lineage.change
    homes = {path} | {new.path for old, new in lineage.successors.items() if old.path == path}
    fresh = {p for p in change.written if serves_tests(p) and not holds_tests(p)}
    gone = {d.node for a, d in lineage.before.items() if d.is_test and a not in lineage.successors}
    same = lineage.untouched
    trees = {home: lineage.trees_after[home] for home in homes | fresh}
    now = {home: Counter(_values(tree, same, frozenset())) for home, tree in trees.items()}
    was = Counter(_values(before, same | gone, change.removed_words(path)))
    lost = was - sum(now.values(), Counter[str]())
    present = {value for home in homes for value in now[home]}
    shrank = _tables(before, same | gone) > sum(_tables(trees[home], same) for home in homes)
    values = sorted(
        value
        for value in lost
        if change.reworded(value) not in present - {value}
        and (shrank or value not in present or _is_swapped(lineage, path, value))
    )
    if not values and not change.removed_words(path):
        kept = [row for tree in trees.values() for row in _rows(tree, same, change.reworded)]
        rows = set(_rows(before, same | gone, change.reworded)) - set(kept)
        values = sorted(f"({', '.join(r)})" for r in rows if not any(_is_in(r, k) for k in kept))
    return values, shrank


def _rows(
    node: ast.AST | None, ignored: Set[Function], reworded: Callable[[str], str]
) -> Iterator[tuple[str, ...]]:
    """The rows of its tables: values may all be there still, but paired otherwise."""
    if node is None or node in ignored or isinstance(node, ast.Assert):
        return
    if isinstance(node, ast.Call) and is_check(node):
        return
    for child in ast.iter_child_nodes(node):
        is_row = isinstance(child, ast.Tuple | ast.List) or last_name(child) == "param"
        if is_row and isinstance(node, ast.List | ast.Tuple):
            yield tuple(map(reworded, _values(child, ignored, frozenset())))
        else:
            yield from _rows(child, ignored, reworded)


def _is_in(row: tuple[str, ...], wider: tuple[str, ...]) -> bool:
    rest = iter(wider)
    return all(value in rest for value in row)


def _is_swapped(lineage: Lineage, path: str, value: str) -> bool:
    """Whether a function had this value, and has as many values as before but fewer of it."""
    for old, new in lineage.successors.items():
        if old.path == path:
            pair = (lineage.before[old].node, lineage.after[new].node)
            was, now = (list(_values(node, set(), frozenset())) for node in pair)
            if was.count(value) > now.count(value) and len(now) >= len(was):
                return True
    return False


def _tables(tree: ast.AST | None, ignored: Set[Function]) -> int:
    """How many entries its lists and tuples have."""
    if tree is None or tree in ignored:
        return 0
    own = len(tree.elts) if isinstance(tree, ast.List | ast.Tuple) else 0
    return own + sum(_tables(child, ignored) for child in ast.iter_child_nodes(tree))


def _values(node: ast.AST | None, ignored: Set[Function], removed: frozenset[str]) -> Iterator[str]:
    """The literals that a test computes with. Assertions are compared one by one elsewhere."""
    if node is None or node in ignored or is_text(node):
        return
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        node = deferred_call(node.value) or node
    simple = [node] if isinstance(node, ast.stmt) and not hasattr(node, "body") else []
    if simple and (any(assertions(simple)) or removed & words_in(node)):
        return
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"))):
            return
        case ast.Call() if last_name(node) in (*SKIPS, "subTest") or any(
            assertions([ast.Expr(node)])
        ):
            return
        case ast.Call():
            node = _telling_part(node)
        case ast.Constant(value) if value not in removed:
            yield repr(value)
    for field, children in ast.iter_fields(node):
        if field not in ("annotation", "returns"):
            for child in children if isinstance(children, list) else [children]:
                if isinstance(child, ast.AST):
                    yield from _values(child, ignored, removed)


def _telling_part(call: ast.Call) -> ast.AST:
    match last_name(call), call.args:
        case "parametrize", [_, table, *_]:
            return ast.Expr(table)  # the rest only names things
        case "open", [file, *_] if isinstance(call.func, ast.Name):
            return ast.Expr(file)  # pathlib has a method for each mode
        case "fixture", _:
            return ast.Tuple([k.value for k in call.keywords if k.arg == "params"])
    return call
