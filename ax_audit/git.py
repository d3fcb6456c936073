"""Reads from a git repository. Nothing here fetches, or touches the index or the checkout."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ax_audit.errors import InputError, cause

_FULL_HISTORY = "Fetch the whole history: `fetch-depth: 0` in GitHub Actions, `GIT_DEPTH: 0` in GitLab CI."
# A partial clone would fetch the objects that it lacks, and a repository's config can name a monitor to run.
_COMMAND = ("git", "-c", "protocol.allow=never", "-c", "core.fsmonitor=false")


class Entry(NamedTuple):
    mode: str
    object_id: str
    path: str


def _ask(root: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """Git's output, or None where its answer is no."""
    import subprocess

    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1"}
    try:
        done = subprocess.run([*_COMMAND, *arguments], cwd=root, env=environment, input=given, capture_output=True)
    except OSError as error:
        raise InputError(f"cannot run git: {cause(error)}") from error
    if done.returncode not in (0, 1):
        message = " ".join(done.stderr.decode(errors="replace").split())
        raise InputError(f"git {arguments[0]} failed in {root}: {message}")
    return None if done.returncode else done.stdout


def _line(root: Path, *arguments: str) -> str:
    return os.fsdecode(_ask(root, *arguments) or b"").strip()


def _records(root: Path, *arguments: str) -> list[str]:
    return os.fsdecode(_ask(root, *arguments) or b"").split("\0")[:-1]


def require_repository(root: Path, flag: str) -> None:
    if not (root / ".git").exists():
        raise InputError(f"{flag} needs a git repository, and {root} is not in one")


def tracked_files(root: Path) -> set[str]:
    require_repository(root, "--tracked-only")
    return set(_records(root, "ls-files", "-z", "--recurse-submodules"))


def merge_base(root: Path, ref: str) -> str | None:
    """The commit to compare with, or None for `HEAD` before the first commit."""
    require_repository(root, "--diff")
    head = _line(root, "rev-parse", "--verify", "--quiet", "HEAD")
    if not head and ref == "HEAD":
        return None
    other = _line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if not other:
        raise InputError(f"--diff: this clone has no commit `{ref}`. Is the name right? {_FULL_HISTORY}")
    base = head and _line(root, "merge-base", head, other)
    if not base or _is_cut_short(root, head, other, base):
        raise InputError(f"--diff: this clone lacks the history to find where HEAD left `{ref}`. {_FULL_HISTORY}")
    return base


def _is_cut_short(root: Path, head: str, other: str, base: str) -> bool:
    """Whether a shallow clone ends between the tips and `base`, where it may hide a later merge base."""
    shallow = root / _line(root, "rev-parse", "--git-path", "shallow")
    if base in (head, other) or not shallow.is_file():
        return False
    ends = set(shallow.read_text(encoding="ascii").split())
    return not ends.isdisjoint(_line(root, "rev-list", head, other, f"^{base}").split())


def list_tree(root: Path, commit: str) -> Iterator[Entry]:
    for record in _records(root, "ls-tree", "-r", "-z", commit):
        details, path = record.split("\t", 1)
        mode, _, object_id = details.split()
        yield Entry(mode, object_id, path)


def read_blobs(root: Path, entries: Sequence[Entry]) -> Iterator[bytes]:
    from io import BytesIO

    names = "".join(f"{entry.object_id}\n" for entry in entries).encode()
    try:
        stream = BytesIO(_ask(root, "cat-file", "--batch", given=names) or b"")
    except InputError as error:
        raise InputError(f"--diff: {error}. {_FULL_HISTORY} Use no clone filter.") from error
    for entry in entries:
        header = stream.readline().split()  # `ID blob SIZE`, or `ID missing`
        if len(header) != 3:
            raise InputError(f"--diff: this clone lacks the old {entry.path}. {_FULL_HISTORY} Use no clone filter.")
        yield stream.read(int(header[2]))
        stream.readline()
