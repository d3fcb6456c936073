#!/usr/bin/env python3
"""Unpack the pinned sources that a label file names into a cache folder. Nothing is built or run.

usage: fetch.py LABELS.jsonl... | SOURCE...

AX_CORPUS_CACHE    where sources are unpacked (default: ~/.cache/ax-audit-corpus)
AX_CORPUS_MIRRORS  a folder of local git copies, laid out as OWNER+NAME/repo; without it, GitHub is cloned
"""

import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

CACHE = Path(os.environ.get("AX_CORPUS_CACHE", Path.home() / ".cache/ax-audit-corpus"))


class Unavailable(Exception):
    """The source cannot be had on this machine."""


def run(*command: object, cwd: Path | None = None) -> None:
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise Unavailable((done.stderr.strip().splitlines() or ["no message"])[-1])


def untar(archive: Path, into: Path) -> None:
    with tarfile.open(archive) as tar:
        tar.extractall(into, [member for member in tar if member.isfile()], filter="data")


def from_pypi(spec: str, work: Path) -> Path:
    run(
        sys.executable,
        "-m",
        "pip",
        "download",
        "-q",
        "--no-deps",
        "--only-binary=:all:",
        "--ignore-requires-python",
        "-d",
        work,
        spec,
    )
    zipfile.ZipFile(next(work.glob("*.whl"))).extractall(work / "tree")
    return work / "tree"


def from_npm(spec: str, work: Path) -> Path:
    run("npm", "pack", "--silent", "--ignore-scripts", spec, cwd=work)
    untar(next(work.glob("*.tgz")), work / "tree")
    return next((work / "tree").iterdir())


def from_github(spec: str, work: Path) -> Path:
    name, commit = spec.split("@")
    if mirrors := os.environ.get("AX_CORPUS_MIRRORS"):
        git = Path(mirrors, name.replace("/", "+"), "repo")
        if not git.exists():
            raise Unavailable(f"no local copy of {name}")
    else:
        git = work / "git"
        run("git", "init", "-q", "--bare", git)
        run("git", "-C", git, "fetch", "-q", "--depth=1", f"https://github.com/{name}", commit)
    wanted = re.compile(
        r"(\.(py|pyi|ipynb|[cm]?[jt]s|[jt]sx|vue|svelte|toml)|(^|/)requirements[^/]*\.txt"
        r"|(^|/)(package|langgraph|deno|import_map|base|[tj]sconfig[^/]*)\.jsonc?)$"
    )
    listing = subprocess.run(["git", "-C", git, "ls-tree", "-rz", commit], capture_output=True)
    if listing.returncode:
        raise Unavailable(f"commit {commit} is not in the copy of {name}")
    with subprocess.Popen(
        ["git", "-C", git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as blobs:
        for entry in filter(None, listing.stdout.split(b"\0")):
            about, path = entry.split(b"\t", 1)
            mode, _, blob = about.split()
            if not mode.startswith(b"100") or not wanted.search(os.fsdecode(path)):
                continue
            blobs.stdin.write(blob + b"\n")
            blobs.stdin.flush()
            header = blobs.stdout.readline().split()
            if header[-1] != b"missing":
                target = work / "tree" / os.fsdecode(path)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(blobs.stdout.read(int(header[-1]) + 1)[:-1])
    return work / "tree"


def tree(source: str) -> Path:
    """The folder that holds `source`, unpacked on first use."""
    target = CACHE / re.sub(r"[^\w.-]+", "_", re.sub(r"(@\w{10})\w{30}$", r"\1", source))
    if not target.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        kind, spec = source.split(":", 1)
        with tempfile.TemporaryDirectory(dir=CACHE) as work:
            {"pypi": from_pypi, "npm": from_npm, "github": from_github}[kind](spec, Path(work)).rename(target)
    return target


def sources_in(argument: str) -> list[str]:
    if not argument.endswith(".jsonl"):
        return [argument]
    return sorted(set(re.findall(r'"source": "([^"]+)"', Path(argument).read_text())))


if __name__ == "__main__":
    missing = 0
    for source in (source for argument in sys.argv[1:] for source in sources_in(argument)):
        try:
            print(source, tree(source))
        except Unavailable as why:
            missing += 1
            print(f"{source} UNAVAILABLE: {why}")
    sys.exit(1 if missing else 0)
