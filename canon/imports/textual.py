"""`from ... import ...` inside text: doctests, documents, comments and code that writes code."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from canon.imports.layout import newline_of
from canon.imports.listing import Listing
from canon.imports.statements import Imported
from canon.references.source import Source
from canon.splice import Edit

_ITEM = r"[^\W\d]\w*(?:[ \t]+as[ \t]+\w+)?"
_STATEMENT = re.compile(
    r"(?:\b|(?<=\\n))from[ \t]+(?P<module>[\w.]+)[ \t]+import[ \t]+"
    rf"(?P<names>\((?:[\w\s,.]|#[^\r\n]*+)*+\)|{_ITEM}(?:[ \t]*,[ \t]*(?:\\\r?\n[ \t.]*)?{_ITEM})*)"
)
_ITEM_OR_COMMENT = re.compile(rf"#[^\r\n]*|{_ITEM}")
_MARGIN = re.compile(r"[\s>.#]*")


@dataclass(frozen=True)
class TextImport:
    start: int
    end: int
    module: str
    spans: tuple[tuple[int, int], ...]
    names: tuple[Imported, ...]


@lru_cache(maxsize=64)
def text_imports(content: str) -> tuple[TextImport, ...]:
    """Whatever reads as an import. The caller knows which of them are outside code."""
    found = []
    for match in _STATEMENT.finditer(content):
        items = _ITEM_OR_COMMENT.finditer(content, *match.span("names"))
        spans = tuple(item.span() for item in items if not item[0].startswith("#"))
        words = (content[start:end].split() for start, end in spans)
        names = tuple(Imported(match["module"], w[0], w[2] if len(w) > 2 else None) for w in words)
        found.append(TextImport(match.start(), match.end(), match["module"], spans, names))
    return tuple(found)


def imports_in_text(source: Source | None, content: str) -> list[TextImport]:
    """The imports of a document, or those inside the strings of a Python file."""
    found = text_imports(content)
    if source is None:
        return list(found)
    return [it for it in found if isinstance(source.node_at(it.start), ast.Constant)]


def separator_after(content: str, statement: TextImport) -> str:
    """What must stand between this import and another, in whatever text it is."""
    margin = content[content.rfind("\n", 0, statement.start) + 1 : statement.start]
    return newline_of(content) + margin if _MARGIN.fullmatch(margin) else "; "


def edit_text_import(content: str, statement: TextImport, new: Mapping[int, Imported]) -> Edit:
    """The statement with the names that start at the given offsets imported otherwise."""
    listing = Listing.read(content, (statement.start, statement.end), statement.spans)
    names = [new.get(s, old) for (s, _), old in zip(statement.spans, statement.names, strict=True)]
    modules = [one.module for one in names if one.name]
    module = statement.module if statement.module in modules or not modules else modules[0]
    leaving: list[Imported] = []
    for at, one in reversed(list(enumerate(names))):
        if one.name and one.module == module:
            listing = listing.replaced(at, one.item)
        else:
            listing = listing.without(at)
            leaving.insert(0, one)
    written = []
    if listing.items:
        written.append(f"from {module} " + str(listing).split(None, 2)[2])
    separator = separator_after(content, statement)
    # The end of the old statement stays last: a program may go on to append names to it.
    extra = [str(one) for one in leaving]
    ordered = [*extra, *written] if separator == "; " else [*written, *extra]
    return Edit(statement.start, statement.end, separator.join(ordered))
