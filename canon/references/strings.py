"""Strings that Python itself reads as names: `__all__`, annotations, `getattr` and its kin."""

import ast
import re
from collections.abc import Iterator

from canon.references.classes import class_of
from canon.references.code import judge_key
from canon.references.names import export_lists
from canon.references.places import Verdict
from canon.references.scopes import Scope, last_name
from canon.references.source import Occurrence, Source
from canon.references.subject import Subject
from canon.references.values import ANYTHING, Class, Function, Outside, Values

_BY_NAME = ("getattr", "hasattr", "setattr", "delattr", "object", "spy", "__setattr__")
_TYPE_CALLS = {"cast": 0, "ForwardRef": 0, "assert_type": 1, "NewType": 1, "TypeVar": 1}
_SELF_NAMING = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "namedtuple", "NamedTuple")
_MEMBER_LISTS = ("__slots__", "__match_args__", "_fields")
_REFLECTS = re.compile(
    r"\b[gs]etattr\([\w.]+, *\w|__dict__|\b(vars|globals|asdict|_asdict|model_dump\w*)\(|\(\*\*"
)
_DUMPS = re.compile(r"\b(_?asdict|model_dump)\(")
_COLLECTIONS = (ast.List, ast.Tuple, ast.Set)


def is_annotation(subject: Subject, source: Source, string: ast.AST) -> bool:
    """Whether a string stands for a type."""
    for above, child in source.ancestors(string):
        if child in (getattr(above, "annotation", None), getattr(above, "returns", None)):
            return True
        if isinstance(above, ast.Subscript) and child is above.slice:
            name, first = last_name(above), getattr(child, "elts", [child])[0]
            if name == "Literal" or (name == "Annotated" and string not in ast.walk(first)):
                return False
            if _is_generic(subject.resolver.infer(above.value, source.scope_of(above))):
                return True
        elif isinstance(above, ast.keyword):
            return above.arg == "bound"
        elif isinstance(above, ast.Call):
            position, name = _TYPE_CALLS.get(last_name(above)), last_name(above)
            end = None if name == "TypeVar" else (position or 0) + 1
            return position is not None and child in above.args[position:end]
        elif isinstance(above, ast.stmt):
            return isinstance(above, ast.AnnAssign) and last_name(above.annotation) == "TypeAlias"
    return False


def _is_generic(values: Values) -> bool:
    modules = ("typing.", "typing_extensions.", "builtins.", "collections.")
    return any(isinstance(v, Outside) and v.dotted.startswith(modules) for v in values)


def is_export(source: Source, string: ast.AST) -> bool:
    above = {string, *(node for node, _ in source.ancestors(string))}
    return any(value in above for value in export_lists(source))


def judge_name_string(subject: Subject, source: Source, string: ast.Constant) -> Verdict | None:
    """The verdict on a string that is exactly the name; None if only its spelling can tell."""
    scope, above = source.scope_of(string), source.parent(string)
    receivers = _receivers(subject, source, string, scope)
    if receivers is not None:
        return subject.on(receivers)
    if isinstance(above, ast.Call) and last_name(above) in ("usefixtures", "getfixturevalue"):
        return subject.is_meant(subject.resolver.fixture(scope, subject.word))
    visible = not subject.owner and subject.is_meant(subject.resolver.lookup(scope, subject.word))
    if isinstance(above, ast.Call) and last_name(above) in (*_SELF_NAMING, "TypedDict", "Enum"):
        return visible and above.args[0] is string
    if verdict := _lazy_export(subject, source, string):
        return verdict
    if key_of := keyed(source, string):
        return visible if last_name(key_of) == "globals" else _key(subject, key_of, scope)
    if isinstance(above, ast.Call) and last_name(above).endswith(("getenv", "setenv", "delenv")):
        return False
    if visible and _is_compared_to_name(above, scope):
        return True
    if visible and _is_among_names(subject, source, above):
        plain = not (subject.distinctive or subject.is_class)
        used = plain and _is_in_longer_strings(subject)
        return f"this list may offer `{subject.word}` to code in strings" if used else True
    if subject.distinctive and not subject.is_callable and _is_also_data(subject):
        return _as_key(subject, source)
    return _as_value(subject, visible)


