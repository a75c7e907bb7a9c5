"""Pick the command, run it, and turn an error into one message and an exit code."""

import os
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module

import typer

from swarm import BadInput, SwarmError
from swarm.terminal import say

COMMAND_WORDS = (
    *("resume", "amend", "apply", "check", "runs", "show", "cancel", "clean", "report"),
    *("doctor", "demo", "generate", "generate-file", "review", "validate", "refactor"),
)
"""Each is a module of `swarm.commands` with a function `command`. They win over folder names."""
_CONTEXT = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


_OTHER_WORDS = {
    **dict.fromkeys(("run", "edit"), "swarm SOURCE --task TEXT"),
    **dict.fromkeys(("list", "ls"), "swarm runs"),
    "map": "swarm SOURCE --offline",
    "plan": "swarm SOURCE --task TEXT --plan-only",
    "status": "swarm show",
    "stop": "swarm cancel",
    "continue": "swarm resume",
    "rename": "swarm refactor PATH --rename OLD=NEW",
    "version": "swarm --version",
}
"""What people try because other tools, or the Python API, have it."""


def run_command_line(arguments: Sequence[str]) -> int:
    if arguments and arguments[0] == "help":
        arguments = [*arguments[1:2], "--help"]
    word = arguments[0] if arguments and arguments[0] in COMMAND_WORDS else None
    try:
        if arguments and not word and (meant := _meant(arguments[0])):
            raise BadInput(
                f"{arguments[0]} is neither a folder nor a command. Did you mean `{meant}`?"
            )
        application_for(word)(
            args=list(arguments[1:] if word else arguments or ["--help"]),
            prog_name=f"swarm {word}" if word else "swarm",
        )
    except SystemExit as ended:
        return ended.code if isinstance(ended.code, int) else 0
    except SwarmError as error:
        say(f"error: {error}", sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    return 0


def _meant(first: str) -> str | None:
    """The command line for a first argument that is no option, path or URL."""
    if not re.fullmatch(r"[a-zA-Z][\w-]*", first) or os.path.lexists(first):
        return None
    known = {word: f"swarm {word}" for word in (*COMMAND_WORDS, "help")} | _OTHER_WORDS
    nearest = get_close_matches(first.lower(), known, 1, 0.75)
    return known[nearest[0]] if nearest else None


def application_for(word: str | None) -> typer.Typer:
    """Only the command in use is imported, so that the others cost no start-up time."""
    name = f"swarm.commands.{(word or 'source').replace('-', '_')}"
    module = import_module(name)
    application = typer.Typer(
        add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    application.command(context_settings=_CONTEXT | getattr(module, "CONTEXT", {}))(module.command)
    return application
