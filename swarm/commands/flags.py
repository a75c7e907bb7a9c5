"""The options that commands share. One that is not given is None, and left to the settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def _option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=False)


Run = Annotated[
    str | None,
    Argument(metavar="RUN", help="An id or a folder. Default: the latest.", show_default=False),
]
PlanOnly = Annotated[bool, Option("--plan-only", help="Stop at the frozen canon.")]

Ref = Annotated[str | None, _option("NAME", "Branch, tag or commit to read.")]
Subdir = Annotated[str | None, _option("DIR", "Map and deliberate on this folder only.")]
Include = Annotated[list[str] | None, _option("GLOB", "Read and change only these files.")]
Exclude = Annotated[list[str] | None, _option("GLOB", "Carry these files along unchanged.")]
Out = Annotated[Path | None, _option("DIR", "The run folder. Default: .swarm/<run id>.")]
SegmentTokens = Annotated[int | None, _option("N", "The size of a segment. Default: 24000.")]

Model = Annotated[
    str | None,
    _option("MODEL", "gemini:NAME, openai:NAME, anthropic:NAME, cmd:COMMAND or local[:MODEL]."),
]
ArbiterModel = Annotated[str | None, _option("MODEL", "The arbiter's model, if it differs.")]
BaseUrl = Annotated[str | None, _option("URL", "The address of a compatible server.")]
Mock = Annotated[bool, Option("--mock", help="Use a stand-in for the model. Never verified.")]
Rounds = Annotated[int | None, _option("N", "The most rounds of deliberation. Default: 2.")]
MaxAgents = Annotated[int | None, _option("N", "Agents at work at once. Default: 8.")]
MaxRetries = Annotated[
    int | None, _option("N", "Retries of a bad reply, and rounds of healing. Default: 3.")
]
Worker = Annotated[
    str | None,
    _option("KIND", "How segments are edited: edit, agent or antigravity. Default: edit."),
]
MaxSteps = Annotated[int | None, _option("N", "The most steps of a worker's shell. Default: 20.")]
Review = Annotated[bool, Option("--review", help="Have a reviewer read each segment's diff.")]
MaxCost = Annotated[float | None, _option("DOLLARS", "A hard cap on the whole run's cost.")]
MaxTokens = Annotated[int | None, _option("N", "A hard cap on the whole run's tokens.")]
Timeout = Annotated[float | None, _option("SECONDS", "Stop the run after this long.")]

Sandbox = Annotated[
    str | None,
    _option("KIND", "Where tests run: auto, docker, local or none. Default: auto; offline, none."),
]
Image = Annotated[str | None, _option("NAME", "The base image for Docker.")]
Setup = Annotated[str | None, _option("CMD", "Install the dependencies with this command.")]
Test = Annotated[str | None, _option("CMD", "Run the tests with this command.")]
TestTimeout = Annotated[float | None, _option("SECONDS", "For one test run. Default: 1800.")]
Env = Annotated[list[str] | None, _option("NAME[=VALUE]", "A variable for the tests.")]
Network = Annotated[str | None, _option("NAME", "An existing Docker network for the tests.")]
MaxSandboxes = Annotated[int | None, _option("N", "Sandboxes alive at once.")]
Cluster = Annotated[str | None, _option("ADDRESS", "Run sandboxes on this Dask scheduler.")]

Json = Annotated[bool, Option("--json", help="Print only the result, as JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress, only warnings.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Show each model call and ruling.")]


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's parameters that are options of a run and were given."""
    from swarm.options import Options

    return {
        name: value
        for name, value in values.items()
        if name in Options.model_fields and value is not None and value is not False
    }
