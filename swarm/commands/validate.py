"""`swarm validate`: find syntax errors."""

import sys
from typing import Annotated

from typer import Argument, Exit

import swarm
from swarm.commands import flags
from swarm.commands.showing import wants_json
from swarm.terminal import counted, say, show_json


def command(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files and folders.")],
    as_json: flags.Json = False,
) -> None:
    """Report each file's first syntax error, with its line and column. Exits 1 on an error.

    \b
      swarm validate app.py web/main.ts
      swarm validate . --json

    It checks Python, JavaScript, TypeScript, Go, JSON, TOML and YAML, and runs nothing.
    """
    found = swarm.validate(*paths)
    if wants_json(as_json):
        show_json(found)
    else:
        for path, why in found.unchecked.items():
            say(f"warning: {path} was not checked: {why}.", sys.stderr)
        for error in found.errors:
            say(f"{error.path}:{error.line}:{error.column}: {error.message}")
        checked = counted(len(found.checked), "file")
        if found.errors:
            say(f"Syntax errors in {len(found.errors):,} of {checked}.")
        else:
            say(f"No syntax error in {checked}.")
    raise Exit(1 if found.errors else 0)
