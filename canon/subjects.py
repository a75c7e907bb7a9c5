"""What a decision is about and which name it hands out, so that a program can find conflicts."""

from canon.address import Address
from canon.decisions import (
    AddParameter,
    Decision,
    Forbid,
    Interface,
    Move,
    MoveModule,
    Remove,
    Rename,
    Rewrite,
    Rule,
    Term,
)
from canon.kinds.term.lexicon import spellings
from canon.trail import renamed


def subject(decision: Decision) -> str:
    """The question that a grounded decision answers. Two answers to one question conflict."""
    match decision:
        case Rename():
            return f"the name of {decision.target}"
        case Move() | MoveModule():
            return f"the place of {decision.target}"
        case Remove():
            return f"the removal of {decision.target}"
        case Interface():
            return f"the signature of {decision.target}"
        case AddParameter():
            name = decision.parameter.replace("=", ":").partition(":")[0].strip()
            return f"the parameter {name} of {decision.target}"
        case Rewrite() | Forbid():
            return f"the {decision.kind} of `{_squeezed(decision.pattern)}`{_where(decision)}"
        case Term():
            return _rendering_of(decision.target, decision.sense)
        case Rule():
            return f"the rule “{_squeezed(decision.text).casefold()}”{_where(decision)}"


def subjects(decision: Decision) -> frozenset[str]:
    """Its subject, and every other question that it settles along the way."""
    also: list[str] = []
    if isinstance(decision, Remove):
        also = [f"the {aspect} of {decision.target}" for aspect in ("name", "place", "signature")]
    elif isinstance(decision, Term):
        also = [_rendering_of(alias, decision.sense) for alias in decision.aliases]
    return frozenset({subject(decision), *also})


def words(decision: Decision) -> frozenset[str]:
    """A term's subjects without its sense, which is free text and so can't be compared."""
    if not isinstance(decision, Term):
        return frozenset()
    return subjects(decision.model_copy(update={"sense": None}))


def claim(decision: Decision) -> str | None:
    """The name that a grounded decision gives out, which no other subject may have."""
    match decision:
        case Rename():
            return str(renamed(Address.parse(decision.target), decision.to))
        case Move():
            return str(Address(decision.to, Address.parse(decision.target).name))
        case Term():
            return f"“{_squeezed(decision.to).casefold()}”"
        case _:
            return None


def widens(decision: Decision, earlier: Decision) -> bool:
    """Whether a term says all that an earlier one says, and so only adds names of the same one."""
    if not (isinstance(decision, Term) and isinstance(earlier, Term)):
        return False
    same = all(getattr(decision, f) == getattr(earlier, f) for f in ("to", "sense", "only", "skip"))
    return same and set(spellings(earlier).items()) < set(spellings(decision).items())


def outcome(decision: Decision) -> Decision:
    """The decision without its reasons: equal for two that come to the same thing."""
    return decision.model_copy(update={"why": None})


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _rendering_of(name: str, sense: str | None) -> str:
    return f"the rendering of “{_squeezed(name)}”" + (f" ({sense.casefold()})" if sense else "")


def _where(decision: Decision) -> str:
    return f" in {', '.join(decision.only)}" if decision.only else ""
