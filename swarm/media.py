"""Tell a repository from a book, and pick the parts that work on each."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from canon.findings import Audit
from canon.log import Canon
from segmenters.errors import BadInput
from segmenters.globs import selected
from segmenters.index import Index
from segmenters.inside_package import lost_imports
from segmenters.prose.telling import is_book
from segmenters.repository import find_subdir, map_repository, outer_segments, within
from segmenters.source import Source
from swarm.options import Options
from workers.code.material import CodeMaterial
from workers.events import Emit
from workers.medium import Medium

if TYPE_CHECKING:
    from sandboxes.suite import SuiteRunner
    from segmenters.prose import Book
    from workers.asking import Asker
    from workers.prose.material import BookMaterial

AnyMaterial: TypeAlias = "CodeMaterial | BookMaterial"


def map_source(source: Source, options: Options) -> AnyMaterial:
    if is_book(source.snapshot):
        from workers.prose.material import BookMaterial

        return BookMaterial(_book(source, options), options.segment_tokens)
    subdir = find_subdir(options.subdir, source.snapshot)
    index = Index(source.snapshot, options.include, options.exclude)
    if options.edits and (problem := lost_imports(source, index)):
        raise BadInput(problem)
    topology = map_repository(index, options.segment_tokens, subdir, source.left_out)
    return CodeMaterial(index, topology, outer_segments(index, options.segment_tokens, subdir))


def medium_for(
    material: AnyMaterial,
    source: Source,
    asker: "Asker | None",
    runner: "SuiteRunner | None",
    emit: Emit,
    rewrites: Mapping[str, str],
) -> Medium[Any]:
    from workers.code.medium import CodeMedium
    from workers.judging.judge import Judge
    from workers.prose.medium import BookMedium

    if not isinstance(material, CodeMaterial):
        return BookMedium(material, asker, emit, rewrites)
    return CodeMedium(material, Judge(material.index, runner, emit), asker, source.prefix)


def audit_source(source: Source, canon: Canon, options: Options) -> Audit:
    """Audit a tree in which the decisions should already hold."""
    from canon.engine import audit
    from workers.prose.checking import check_book

    if is_book(source.snapshot):
        return check_book(_book(source, options), canon)
    index = Index(source.snapshot, options.include, options.exclude)
    if problem := lost_imports(source, index):
        raise BadInput(problem)
    return audit(canon.active, index)


def _book(source: Source, options: Options) -> "Book":
    from segmenters.prose.reading import read_book

    subdir = find_subdir(options.subdir, source.snapshot)
    return read_book(
        source.snapshot,
        lambda path: within(path, subdir) and selected(path, options.include, options.exclude),
    )
