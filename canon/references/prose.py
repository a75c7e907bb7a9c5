"""Whether a mention in text means the subject, or only looks like it."""

import ast
import re

from canon.references.inference import Resolver, union
from canon.references.markup import last_directive, markup, names_a_class
from canon.references.outside import is_standard
from canon.references.places import Verdict
from canon.references.scopes import Scope
from canon.references.subject import Subject
from canon.references.text import Mention
from canon.references.values import (
    ANYTHING,
    NOTHING,
    Absent,
    Instance,
    Module,
    Outside,
    Values,
    Variable,
)
from canon.splice import Lines

_IMPORT = re.compile(r"\bfrom +(\.*)([\w.]*) +import +\(?(?:\w+(?: as \w+)?, *)*$")
_IMPORTED_EARLIER = re.compile(r"\bfrom (\w[\w.]*) import (\w+(?:, \w+)*); *(?:.*[ (=])?$")
_MEMBERS_OPTION = re.compile(r"^::: .*\n(?: .*\n)*? +members:\s*(?:- \w+\s*)*\Z", re.M)
_OTHER_PROGRAMS = ("javascript", "typescript", "tsx", "go", "java", "ruby", "rust", "c", "cpp")
_PARAGRAPH = re.compile(r"\n\s*(?:\n|[-*] )")
_TEMPLATE = re.compile(r"\{[{%][^}]*$")
_CODE = ("member", "name", "span", "call")


def judge_text(subject: Subject, mention: Mention, lines: Lines, scope: Scope | None) -> Verdict:
    """`scope` is that of the code around a string or a comment."""
    verdict = _judge(subject, mention, lines, scope)
    if isinstance(verdict, str) and len(subject.rivals) > 1:
        # Of many things with one name, a file that never speaks of ours means another.
        return (_is_in_templates(mention) or subject.is_spoken_of_in(mention.path)) and verdict
    return verdict


def _judge(subject: Subject, mention: Mention, lines: Lines, scope: Scope | None) -> Verdict:
    content, resolver = lines.content, subject.resolver
    line_start = lines.starts[mention.line - 1]
    before = content[max(line_start, mention.start - 300) : mention.start]
    after = re.split(r"[\r\n]", content[mention.end : mention.end + 100])[0]
    if imported := _IMPORT.search(before):
        module = resolver.module(imported[2], len(imported[1]), mention.path)
        if isinstance(module, Module) or is_standard(module.dotted):
            return bool(subject.on_known(module))
    if link := re.match(r"[\w.()]* <[~.]*([\w.]+)\.(\w+)>`", after):
        # The label of a link means what its target does.
        return link[2] in subject.words and subject.on(
            named(resolver, link[1], scope, mention.path)
        )
    if before.endswith("[") and (link := re.match(r"\]\[([\w.]+)\.(\w+)\]", after)):
        holder = named(resolver, link[1], scope, mention.path)
        return link[2] in subject.words and subject.on(holder)
    if scope and _is_documented_attribute(content, line_start, before, after):
        cls = resolver.classes.around(scope)
        return bool(subject.owner and cls and subject.inherits(cls)) or (
            scope.parent is None and subject.is_meant(resolver.lookup(scope, subject.word))
        )
    if (imported := _IMPORTED_EARLIER.search(before)) and set(subject.words) & {
        *imported[2].split(", ")
    }:
        return bool(subject.on_known(resolver.module(imported[1], 0, mention.path)))
    mark = markup(before, after)
    if mark in ("other", "parameter"):
        return False
    qualifier = content[mention.dotted_start : mention.start]
    if qualifier:
        verdict = _qualified(subject, mention, qualifier, after, scope)
        # A template's `cart` is a variable, though a module may have that name too.
        if verdict or (verdict is not None and not (subject.owner and _is_run(mention, before))):
            return verdict
    if before.endswith(".") and re.search(r"[\w)\]}]\.$", before):
        return _on_anything(subject, mention, mark, before, after)
    if not mark and _is_listed(content, line_start, before, after):
        mark = "name"
    return _bare(subject, mention, mark, before, after, scope)


def _is_documented_attribute(content: str, line_start: int, before: str, after: str) -> bool:
    """Whether the word heads an entry under a docstring's `Attributes`, or follows `:ivar`."""
    if re.fullmatch(r"\s*:(?:[ic]?var|vartype) (?:\S+ )?", before):
        return after.startswith(":")
    if before.strip() or not re.match(r" ?:( |$)| \(.*\):", after):
        return False
    above = content[max(0, line_start - 2000) : line_start].rpartition('"""')[2]
    headings = re.findall(r"^\s*([A-Z][\w ]+?)(?::|\s*\n\s*-+)\s*$", above, re.M)
    return headings[-1:] == ["Attributes"]


