"""The functions and classes of a syntax tree, by their qualified names."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from canon.imports.statements import is_text

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = Function | ast.ClassDef


@dataclass(frozen=True)
class Definition:
    name: str
    node: Function
    classes: tuple[ast.ClassDef, ...]

    @property
    def is_test(self) -> bool:
        is_fixture = any(last_name(mark) == "fixture" for mark in self.node.decorator_list)
        return self.node.name.startswith("test") and not is_fixture

    @property
    def runs_unasked(self) -> bool:
        """Whether the test runner calls it though no test names it."""
        marks = (mark for mark in self.node.decorator_list if isinstance(mark, ast.Call))
        return self.node.name.lower().startswith(("setup", "teardown", "pytest_")) or any(
            option.arg == "autouse" and ast.unparse(option.value) != "False"
            for mark in marks
            for option in mark.keywords
        )


def functions(tree: ast.Module | None) -> dict[str, Definition]:
    """Functions and methods. Of two with one name the last counts, as it does at run time."""
    return {found.name: found for found in every_function(tree)}


def every_function(
    scope: ast.AST | None, classes: tuple[ast.ClassDef, ...] = ()
) -> Iterator[Definition]:
    for node in statements(scope) if scope else ():
        if isinstance(node, Function):
            yield Definition(".".join(part.name for part in (*classes, node)), node, classes)
        elif isinstance(node, ast.ClassDef):
            yield from every_function(node, (*classes, node))


def statements(scope: ast.AST) -> Iterator[ast.stmt]:
    """Every statement of one scope, within `if`, `try` and the like too."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, Scope | ast.expr):
            yield from statements(node)


def last_name(node: ast.AST | None) -> str:
    """`skip` for `pytest.mark.skip`, called, subscripted or not."""
    match node:
        case ast.Call(inner) | ast.Subscript(inner):
            return last_name(inner)
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def body_of(node: Function) -> list[ast.stmt]:
    return [statement for statement in node.body if not is_text(statement)]
