"""Find the module of a kind of decision, loading it only when a canon has that kind."""

from importlib import import_module
from typing import Any, cast

from canon.decisions import Decision, Term
from canon.findings import Refusal
from canon.kinds.protocol import Kind


def kind_of(decision: Decision) -> Kind[Any]:
    if isinstance(decision, Term):
        raise Refusal(
            "A `term` is for a book or another document, and this source is a repository. "
            "Use `rename` for a name in code, or `rule` for wording. A folder is a book only if it "
            "holds no source code, HTML or project file: give one that has the documents alone."
        )
    return cast("Kind[Any]", import_module(f"canon.kinds.{decision.kind}"))
