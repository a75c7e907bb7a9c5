"""From a demo to the arguments of `swarm SOURCE`."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from sandboxes.engine import engine_answers
from segmenters.errors import BadInput
from segmenters.git import GitFailed, git
from swarm.demo.catalogue import Demo, named
from swarm.demo.packages import fetch
from swarm.providers import default_models
from swarm.settings import load_settings

_SHELL = ("--worker", "--max-steps")
_LOCAL_NOTE = "No Docker engine answers, so the package's tests will run on this machine."


def staged(
    name: str, source: Path | None, options: Sequence[str], tell: Callable[[str], None]
) -> list[str]:
    """The user's own options come last, and so win."""
    demo, given = named(name), {option.partition("=")[0] for option in options}
    if demo.with_model and ("--model" in given or _has_model()):
        demo = named(demo.with_model)
    calls_a_model = not given & {"--mock", "--offline"}
    if demo.note and calls_a_model:
        tell(demo.note.strip())
    arguments = [_source(demo, source, tell), *demo.arguments]
    arguments += demo.model_arguments if calls_a_model else ()
    if not given & {"--task", "--task-file", "--offline"}:
        tell(f"Task: {demo.task}")
        arguments += ["--task", demo.task]
    # A model gets a shell on this machine only from the user's own --sandbox local.
    chosen = {*given, *demo.arguments} & {"--sandbox", "--cluster", "--offline", *_SHELL}
    if demo.package and not chosen and _has_no_sandbox():
        tell(_LOCAL_NOTE)
        arguments += ["--sandbox", "local", "--max-steps", "0"]
    return [*arguments, *options]


def _has_model() -> bool:
    settings = load_settings({})
    try:
        return bool(settings.options.model or default_models(settings.keys))
    except BadInput:
        return False


def _has_no_sandbox() -> bool:
    options = load_settings({}).options
    return options.sandbox in (None, "auto") and not options.cluster and not engine_answers()


def _source(demo: Demo, given: Path | None, tell: Callable[[str], None]) -> str:
    if demo.package is None:
        return str(given.absolute() if given else demo.url)
    if given and not given.is_dir():
        raise BadInput(f"--source {given} is not a folder. Give the unpacked {demo.package}.")
    if not given:
        tell(f"Fetching {demo.package}.")
    original = given or fetch(*demo.package.split("=="))
    # A copy, which outlives the command so that `swarm apply` has somewhere to write.
    copy = Path(tempfile.mkdtemp(prefix="swarm-demo-")) / original.resolve().name
    shutil.copytree(original, copy, symlinks=True)
    if demo.plant:
        try:
            git(copy, "apply", str(demo.plant), env={"GIT_CEILING_DIRECTORIES": str(copy.parent)})
        except GitFailed as error:
            shutil.rmtree(copy.parent)
            raise BadInput(f"{original} is not {demo.package}: {error}") from None
    tell(f"Source: {copy}")
    return str(copy)
