"""Applies to each file the config of its own package."""

import os
from collections.abc import Iterator, Sequence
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
    excludes = cache(Excludes)

    def is_excluded(path: str, is_folder: bool = False) -> bool:
        absolute = os.path.normpath(os.path.join(project.root, path))
        own = configs.of(absolute if is_folder else os.path.dirname(absolute))
        return bool(own.exclude) and excludes(own.exclude, own.exclude_from).match(absolute, is_folder)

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
    configs = Configs(options)
    paths = (file.path for file in project.files if file.reported)
    return {path: configs.of(os.path.dirname(os.path.join(project.root, path))) for path in paths}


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
