"""`swarm refactor`: rename, move, and add imports and docstrings, by program."""

import sys
from typing import Annotated, Any

from typer import Argument, Exit, Option

import swarm
from swarm.commands import flags
from swarm.commands.showing import show_bytes, wants_json
from swarm.terminal import counted, listed, say, show_json


def _each(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=False)


def command(
    path: Annotated[str, Argument(metavar="PATH", help="A file or a folder.")],
    rename: Annotated[
        list[str] | None, _each("OLD=NEW", "Rename a symbol and all that refers to it.")
    ] = None,
    move: Annotated[
        list[str] | None, _each("NAME=MODULE", "Move a top-level name, or a whole module.")
    ] = None,
    add_import: Annotated[
        list[str] | None,
        _each("STATEMENT", "Add to the file, or to a folder's files that lack it."),
    ] = None,
    add_docstring: Annotated[
        list[str] | None, _each("NAME=TEXT", "Give a function, class or module a docstring.")
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="PATH", help="Write a changed copy here.")
    ] = None,
    write: Annotated[bool, Option("--write", help="Change the files in place.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Refactor with no model, and print the diff. Only --output and --write write anything.

    \b
      swarm refactor . --rename Cart.total=subtotal
      swarm refactor . --move rate=shop.tax --write
      swarm refactor app.py --add-import "import os" --add-docstring "main=Start." -o new.py

    Each operation may be given many times.
    """
    as_json = wants_json(as_json)
    done = swarm.refactor(
        path,
        rename=_pairs("--rename", "OLD=NEW", rename),
        move=_pairs("--move", "NAME=MODULE", move),
        add_import=add_import or (),
        add_docstring=_pairs("--add-docstring", "NAME=TEXT", add_docstring),
        output=output,
        write=write,
    )
    if as_json:
        show_json(done)
    else:
        show_bytes(done.patch)
        lines = [*listed("Violations", done.violations), *listed("Uncertain", done.uncertain)]
        lines += [f"warning: {warning}" for warning in done.warnings]
        files = counted(len(done.files), "file")
        if done.violations:
            lines.append("The change is incomplete, so nothing was written.")
        elif done.written:
            lines.append(f"Changed {files} in {done.written}.")
        else:
            hint = "To write: --write, or --output PATH."
            lines.append(f"{files} would change. {hint}" if done.files else "Nothing to change.")
        say("\n".join(lines), sys.stderr)
    raise Exit(1 if done.violations else 0)


def _pairs(flag: str, form: str, items: list[str] | None) -> list[tuple[str, str]]:
    pairs = []
    for item in items or ():
        name, _, value = item.partition("=")
        if not (name.strip() and value.strip()):
            raise swarm.BadInput(f"{flag} takes {form}, not {item!r}.")
        pairs.append((name.strip(), value.strip()))
    return pairs