def _is_listed(content: str, line_start: int, before: str, after: str) -> bool:
    """Whether the word is an entry of an autosummary, of `members`, or of a `See Also`."""
    above = content[max(0, line_start - 600) : line_start]
    if before.strip() == "-" and not after.strip():
        return _MEMBERS_OPTION.search(above) is not None
    if not re.fullmatch(r"\s*~?(?:[\w.]+, )*", before) or not re.match(r"\s*$|,| :", after):
        return False
    if re.search(r":[\w-]*members:[\w,\s]*,\s*$", above):
        return True
    *earlier, since = re.split(r"autosummary::|See [Aa]lso:?", above)
    entry = r"[=-]*|:.*|~?[\w.]+(?:, *[\w.]+)*,?(?: ?:.*)?"
    return bool(earlier) and all(re.fullmatch(entry, row.strip()) for row in since.split("\n"))


def named(resolver: Resolver, chain: str, scope: Scope | None, path: str) -> Values:
    """What a dotted name in text stands for. It may start anywhere, as people write it."""
    first, *rest = re.split(r"[.:]+", chain.strip(".:"))
    package = resolver.module(first, 0, path)
    values = resolver.values_of(resolver.lookup(scope, first)) if scope else ANYTHING
    if isinstance(package, Module) and (rest or values == ANYTHING):
        values = frozenset({package})
    if values == ANYTHING:
        values = resolver.once(("named", first), lambda: _anything_named(resolver, first), ANYTHING)
    for part in rest:
        values = union(
            frozenset({submodule})
            if isinstance(value, Module) and (submodule := resolver.submodule(value, part))
            else resolver.attribute(value, part)
            for value in values
        )
    return values


def _anything_named(resolver: Resolver, name: str) -> Values:
    found = NOTHING
    for path, entry in resolver.index.files.items():
        if entry.language != "python":
            continue
        if f"/{path}".endswith((f"/{name}.py", f"/{name}/__init__.py")):
            found |= {Module(re.sub(r"(/__init__)?\.py$", "", path), path)}
        elif f"class {name}" in entry.text.content and (source := resolver.source(path)):
            found |= resolver.values_of(resolver.in_scope(source.scope, name)) - ANYTHING
    return found or (frozenset({Outside(name)}) if is_standard(name) else ANYTHING)


def _qualified(
    subject: Subject, mention: Mention, qualifier: str, after: str, scope: Scope | None
) -> Verdict | None:
    """The verdict on `a.b.word`, or None if it isn't known what `a.b` is."""
    resolver = subject.resolver
    in_string = mention.context == "string" and not qualifier.startswith(("self.", "cls."))
    values = named(resolver, qualifier, scope, mention.path)
    modules = [value for value in values if isinstance(value, Module)]
    if re.match(r"[.:]\w", after) and any(resolver.submodule(m, subject.word) for m in modules):
        return False
    answers = {subject.on_known(value) for value in values}
    if True in answers:
        # In a string, `cart.total` may be a key or a template's, whatever `cart` is in the code.
        by_variable = (
            in_string and "." not in qualifier[:-1] and any(isinstance(v, Instance) for v in values)
        )
        return None if by_variable else subject.on(values)
    for module in modules:
        lacks = all(isinstance(m, Absent) for m in resolver.member(module, subject.word))
        within = subject.address.path.startswith(f"{module.stem}/")
        if lacks and within and not subject.owner and (subject.is_class or subject.distinctive):
            return not any(rival.startswith(f"{module.stem}/") for rival in subject.rival_names)
    return False if answers == {False} and not (subject.is_unique and not modules) else None


def _on_anything(subject: Subject, mention: Mention, mark: str, before: str, after: str) -> Verdict:
    """The verdict on `something.word`."""
    if subject.is_unique:
        return _unique(subject, mention)
    is_code = mark in _CODE or after.startswith("(") or _TEMPLATE.search(before)
    if not subject.owner or not (is_code or subject.distinctive):
        return False
    verdict = subject.on(ANYTHING)
    telling = subject.distinctive or mark == "member" or _is_run(mention, before)
    return verdict if verdict is True or telling or _is_near_owner(subject, mention) else False


def _is_run(mention: Mention, before: str) -> bool:
    """Whether it stands in a template that is rendered, and not only shown."""
    rendered = mention.context in ("string", "settings") or _is_in_templates(mention)
    return rendered and _TEMPLATE.search(before) is not None


def _is_in_templates(mention: Mention) -> bool:
    return "templates/" in mention.path


def _is_near_owner(subject: Subject, mention: Mention) -> bool:
    """Whether the mention's paragraph names a class that has the member."""
    content = subject.resolver.index.content(mention.path)
    before = _PARAGRAPH.split(content[max(0, mention.start - 400) : mention.start])[-1]
    after = _PARAGRAPH.split(content[mention.end : mention.end + 400])[0]
    return subject.is_owner_named(f"{before} {after}")


def _unique(subject: Subject, mention: Mention) -> Verdict:
    if subject.resolver.index.files[mention.path].language in _OTHER_PROGRAMS:
        return f"`{subject.word}` may be this other language's own name"
    if subject.is_also_in_environment:
        return f"`{subject.word}` is also the name of an environment variable"
    return True


