"""One large, consistent change across a repository or a book.

The names in `__all__`, and their async twins in `swarm.aio`, are the whole public API. Each is
imported when it is first used, so that `import swarm` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sandboxes.protocol import Completed, Sandbox, SandboxUnavailable
    from segmenters.errors import BadInput, Stopped, SwarmError
    from swarm import aio
    from swarm.api.blocking import (
        amend,
        edit,
        generate,
        generate_file,
        map,  # noqa: A004
        plan,
        resume,
        review,
        run,
    )
    from swarm.api.charters import complete, create_charter, join, leave
    from swarm.api.machine import clean, diagnose
    from swarm.applying import apply
    from swarm.checking import check
    from swarm.refactoring import refactor
    from swarm.report.publishing import render_report, write_report
    from swarm.result import Result
    from swarm.roster import SwarmFull
    from swarm.upkeep import RunDetails, cancel, runs, show
    from swarm.validating import validate
    from workers.events import Event
    from workers.model import ContextOverflow, Model, Profile, Reply, Request, Usage

_HOMES = {
    "sandboxes.protocol": ("Completed", "Sandbox", "SandboxUnavailable"),
    "segmenters.errors": ("BadInput", "Stopped", "SwarmError"),
    "swarm.api.blocking": (
        "amend",
        "edit",
        "generate",
        "generate_file",
        "review",
        "map",
        "plan",
        "resume",
        "run",
    ),
    "swarm.api.machine": ("clean", "diagnose"),
    "swarm.applying": ("apply",),
    "swarm.api.charters": ("complete", "create_charter", "join", "leave"),
    "swarm.checking": ("check",),
    "swarm.refactoring": ("refactor",),
    "swarm.report.publishing": ("render_report", "write_report"),
    "swarm.result": ("Result",),
    "swarm.roster": ("SwarmFull",),
    "swarm.upkeep": ("RunDetails", "cancel", "runs", "show"),
    "swarm.validating": ("validate",),
    "workers.events": ("Event",),
    "workers.model": ("ContextOverflow", "Model", "Profile", "Reply", "Request", "Usage"),
}

__all__ = [
    "BadInput",
    "Completed",
    "ContextOverflow",
    "Event",
    "Model",
    "Profile",
    "Reply",
    "Request",
    "Result",
    "RunDetails",
    "Sandbox",
    "SandboxUnavailable",
    "Stopped",
    "SwarmError",
    "SwarmFull",
    "Usage",
    "aio",
    "amend",
    "apply",
    "cancel",
    "check",
    "clean",
    "complete",
    "create_charter",
    "diagnose",
    "edit",
    "generate",
    "generate_file",
    "join",
    "leave",
    "map",
    "plan",
    "refactor",
    "render_report",
    "resume",
    "review",
    "run",
    "runs",
    "show",
    "validate",
    "write_report",
]

# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "aio":
            return import_module("swarm.aio")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(home), name)
        raise AttributeError(f"module 'swarm' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
