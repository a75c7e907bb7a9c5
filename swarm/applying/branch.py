"""Commit a result on a new branch, through an index of its own. The checkout is not touched."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from segmenters.errors import BadInput
from segmenters.folder import read_file, repository_prefix
from segmenters.git import GitFailed, git
from segmenters.snapshot import Changes, File, Snapshot
from swarm.applying.tree import refuse_changed

_FALLBACK_IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Swarm"), ("EMAIL", "swarm@localhost"))
}


def commit_on_branch(
    root: Path, branch: str, original: Snapshot, delivered: Snapshot, message: str
) -> tuple[tuple[str, ...], str]:
    """The paths committed, and a note on the branch."""
    changes = original.changes_to(delivered)
    if not changes:
        return (), "The run changed nothing, so no branch was made."
    try:
        with tempfile.TemporaryDirectory(prefix="swarm-") as scratch:
            repository = _Repository(root, repository_prefix(root), Path(scratch) / "index")
            parent = repository.head(branch)
            ahead = {path: original.get(path) for path in repository.unlike_head(original, changes)}
            refuse_changed([p for p, file in ahead.items() if read_file(root, p) != file], root)
            note = f"They are on the new branch {branch}; the checkout is as it was."
            if ahead:
                parent = repository.commit(
                    parent, ahead, "Uncommitted work that the change builds on\n"
                )
                note += f" A commit before it holds your uncommitted work in {', '.join(ahead)}."
            git(
                root,
                "update-ref",
                f"refs/heads/{branch}",
                repository.commit(parent, changes, message),
                "",
            )
    except GitFailed as error:
        raise BadInput(f"Can't commit on a branch in {root}: {error}.") from None
    return tuple(changes), note


@dataclass(frozen=True)
class _Repository:
    root: Path
    prefix: str
    index: Path

    def head(self, branch: str) -> str:
        self._git("check-ref-format", "--branch", branch)
        if self._git("branch", "--list", "--", branch):
            raise BadInput(f"The branch {branch} already exists. Choose another name.")
        try:
            return self._git("rev-parse", "--verify", "HEAD^{commit}")
        except GitFailed:
            raise BadInput(f"{self.root} has no commit to branch from. Commit first.") from None

    def unlike_head(self, original: Snapshot, changes: Changes) -> list[str]:
        listing = (
            entry.partition("\t") for entry in self._git("ls-tree", "-rz", "HEAD").split("\0")
        )
        blobs = {path: header.rpartition(" ")[2] for header, _, path in listing}
        return [
            path
            for path in changes
            if blobs.get(path) != (self._blob(path, original[path]) if path in original else None)
        ]

    def commit(self, parent: str, changes: Changes, message: str) -> str:
        self._git("read-tree", parent)
        entries = [
            f"{file.mode} {self._blob(path, file, '-w')}" if file else f"0 {'0' * len(parent)}"
            for path, file in changes.items()
        ]
        listing = "".join(f"{e}\t{self.prefix}{p}\0" for e, p in zip(entries, changes, strict=True))
        self._git("update-index", "-z", "--index-info", stdin=os.fsencode(listing))
        command = ("commit-tree", self._git("write-tree"), "-p", parent)
        return (
            git(self.root, *command, stdin=message.encode(), env=self._identity()).decode().strip()
        )

    def _blob(self, path: str, file: File, *options: str) -> str:
        """As `git add` would store it, with the repository's own line-ending rules."""
        filters = "--no-filters" if file.link else f"--path={path}"
        return self._git("hash-object", *options, filters, "--stdin", stdin=file.data)

    def _identity(self) -> dict[str, str]:
        try:
            self._git("var", "GIT_COMMITTER_IDENT")
        except GitFailed:
            return _FALLBACK_IDENTITY
        return {}

    def _git(self, *arguments: str, stdin: bytes = b"") -> str:
        output = git(self.root, *arguments, stdin=stdin, env={"GIT_INDEX_FILE": str(self.index)})
        return os.fsdecode(output).rstrip("\n")