def _bare(
    subject: Subject, mention: Mention, mark: str, before: str, after: str, scope: Scope | None
) -> Verdict:
    word, in_string = subject.word, mention.context == "string"
    if before.endswith(("$", "${", "-")) and not (subject.is_class and subject.distinctive):
        return False
    if not mark and subject.is_class and word[0].isupper() and not subject.distinctive:
        printed = re.match(r"\(|\.\w", after) or (before.endswith("<") and after[:1] in (" ", ":"))
        spoken = not in_string and names_a_class(before, after, scope is not None)
        mark = "call" if printed or spoken else ""
    if not mark and not in_string and not subject.owner and subject.is_callable:
        is_named = after.startswith(" function") and re.search(r"(\b[Tt]he|'s) $", before)
        mark = "call" if is_named else ""
    if not mark and not subject.distinctive:
        return _in_program_text(subject, before, after, scope) if in_string else False
    known = _by_scope(subject, mark, scope) if scope else _by_directives(subject, mention, mark)
    if known is not None:
        return _unique(subject, mention) if known else False
    if mark == "member" and not subject.owner and subject.rival_classes:
        return False
    return _by_elimination(subject, mention, mark, after)


def _in_program_text(subject: Subject, before: str, after: str, scope: Scope | None) -> Verdict:
    """A plain word in a string is left alone, unless it reads as a call of the subject."""
    called = after.startswith("(") and not re.search(r"[|.]\s*$", before)
    if called and scope and not subject.owner and _by_scope(subject, "", scope):
        return f"this string may be code that calls `{subject.word}`"
    return False


def _by_elimination(subject: Subject, mention: Mention, mark: str, after: str) -> Verdict:
    rivals, explicit = subject.rivals, mark in ("member", "name")
    if mark == "member":
        rivals = [rival for rival in rivals if rival not in subject.rival_names]
    elif mark == "name" and not subject.owner:
        rivals = [rival for rival in subject.rival_names if not rival.endswith(".py")]
    elif subject.is_class and not subject.owner and not _is_also_nested_class(subject):
        rivals = subject.rival_names
    if subject.is_also_parameter and not explicit and not after.startswith("("):
        # Where an attribute shares a parameter's name, the text is still true of the parameter.
        if after.startswith("=") or (subject.owner and not subject.is_callable):
            return False
        if not rivals and _speaks_of_parameter(subject, mention):
            rivals = ["a parameter"]
    if not rivals:
        return _unique(subject, mention)
    if explicit or subject.distinctive or not subject.owner or _is_near_owner(subject, mention):
        return f"`{subject.word}` may also mean {rivals[0]}"
    return False


def _is_also_nested_class(subject: Subject) -> bool:
    bindings = (cls.scope.bindings.get(subject.word, ()) for cls in subject.rival_classes)
    return any(isinstance(binding.node, ast.ClassDef) for some in bindings for binding in some)


def _speaks_of_parameter(subject: Subject, mention: Mention) -> bool:
    """Whether the text nearby calls the word a parameter, or names a function that takes it."""
    content = subject.resolver.index.content(mention.path)
    if re.match(r"`*\s+(param|arg|keyword|flag|option)", content[mention.end : mention.end + 40]):
        return True
    nearby = re.findall(r"\w+", content[max(0, mention.start - 200) : mention.end + 200])
    return not subject.takers.isdisjoint(nearby)


def _by_scope(subject: Subject, mark: str, scope: Scope) -> bool | None:
    """What the word means in the code around the text, if it means anything there."""
    resolver = subject.resolver
    meanings = resolver.lookup(scope, subject.word)
    local = any(
        isinstance(m, Variable) and m.scope.parent and not m.scope.is_class for m in meanings
    )
    if local and mark not in ("member", "name"):
        return subject.is_meant(meanings)
    cls = resolver.classes.around(scope)
    if cls and (subject.owner or mark != "name"):
        if subject.owner and subject.inherits(cls):
            takes_it = resolver.classes.constructor_takes(cls, subject.word)
            return not (takes_it and scope.is_class and mark != "member")
        if resolver.classes.owner(cls, subject.word) and not subject.is_meant(meanings):
            return False
    if meanings and not local and mark != "member":
        return subject.is_meant(meanings)
    return None


def _by_directives(subject: Subject, mention: Mention, mark: str) -> bool | None:
    """What the word means under the latest `module` or `class` directive of a document."""
    if mention.context != "document" or not (subject.rivals or subject.is_also_parameter):
        return None
    resolver, content = subject.resolver, subject.resolver.index.content(mention.path)
    module = last_directive(content, mention.start, "module")
    if subject.owner or mark == "member":
        cls = last_directive(content, mention.start, "class|exception")
        values = named(resolver, f"{module}.{cls}", None, mention.path) if cls else NOTHING
        values = named(resolver, cls, None, mention.path) if values == ANYTHING else values
        answers = {subject.on_known(value) for value in values}
        if mark in ("member", "name", "call") and answers in ({True}, {False}):
            return True in answers
        return None
    found = resolver.dotted(f"{module}.{subject.word}") if module and mark == "name" else None
    if found and subject.is_meant(found):
        return True
    return False if found and any(isinstance(m, Variable) for m in found) else None
