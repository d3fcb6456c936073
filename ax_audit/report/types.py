"""What `ax_audit.scan` returns. Paths are POSIX and relative to the working folder.

In a notebook, `cell` counts every cell from 1, and lines are counted within it. In any other file it is None.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ax_audit import model
from ax_audit.model import Confidence, Impact, Kind, Result, Survives


@dataclass(frozen=True, slots=True)
class Place(model.Place):
    cell: int | None = None


@dataclass(frozen=True, slots=True)
class Hop(model.Hop):
    """One place on the way from a run to its step, or its write or read. `note` says what happens there."""

    cell: int | None = None


@dataclass(frozen=True, slots=True)
class Problem(model.Problem):
    """A file that was not read, or only in part."""

    cell: int | None = None


@dataclass(frozen=True, slots=True)
class BlindSpot(model.BlindSpot):
    """An import behind which steps may hide."""

    cell: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """A run that fails or draws a warning. `rank` is its place, from 1, in the order in which to fix them."""

    rule: str
    layer: str
    category: str
    feature: str
    surface: str
    file: str
    line: int
    result: Result
    default_tier: str
    assigned_tier: str
    tier_reason: str
    observed: str
    evidence: tuple[str, ...]
    fix: str
    suppressed: bool
    reason: str
    kind: Kind
    confidence: Confidence
    framework: str | None
    column: int
    end_line: int
    trace: tuple[Hop, ...]
    includes: tuple[Place, ...]
    state: tuple[str, ...]
    max_steps: int | None
    fingerprint: str
    baselined: bool
    loses: str
    impact: Impact = "medium"
    impact_reason: str = ""
    rank: int = 1
    cell: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """Any run, whatever its verdict."""

    file: str
    line: int
    kind: Kind
    result: Result
    reason: str
    survives: Survives | None
    trace: tuple[Hop, ...]
    column: int
    end_line: int
    surface: str
    framework: str | None
    observed: str
    max_steps: int | None
    cell: int | None = None
    # What its fingerprint is or would be as a finding, so that a link to it outlasts a change of verdict.
    _fingerprint: str = field(default="", repr=False, compare=False)
    # Why a failure or a warning is no active finding.
    _excuse: str = field(default="", repr=False, compare=False)


Located = Place | Hop | Problem | BlindSpot | Finding | Run


def position(item: Finding | Run | Problem | BlindSpot) -> tuple[str, int, int, int]:
    """A key for the order of the source."""
    return item.file, item.cell or 0, item.line, item.column if isinstance(item, Finding | Run) else 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """`fail` and `warn` count the findings that are neither suppressed nor baselined."""

    files: int
    runs: int
    fail: int
    warn: int
    unknown: int
    suppressed: int
    baselined: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """What a scan was asked for. `paths` is empty for a whole project, and `limits` has the options that hide runs."""

    paths: tuple[str, ...] = ()
    baseline: str | None = None
    diff: str | None = None
    limits: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """`findings` keeps suppressed and baselined ones, marked. `notes` are remarks for a person, such as an unused
    suppression."""

    findings: tuple[Finding, ...]
    runs: tuple[Run, ...]
    problems: tuple[Problem, ...]
    summary: Summary
    notes: tuple[str, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    _scope: Scope = field(default=Scope(), repr=False, compare=False)
    _root: Path = field(default=Path(), repr=False, compare=False)
    _cwd: Path = field(default=Path(), repr=False, compare=False)
    # The text that was judged, by the path used in this report: standard input has no file to read again.
    _sources: Mapping[str, bytes] = field(default_factory=dict, repr=False, compare=False)
    # For each notebook, the line of that text at which each cell starts.
    _cells: Mapping[str, Mapping[int, int]] = field(default_factory=dict, repr=False, compare=False)

    @property
    def active(self) -> tuple[Finding, ...]:
        """The findings that are neither suppressed nor baselined."""
        return tuple(found for found in self.findings if not found.suppressed and not found.baselined)
