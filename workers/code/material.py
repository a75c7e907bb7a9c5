"""A repository as deliberation reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from canon.decisions import KINDS
from canon.slices import Placed
from segmenters.globs import selected
from segmenters.index import Index
from segmenters.text import split_lines
from segmenters.topology import Segment, Topology
from workers.code import excerpts, outline
from workers.prompting import render

if TYPE_CHECKING:
    from workers.code.standing import CodeStanding


@dataclass(frozen=True)
class CodeMaterial:
    index: Index
    topology: Topology
    outer: tuple[Segment, ...] = ()
    """Segments outside `--subdir`, which follow the canon but have no say in it."""
    kinds: Sequence[str] = tuple(kind for kind in KINDS if kind != "term")

    @property
    def guide(self) -> str:
        return render("workers.code", "guide")

    @cached_property
    def owners(self) -> dict[str, str]:
        segments = (*self.topology.segments, *self.outer)
        return {path: segment.id for segment in segments for path in segment.files}

    @cached_property
    def _untouched(self) -> "CodeStanding":
        from canon import engine
        from workers.code.standing import CodeStanding

        return CodeStanding(engine.start(self.index), self.owners)

    @cached_property
    def _mapped(self) -> frozenset[str]:
        return frozenset(file.path for file in self.topology.files)

    def untouched(self) -> "CodeStanding":
        return self._untouched

    def outline(self, tokens: int) -> str:
        return outline.outline(self.topology.files, tokens)

    def hits(self, task: str, tokens: int) -> str:
        return outline.hits(task, self.index, self._mapped, tokens)

    def named_in(self, task: str) -> Mapping[str, str]:
        found = outline.definitions_named_in(task, self.index, self._mapped)
        return {word: places[0] for word, places in found.items()}

    def holding(self, words: Sequence[str], globs: Sequence[str]) -> frozenset[str]:
        paths = [file.path for file in self.topology.files if selected(file.path, globs, ())]
        holders = {path for word in words for path in self.index.containing(word)}
        return frozenset(self.owners[path] for path in paths if not words or path in holders)

    def parts(self, segment: Segment, tokens: int) -> Sequence[str]:
        files = self.index.files
        wholes = (excerpts.whole(files[path]) for path in segment.files)
        return [excerpts.shown(part, files) for part in excerpts.in_parts(wholes, files, tokens)]

    def surroundings(self, segment: Segment, tokens: int) -> str:
        return outline.neighbours(set(segment.files), self.index, tokens)

    def find(self, segment: Segment, quote: str) -> str | None:
        return find_quote(quote, segment.files, self.index)

    def unsettled(self, placed: Sequence[Placed]) -> Mapping[str, str]:
        """In code, whatever was missed shows in the audit and the tests."""
        return {}


def find_quote(quote: str, paths: Sequence[str], index: Index) -> str | None:
    """`path:line` of the first place that reads as the quote does, white space apart."""
    wanted = "".join(quote.split())
    for path in paths if wanted else ():
        squeezed = ["".join(line.split()) for line in split_lines(index.content(path))]
        at = "".join(squeezed).find(wanted)
        if at >= 0:
            for number, line in enumerate(squeezed, 1):
                at -= len(line)
                if at < 0:
                    return f"{path}:{number}"
    return None