def _key(subject: Subject, mapping: ast.expr, scope: Scope) -> Verdict:
    if any(map(subject.resolver.classes.is_typed_dict, subject.family)):
        return _typed_key(subject, mapping, scope)
    if "env" in last_name(mapping).lower() and subject.word.isupper():
        return False
    is_keyword = subject.is_also_parameter and not subject.is_callable
    return judge_key(subject, mapping, scope) or (not is_keyword and _as_key(subject, scope.source))


def _lazy_export(subject: Subject, source: Source, string: ast.AST) -> Verdict:
    """A name in a table from which a module's `__getattr__` may fetch it."""
    if subject.owner or "__getattr__" not in source.scope.bindings or is_export(source, string):
        return False
    table = source.parent(string)
    if source.scope_of(string).parent or not isinstance(table, (*_COLLECTIONS, ast.Dict)):
        return False
    if home := subject.resolver.home_in_table(source, string):
        return bool(subject.on_known(home))
    return subject.is_unique or f"this module's `__getattr__` may fetch `{subject.word}` by name"


def _typed_key(subject: Subject, mapping: ast.expr, scope: Scope) -> Verdict:
    """A TypedDict's field is spelt as a key."""
    resolver, above = subject.resolver, scope.source.parent(mapping)
    values = resolver.infer(mapping, scope)
    if isinstance(mapping, ast.Dict) and isinstance(above, ast.AnnAssign):
        values = resolver.assigned(above.target, scope)
    elif isinstance(mapping, ast.Dict) and isinstance(above, ast.Return):
        values = resolver.result_of(Function(scope))
    if values and all(map(class_of, values)):
        return subject.on(values)
    return f"this may be the key of a {subject.owner}, or of another dictionary"


def _is_also_data(subject: Subject) -> bool:
    def is_key() -> bool:
        sources = subject.resolver.sources(subject.word)
        found = (
            (s, at) for s in sources for at in s.occurrences(subject.word) if at.role == "string"
        )
        keys = ((s, at.node) for s, at in found if keyed(s, at.node))
        return any(_receivers(subject, s, key, s.scope_of(key)) is None for s, key in keys)

    return subject.is_also_parameter or subject.resolver.once(("key", subject), is_key, False)


def _as_key(subject: Subject, source: Source) -> Verdict:
    """A key is usually data, which keeps its spelling whatever the code calls it."""
    if subject.is_unique and subject.is_callable and not subject.is_also_parameter:
        return True
    if subject.distinctive:
        suspect = _REFLECTS.search(source.content)
    else:
        is_field = subject.owner and not subject.is_callable
        suspect = _DUMPS.search(source.content) if is_field else None
    if not suspect:
        return False
    return f"this string may stand for `{subject.word}`, or be data that must keep its spelling"


def _as_value(subject: Subject, visible: bool) -> Verdict | None:
    if subject.distinctive:
        return None
    suspect = visible if subject.is_class else subject.owner and not subject.rivals
    return f"this string may name `{subject.word}`" if suspect and subject.is_callable else False


def keyed(source: Source, string: ast.AST) -> ast.expr | None:
    """The mapping in which a string is a key."""
    match above := source.parent(string):
        case ast.Subscript(mapping, key) if key is string:
            return mapping
        case ast.Dict(keys) if string in keys:
            return above
        case ast.Call(ast.Attribute(mapping, "get" | "pop" | "setdefault"), [key, *_]):
            return mapping if key is string else None
        case ast.Call(ast.Attribute(_, "setitem" | "delitem"), [mapping, key, *_]):
            return mapping if key is string else None
        case ast.Compare(key, [ast.In() | ast.NotIn()], [ast.Name() | ast.Attribute() as mapping]):
            return mapping if key is string else None
    return None


