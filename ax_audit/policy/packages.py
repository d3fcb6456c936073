"""Applies to each file the config of its own package."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from ax_audit.config import Configs
from ax_audit.discovery import Project, discover
from ax_audit.discovery.patterns import Excludes
from ax_audit.discovery.projects import TEST_FILE
from ax_audit.model import Analysis
from ax_audit.options import Options

_DECLARING = ("steps", "checkpoints", "resumes")


def find_projects(paths: Sequence[str], options: Options) -> list[Project]:
    """As `discover`, with each file excluded by its own config."""
    if "exclude" not in options.per_package:
        return discover(paths, options)
    projects = discover(paths, replace(options, exclude=()))
    for project in projects:
        _exclude(project, Configs(options))
    return projects


def _exclude(project: Project, configs: Configs) -> None:
    excludes, options_in = cache(Excludes), _by_folder(project, configs)

    def is_excluded(path: str, is_folder: bool = False) -> bool:
        own = options_in(path if is_folder else path.rpartition("/")[0])
        return bool(own.exclude) and excludes(own.exclude, own.exclude_from).match(_absolute(project, path), is_folder)

    for path in project.chosen:
        if project.left_out.get(path, TEST_FILE) == TEST_FILE and is_excluded(path, os.path.isdir(project.root / path)):
            project.left_out[path] = "excluded"
    project.problems = [
        it for it in project.problems if not is_excluded(it.file, os.path.isdir(project.root / it.file))
    ]
    project.files = [
        replace(it, reported=False) if it.reported and is_excluded(it.path) else it for it in project.files
    ]


def options_by_file(project: Project, options: Options) -> dict[str, Options]:
    """For the reported files."""
    options_in = _by_folder(project, Configs(options))
    return {file.path: options_in(file.path.rpartition("/")[0]) for file in project.files if file.reported}


def _by_folder(project: Project, configs: Configs) -> Callable[[str], Options]:
    return cache(lambda folder: configs.of(_absolute(project, folder)))


def _absolute(project: Project, path: str) -> str:
    return os.path.normpath(os.path.join(project.root, path))


def merged(parts: Sequence[tuple[Options, Analysis]]) -> Analysis:
    """One analysis from several that each report on other files."""
    analyses = [analysis for _, analysis in parts]
    matched = {name for options, analysis in parts for _, name in declared(options) if name not in analysis.unmatched}

    def in_order(field: str) -> Any:
        return tuple(sorted(chain(*(getattr(each, field) for each in analyses)), key=lambda found: found.file))

    return Analysis(
        **{field: in_order(field) for field in ("verdicts", "folded", "problems", "blind_spots")},
        comments={path: comments for each in analyses for path, comments in each.comments.items()},
        unmatched=tuple(sorted({name for each in analyses for name in each.unmatched} - matched)),
    )


def declared(options: Options) -> Iterator[tuple[str, str]]:
    return ((key, name) for key in _DECLARING for name in getattr(options, key))
