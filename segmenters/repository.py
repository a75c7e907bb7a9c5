"""Map a repository: its files, their imports, and the segments that workers will own."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from segmenters.cycles import cycles
from segmenters.errors import BadInput
from segmenters.index import Index
from segmenters.partition import cluster
from segmenters.python.modules import ancestors
from segmenters.topology import MappedFile, MappedSymbol, Segment, Skipped, Topology


def map_repository(
    index: Index, segment_tokens: int, subdir: str = "", left_out: Mapping[str, str] | None = None
) -> Topology:
    """The map of what lies in `subdir`, with paths from the repository's root."""
    paths = [path for path in index.files if within(path, subdir)]
    if not paths:
        where = f"{subdir} has" if subdir else "The source has"
        raise BadInput(f"{where} no text files to work on. Check SOURCE, --include and --exclude.")
    inside = set(paths)
    edges = tuple(edge for edge in index.edges if edge.source in inside and edge.to in inside)
    unparsed = {path: error for path in paths if (error := index.files[path].facts.error)}
    skipped = {**index.skipped, **(left_out or {}), **unparsed}
    return Topology(
        files=tuple(_mapped_file(index, path) for path in paths),
        edges=edges,
        segments=_segments(index, paths, segment_tokens, "s"),
        cycles=cycles(edges),
        skipped=tuple(
            Skipped(path=path, why=why)
            for path, why in sorted(skipped.items())
            if within(path, subdir)
        ),
    )


def outer_segments(index: Index, segment_tokens: int, subdir: str) -> tuple[Segment, ...]:
    """Owners for the files outside `subdir`. They never deliberate, but follow the canon."""
    paths = [path for path in index.files if not within(path, subdir)]
    return _segments(index, paths, segment_tokens, "x") if paths else ()


def find_subdir(given: str | None, paths: Collection[str]) -> str:
    """`--subdir` as a path from the root, or '' for the whole source."""
    subdir = posixpath.normpath((given or ".").replace("\\", "/"))
    if subdir == ".":
        return ""
    if any(within(path, subdir) for path in paths):
        return subdir
    folders = sorted({folder for path in paths for folder in ancestors(path) if folder})
    ending = [folder for folder in folders if folder.endswith(f"/{subdir}")]
    nearest = ending[:3] or get_close_matches(subdir, folders)
    mend = f"Nearest: {', '.join(nearest)}." if nearest else "Give a path from the source's root."
    raise BadInput(f"--subdir {given} is not a folder of the source. {mend}")


def within(path: str, subdir: str) -> bool:
    return not subdir or path.startswith(f"{subdir}/")


def _mapped_file(index: Index, path: str) -> MappedFile:
    entry = index.files[path]
    return MappedFile(
        path=path,
        module=index.modules.name_of(path) if entry.language == "python" else None,
        language=entry.language,
        tokens=entry.tokens,
        symbols=tuple(
            MappedSymbol(name, kind, line, signature)
            for name, kind, line, _, signature in entry.facts.symbols
        ),
    )


def _segments(index: Index, paths: list[str], budget: int, letter: str) -> tuple[Segment, ...]:
    tokens = {path: index.files[path].tokens for path in paths}
    return tuple(
        Segment(
            id=f"{letter}{number}",
            name=_name(files, tokens),
            files=tuple(files),
            tokens=sum(tokens[path] for path in files),
        )
        for number, files in enumerate(cluster(tokens, index.edges, budget), 1)
    )


def _name(files: list[str], tokens: Mapping[str, int]) -> str:
    """The largest file of the folder that makes up most of the segment."""
    folders: dict[str, list[str]] = defaultdict(list)
    for path in files:
        folders[path.rpartition("/")[0]].append(path)
    heaviest = max(folders.values(), key=lambda paths: sum(map(tokens.__getitem__, paths)))
    largest = max(heaviest, key=tokens.__getitem__)
    return largest if len(files) == 1 else f"{largest} +{len(files) - 1}"