def _receivers(subject: Subject, source: Source, string: ast.AST, scope: Scope) -> Values | None:
    """What the string names a member of."""
    infer, above = subject.resolver.infer, source.parent(string)
    if isinstance(above, ast.Call):
        if last_name(above) in _BY_NAME and above.args[1:2] == [string]:
            return infer(above.args[0], scope)
        if last_name(above) in ("attrgetter", "methodcaller") and subject.owner:
            return ANYTHING
    if isinstance(above, ast.keyword) and above.arg in ("attribute", "name"):
        call = source.parent(above)
        if isinstance(call, ast.Call) and last_name(call) in _BY_NAME:
            targets = (keyword.value for keyword in call.keywords if keyword.arg == "target")
            if target := next(iter([*call.args, *targets]), None):
                return infer(target, scope)
    match keyed(source, string):
        case ast.Name() | ast.Attribute() as holder if _is_enum(subject, infer(holder, scope)):
            return infer(holder, scope)
        case ast.Attribute(holder, "__dict__" | "__members__") | ast.Call(
            ast.Name("vars" | "dir"), [holder]
        ):
            return infer(holder, scope)
        case ast.Call(ast.Name("asdict") | ast.Attribute(_, "asdict"), [holder], []) | ast.Call(
            ast.Attribute(holder, "_asdict" | "model_dump"), [], []
        ):
            return infer(holder, scope)
    if scope.is_class and (
        any(name in _MEMBER_LISTS for name in _assigned_names(source, string))
        or _lists_declared_fields(subject, above, scope)
    ):
        return frozenset({Class(scope)})
    return _looped_over(subject, source, above)


def _is_enum(subject: Subject, values: Values) -> bool:
    return any(isinstance(v, Class) and subject.resolver.classes.is_enum(v) for v in values)


def is_command(subject: Subject, source: Source, found: Occurrence) -> bool:
    """Whether a word is the program that a string asks the system to run."""
    child: ast.AST = found.node
    call = source.parent(child)
    if isinstance(call, ast.List | ast.Tuple) and call.elts[0] is child:
        child = call
        call = source.parent(child)
    text = str(getattr(found.node, "value", ""))
    if (
        not isinstance(call, ast.Call)
        or call.args[:1] != [child]
        or text.split()[:1] != [subject.word]
    ):
        return False
    callees = subject.resolver.infer(call.func, source.scope_of(call))
    return any(
        isinstance(c, Outside) and c.dotted.startswith(("subprocess.", "os.")) for c in callees
    )


def _assigned_names(source: Source, node: ast.AST) -> Iterator[str]:
    for above, _ in source.ancestors(node):
        if isinstance(above, ast.Assign | ast.AnnAssign):
            yield from map(last_name, getattr(above, "targets", None) or [vars(above)["target"]])


def _looped_over(subject: Subject, source: Source, names: ast.AST | None) -> Values | None:
    """The `x` of `for name in ("a", "b"): getattr(x, name)`."""
    loop = source.parent(names) if isinstance(names, _COLLECTIONS) else None
    if not isinstance(loop, ast.For | ast.comprehension) or not isinstance(loop.target, ast.Name):
        return None
    for node in ast.walk(loop if isinstance(loop, ast.For) else source.parent(loop) or loop):
        match node:
            case ast.Call(_, [holder, ast.Name(name), *_]) if name == loop.target.id:
                if last_name(node) in _BY_NAME:
                    return subject.resolver.infer(holder, source.scope_of(holder))
    return None


def _is_among_names(subject: Subject, source: Source, above: ast.AST | None) -> bool:
    """Whether a list holds little but names of its own module, as `__all__` does."""
    texts = [getattr(part, "value", None) for part in getattr(above, "elts", ())]
    known = [text for text in texts if text in source.scope.bindings or text in subject.words]
    return len(known) >= max(2, 0.7 * len(texts))


def _is_in_longer_strings(subject: Subject) -> bool:
    return any(
        at.role == "string" and getattr(at.node, "value", None) != subject.word
        for source in subject.resolver.sources(subject.word)
        for at in source.occurrences(subject.word)
    )


def _lists_declared_fields(subject: Subject, names: ast.AST | None, scope: Scope) -> bool:
    """Whether a list holds only names that its class annotates and gives no value."""
    declared = {
        last_name(statement.target)
        for statement in getattr(scope.node, "body", ())
        if isinstance(statement, ast.AnnAssign) and statement.value is None
    }
    if not declared.isdisjoint(subject.words):
        declared.update(subject.words)
    return isinstance(names, _COLLECTIONS) and all(
        isinstance(part, ast.Constant) and part.value in declared for part in names.elts
    )


def _is_compared_to_name(above: ast.AST | None, scope: Scope) -> bool:
    if not isinstance(above, ast.Compare):
        return False
    return scope.name == "__getattr__" or last_name(above.left) in ("__name__", "__qualname__")
