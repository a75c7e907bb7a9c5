"""Add one item to a header's parameters or a call's arguments, laid out as the others are."""

import ast
import re
from inspect import Parameter

from canon.signatures.headers import Function, parse_parameter, parse_stub, slot_named, slots_of
from canon.splice import Edit, Lines, spliced
from segmenters.text import LINE_END

# All that can stand between the last item of a list and whatever follows its closing bracket.
_TAIL = re.compile(r"(?:[\s),/\\]|#.*)*")
_COMMENT = re.compile(r"#.*")
_BEFORE_ITEM = re.compile(r"[ \t]*(?=[*(]*$)")


def with_parameter(function: Function, parameter: str, lines: Lines) -> list[Edit]:
    """It goes last, but before `**kwargs`, and after a `*` if it can't stand there otherwise."""
    content, slots, new = lines.content, slots_of(function), parse_parameter(parameter)
    needs_star = new.kind == Parameter.KEYWORD_ONLY or (function.args.defaults and not new.default)
    has_star = function.args.vararg or function.args.kwonlyargs
    items = [*(["*"] if needs_star and not has_star else []), parameter.lstrip("*, ").rstrip(", ")]
    if function.args.kwarg:
        stars = content.rfind("**", 0, lines.span(function.args.kwarg)[0])
        return [_before(stars, items, lines)]
    if not slots:
        generics = getattr(function, "type_params", None)
        after = lines.span(generics[-1])[1] if generics else lines.span(function)[0]
        opening = content.index("(", after) + 1
        return [Edit(opening, opening, ", ".join(items))]
    start, end = lines.span(slots[-1].node)[0], lines.span(slots[-1].default or slots[-1].node)[1]
    tail = _TAIL.match(content, end)
    closing = end + _blanked(tail[0] if tail else "").rindex(")")
    return _after(start, end, closing, items, lines)


def extended_stub(stub: str, parameter: str) -> str:
    text = ast.unparse(parse_stub(stub))
    header = parse_stub(text)
    if not isinstance(header, Function) or slot_named(header, parse_parameter(parameter).name):
        return stub
    return spliced(text, with_parameter(header, parameter, Lines(text)))


def with_argument(call: ast.Call, item: str, lines: Lines) -> list[Edit]:
    """`item` goes last, but before `**options`."""
    closing = lines.span(call)[1] - 1
    if spread := [keyword for keyword in call.keywords if keyword.arg is None]:
        return [_before(lines.span(spread[0])[0], [item], lines)]
    spans = sorted(lines.span(argument) for argument in (*call.args, *call.keywords))
    if not spans:
        return [Edit(closing, closing, item)]
    start, end = spans[-1]
    if end > closing:  # A lone generator borrows the call's brackets.
        return [Edit(start, start, "("), Edit(end, end, f", {item})")]
    return _after(start, end, closing, [item], lines)


def _before(start: int, items: list[str], lines: Lines) -> Edit:
    separator = _own_line(start, lines) or " "
    return Edit(start, start, "".join(f"{item},{separator}" for item in items))


def _after(start: int, end: int, closing: int, items: list[str], lines: Lines) -> list[Edit]:
    tail = _blanked(lines.content[end:closing]).rstrip(" \t\r\n\\")
    code_end, has_comma = end + len(tail), tail.endswith(",")
    separator = _own_line(start, lines)
    line_end = LINE_END.search(lines.content, code_end, closing) if separator else None
    text = ",".join(f"{separator or ' '}{item}" for item in items) + "," * has_comma
    at = line_end.start() if line_end else code_end
    return [Edit(code_end, code_end, "," * (not has_comma)), Edit(at, at, text)]


def _own_line(start: int, lines: Lines) -> str | None:
    """The line break and indentation before an item, if it is the first on its line."""
    number = lines.line_of(start)
    indent = _BEFORE_ITEM.match(lines.content[lines.offset(number) : start])
    ending = LINE_END.search(lines.content, lines.offset(number - 1)) if number > 1 else None
    return ending[0] + indent[0] if indent and ending else None


def _blanked(text: str) -> str:
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
