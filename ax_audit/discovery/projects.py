"""Groups the given paths by project, and reads each project whole."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ax_audit import git, resident
from ax_audit.discovery import kinds
from ax_audit.discovery.patterns import Excludes
from ax_audit.discovery.reading import read_file, size_limit, source_of
from ax_audit.discovery.roots import Roots
from ax_audit.discovery.stamps import Reader, summarised
from ax_audit.discovery.walking import Listing
from ax_audit.errors import InputError
from ax_audit.model import Problem, SourceFile, is_source
from ax_audit.options import Options

TEST_FILE = "test code, which --include-tests takes in"


@dataclass
class Project:
    """Paths are relative to `root`, and a folder's is empty or ends in a slash.

    `chosen` has the files and folders that the user named, and `left_out` says why any of them is not judged.
    """

    root: Path
    chosen: set[str] = field(default_factory=set)
    files: list[SourceFile] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def reported_sources(self) -> list[SourceFile]:
        """A manifest is reported too, for its problems, but is not counted as a file that was scanned."""
        return [file for file in self.files if file.reported and not kinds.why_not_source(file.path)]

    def is_chosen(self, path: str) -> bool:
        return path in self.chosen or not self.chosen.isdisjoint(_folders_above(path))


def _folders_above(path: str) -> Iterator[str]:
    end = 0
    yield ""
    while end := path.find("/", end) + 1:
        yield path[:end]


def discover(paths: Sequence[str], options: Options) -> list[Project]:
    """Nearly always one project: more only where the paths lie in unrelated folders."""
    piped = _standard_input(paths, options)
    targets = [*piped, *(_locate(path) for path in paths if path != "-")]
    finder = Roots()
    found = {finder.of(target, piped.get(target)) for target in targets}
    roots = {each.folder for each in found}
    projects = []
    for root in sorted(root for root in roots if roots.isdisjoint(root.parents)):
        project = Project(root, {_relative(target, root) for target in targets if target.is_relative_to(root)})
        parts = [each.only for each in found if each.folder == root]
        only = None if None in parts else frozenset(name for part in parts for name in part or ())
        given = {_relative(at, root): raw for at, raw in piped.items() if at.is_relative_to(root)}
        key = (root, frozenset(project.chosen), only, options)
        if not (typed := _as_typed(resident.last_discovered(key))):
            _read(project, _list(project, only, options), options, given)
            resident.keep_discovered(key, replace(project, left_out=dict(project.left_out)))
        projects.append(typed or project)
    return projects


def _as_typed(last: Project | None) -> Project | None:
    """With the editor's present texts, unless one of them may change which files are read."""
    if last is None or resident.current is None:
        return None
    files = {file.path: file for file in last.files}
    for absolute in (each for each in map(Path, resident.current.buffers) if each.is_relative_to(last.root)):
        path = absolute.relative_to(last.root).as_posix()
        found = summarised(read_file(str(absolute), path))
        if isinstance(found, Problem) or found[1].is_minified or path not in files or not is_source(path):
            return None
        files[path] = found[0].reporting(files[path].reported)
    return replace(last, files=list(files.values()), left_out=dict(last.left_out))


def _standard_input(paths: Sequence[str], options: Options) -> dict[Path, bytes]:
    name = options.stdin_filename
    if "-" not in paths:
        if name:
            raise InputError("--stdin-filename names standard input, so give `-` as a path")
        return {}
    if not name or os.path.isdir(name):
        raise InputError("`-` needs --stdin-filename FILE, which gives the language and the place in the project")
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return {Path(os.path.realpath(name)): sys.stdin.buffer.read(size_limit(os.fspath(name)) + 1)}


def _locate(path: str) -> Path:
    if not os.path.lexists(path) and resident.buffer(path) is None:
        raise InputError(f"{path}: no such file or folder")
    if os.path.isdir(path):
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(Path(path).parent), Path(path).name)


def _relative(target: Path, root: Path) -> str:
    return "" if target == root else target.relative_to(root).as_posix() + ("/" if os.path.isdir(target) else "")


def _list(project: Project, only: frozenset[str] | None, options: Options) -> Listing:
    """All of the project, and whatever the user named that git ignores."""
    listing = Listing(project.root, only)
    listing.walk("")
    for path in sorted(project.chosen):
        folder, name = path[: path.rfind("/") + 1], path.rpartition("/")[2]
        if name and (why := kinds.why_not_source(name)):
            project.left_out[path] = why
        elif name and not listing.foreign.isdisjoint(_folders_above(path)):
            project.left_out[path] = "part of an installed package"
        else:
            if folder not in listing.folders and os.path.isdir(project.root / folder):
                listing.walk(folder)
            if name:
                listing.add(path, is_link=os.path.islink(project.root / path))
    listing.aliases = {link: path for link, path in listing.aliases.items() if path in listing.files}
    project.chosen |= {path for link, path in listing.aliases.items() if link in project.chosen}
    if options.tracked_only:
        untracked = listing.files - git.tracked_files(project.root)
        project.left_out |= dict.fromkeys(untracked & project.chosen, "not tracked by git")
        listing.files -= untracked
    return listing


def _excludes(root: Path, options: Options) -> list[Excludes]:
    if not options.exclude:
        return []
    if options.exclude_from:
        return [Excludes(options.exclude, options.exclude_from)]
    return [Excludes(options.exclude, folder) for folder in {root, Path.cwd()} if folder.is_relative_to(root)]


def _read(project: Project, listing: Listing, options: Options, piped: dict[str, bytes]) -> None:
    excludes = _excludes(project.root, options)
    prefix = os.path.join(project.root, "")

    def is_excluded(path: str, is_folder: bool = False) -> bool:
        return any(patterns.match(os.path.normpath(prefix + path), is_folder) for patterns in excludes)

    for path in project.chosen - project.left_out.keys():
        if is_excluded(path, is_folder=path.endswith("/")):
            project.left_out[path] = "excluded"
        elif kinds.is_test(path) and not options.include_tests:
            project.left_out[path] = TEST_FILE
    project.problems += (
        problem
        for problem in listing.problems
        if project.is_chosen(f"{problem.file}/") and not is_excluded(problem.file, is_folder=True)
    )
    paths, reader = sorted(listing.files), Reader(project.root, cache=not options.no_cache)
    for path in paths:
        reported = project.is_chosen(path) and path not in listing.aliases and not is_excluded(path)
        found = summarised(source_of(path, piped[path])) if path in piped else reader.read(path)
        if isinstance(found, Problem):
            if reported and not kinds.is_version_list(path.rpartition("/")[2]):
                project.problems.append(found)
            continue
        source, summary = found
        if not summary.is_minified:
            project.files.append(source.reporting(reported))
            paths += (each for name in summary.configs for each in listing.other_json.pop(name, ()))
        elif path in project.chosen:
            project.left_out[path] = kinds.MINIFIED
    reader.keep()
