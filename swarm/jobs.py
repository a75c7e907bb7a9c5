"""What a run is for, where that is not a map or an edit of its source."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

from segmenters.errors import BadInput
from segmenters.index import Index
from segmenters.repository import find_subdir, map_repository
from segmenters.source import Source
from swarm.media import AnyMaterial, map_source
from swarm.options import Options
from workers.code.material import CodeMaterial
from workers.project.layout import Layout

if TYPE_CHECKING:
    from swarm.journal import Journal
    from swarm.run_folder import RunFolder


class Job(BaseModel):
    """The journal keeps it for every leg."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["change", "generate", "generate-file", "review"] = "change"
    focus: str = ""
    requirements: tuple[str, ...] = ()
    output: Path | None = None
    layout: Layout | None = None
    """None until the arbiter has made it."""

    @staticmethod
    def of(journal: "Journal") -> "Job":
        return Job.model_validate(journal.file.fact("job") or {})

    @property
    def generates(self) -> bool:
        return self.kind in ("generate", "generate-file")

    @property
    def objective(self) -> str:
        """Of a run with no task."""
        is_review = self.kind == "review"
        return f"Review the source. {self.focus}".strip() if is_review else "Map the source."

    def check(self, options: Options, folder: "RunFolder") -> None:
        if self.kind == "review" and options.offline:
            raise BadInput("A review needs a model, and the settings say `offline`. Unset that.")
        if self.output and folder.path.is_relative_to(self.output):
            inner = folder.path.relative_to(self.output)
            if self.kind == "generate-file" or inner.parts[:1] != (".swarm",):
                raise BadInput("--out is the run's own folder. Give it a place outside --output.")
        elif self.output and self.output.is_relative_to(folder.path):
            raise BadInput("--output lies in the run folder. Leave it out, or choose another.")

    def mapped(self, source: Source, options: Options) -> AnyMaterial:
        """A review names lines, so it reads even a lone document as a repository's file."""
        if self.generates:
            return (self.layout or Layout(parts=())).material()
        if self.kind == "change":
            return map_source(source, options)
        subdir = find_subdir(options.subdir, source.snapshot)
        index = Index(source.snapshot, options.include, options.exclude)
        topology = map_repository(index, options.segment_tokens, subdir, source.left_out)
        return CodeMaterial(index, topology)
