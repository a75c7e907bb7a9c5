"""`swarm apply`: write a run's result into its source."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import swarm
from swarm.commands import flags
from swarm.commands.showing import wants_json
from swarm.terminal import say, show_json


def command(
    run: Annotated[
        str | None, Argument(metavar="RUN", help="A run's id or folder. Default: the latest.")
    ] = None,
    branch: Annotated[
        str | None, Option(metavar="NAME", help="Commit on this new branch; touch no file.")
    ] = None,
    to: Annotated[
        Path | None, Option(metavar="DIR", help="The checkout, where the source was a URL.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Apply a failed run's best attempt.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Write a run's result into its source: all files, or none.

    \b
      swarm apply
      swarm apply --branch use-pathlib
    """
    as_json = wants_json(as_json)
    applied = swarm.apply(run, to=to, branch=branch, force=force)
    if as_json:
        show_json(applied)
    elif applied.paths:
        done = "committed" if branch else "changed"
        say(f"Files {done} in {applied.folder}: {len(applied.paths)}. {applied.note}".strip())
    else:
        say(applied.note or f"{applied.folder} already holds the result.")
