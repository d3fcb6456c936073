#!/usr/bin/env python3
"""Count the real edits that leave a file's facts and mentions as they were, and so cost no analysis.

It reads the commits before each labelled one, from the git copies in AX_CORPUS_MIRRORS. Tests are left out.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from fetch import sources_in

from ax_audit.discovery.kinds import is_test, why_not_source
from ax_audit.discovery.reading import source_of
from ax_audit.model import SourceFile
from ax_audit.resolve.mentions import Mentions
from ax_audit.syntax.lower import lower
from ax_audit.syntax.moves import moves_between


def git(copy: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", copy, *arguments], capture_output=True, check=True).stdout


def is_slight(copy: Path, change: str) -> bool:
    """For a line of `git log --raw`."""
    about, path = change.split("\t")
    *_, before, after, status = about.split()
    if status != "M":
        return False
    old, new = (source_of(path, git(copy, "cat-file", "blob", blob)) for blob in (before, after))
    if not isinstance(old, SourceFile) or not isinstance(new, SourceFile):
        return False
    moves = moves_between(lower(path, old.text), old.text, lower(path, new.text), new.text)
    return moves is not None and Mentions(old, ()).all() == Mentions(new, ()).all()


def commits(source: str, count: int) -> Iterator[list[bool]]:
    name, _, commit = source.removeprefix("github:").partition("@")
    copy = Path(os.environ["AX_CORPUS_MIRRORS"], name.replace("/", "+"), "repo")
    log = git(copy, "log", f"-{count}", "--no-merges", "--no-renames", "--raw", "--no-abbrev", "--format=%x00", commit)
    for entry in log.decode().split("\0"):
        changes = {line: line.partition("\t")[2] for line in entry.split("\n") if line}
        if edits := [line for line, path in changes.items() if not why_not_source(path) and not is_test(path)]:
            yield [is_slight(copy, line) for line in edits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="+", help="label files")
    parser.add_argument("--commits", type=int, default=10, help="how many of each project (default: 10)")
    options = parser.parse_args()
    if "AX_CORPUS_MIRRORS" not in os.environ:
        sys.exit("set AX_CORPUS_MIRRORS to a folder of git copies, laid out as OWNER+NAME/repo")
    sources = sorted({each for labels in options.labels for each in sources_in(labels) if each.startswith("github:")})
    found = [each for source in sources for each in commits(source, options.commits)]
    print(f"{sum(map(all, found))} of {len(found)} commits that change a source, in {len(sources)} projects")
    print(f"{sum(map(sum, found))} of {sum(map(len, found))} changed sources")


if __name__ == "__main__":
    main()
