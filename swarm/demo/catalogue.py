"""The demos: each is a folder of `demos/` with a `demo.toml` and a `task.md`."""

import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from segmenters.errors import BadInput


@dataclass(frozen=True)
class Demo:
    folder: Path
    summary: str
    package: str | None = None
    """`NAME==VERSION` of a source distribution."""
    url: str | None = None
    arguments: tuple[str, ...] = ()
    model_arguments: tuple[str, ...] = ()
    """With `note`, which explains them, they are left out where no model is called."""
    note: str = ""
    with_model: str | None = None
    """The demo to run in its place where the user has a model."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def task(self) -> str:
        return (self.folder / "task.md").read_text(encoding="utf-8").strip()

    @property
    def plant(self) -> Path | None:
        """A patch that puts in the bug which the task reports."""
        return patch if (patch := self.folder / "plant.patch").exists() else None


def demos() -> dict[str, Demo]:
    here = Path(__file__).parent
    # A wheel carries the checkout's `demos/` as `shelf`.
    shelf = here / "shelf" if (here / "shelf").is_dir() else here.parents[1] / "demos"
    return {path.parent.name: _read(path) for path in sorted(shelf.glob("*/demo.toml"))}


def named(name: str) -> Demo:
    known = demos()
    if name in known:
        return known[name]
    meant = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
    raise BadInput(f"There is no demo {name!r}.{meant} `swarm demo` lists them.")


def _read(path: Path) -> Demo:
    fields = tomllib.loads(path.read_text(encoding="utf-8"))
    for name in ("arguments", "model_arguments"):
        fields[name] = tuple(fields.get(name, ()))
    return Demo(path.parent, **fields)
