"""Finds the fixture projects, reads their `expect:` and `cited:` comments, and scans them."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from ax_audit.analysis import analyse
from ax_audit.discovery.kinds import is_test
from ax_audit.effects.program import Program
from ax_audit.model import Settings, SourceFile
from ax_audit.resolve.project import Project
from ax_audit.syntax.loader import Loader

FIXTURES = Path(__file__).parent.parent / "fixtures"
EXPECT = re.compile(r"(?:#|//|/\*) expect: ([a-z-]+(?: [a-z-]+)*)")
CITED = re.compile(r"(?:#|//) cited: ([a-z]+)")


def projects(topic="*"):
    """Each file of `fixtures/GROUP/TOPIC/` is a project of its own, and so is each folder there."""
    return sorted(FIXTURES.glob(f"{topic}/*/*"))


def name_of(project):
    return project.relative_to(FIXTURES).as_posix()


def read(project):
    if project.is_file():
        return {project.name: project.read_text(encoding="utf-8")}
    files = (path for path in sorted(project.rglob("*")) if path.is_file())
    return {path.relative_to(project).as_posix(): path.read_text(encoding="utf-8") for path in files}


def expected(texts):
    """(file, line, reason) for each comment. It stands above its line, and names one reason for each run there."""
    return sorted(
        (path, number + 1, reason)
        for path, text in texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (found := EXPECT.search(line))
        for reason in found[1].split()
    )


def cited(texts):
    """(file, line, role) for each comment. It ends a line that a verdict's trace must name in that role."""
    return {
        (path, number, found[1])
        for path, text in texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (found := CITED.search(line))
    }


def judge(texts, only=None):
    files = [
        SourceFile(path, text.encode(), reported=only in (None, path), is_test=is_test(path))
        for path, text in texts.items()
    ]
    return analyse(files, Settings(jobs=1, cache=False))


def listed(analysis):
    return sorted((verdict.file, verdict.line, verdict.reason) for verdict in analysis.verdicts)


def outcome(texts):
    """What an edit that keeps a program's meaning must keep: its verdicts and problems, without their places."""
    return _outcome(tuple(texts.items()))


@cache
def _outcome(files):
    analysis = judge(dict(files))
    verdicts = Counter((each.file, each.kind, each.reason, each.confidence) for each in analysis.verdicts)
    return sorted(verdicts.items()), [(each.file, each.kind) for each in analysis.problems]


def program_of(texts):
    """The analysis of a project, to ask about what lies below the verdicts."""
    files = [SourceFile(path, text.encode(), reported=True) for path, text in texts.items()]
    loader = Loader({file.path: file.text for file in files}, jobs=1, cache=False)
    return Program(Project(files, loader, Settings(jobs=1, cache=False)))
