"""What `ax_audit.scan` returns. Paths are POSIX and relative to the working folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ax_audit.model import Confidence, Hop, Kind, Place, Problem, Result, Survives


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """A run that fails or draws a warning."""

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
class Report:
    """`findings` keeps suppressed and baselined ones, marked. `notes` are remarks for a person, such as an unused
    suppression."""

    findings: tuple[Finding, ...]
    runs: tuple[Run, ...]
    problems: tuple[Problem, ...]
    summary: Summary
    notes: tuple[str, ...] = ()
    _root: Path = field(default=Path(), repr=False, compare=False)
    _cwd: Path = field(default=Path(), repr=False, compare=False)
    # The text that was judged, by the path used in this report: standard input has no file to read again.
    _sources: Mapping[str, bytes] = field(default_factory=dict, repr=False, compare=False)

    @property
    def active(self) -> tuple[Finding, ...]:
        """The findings that are neither suppressed nor baselined."""
        return tuple(found for found in self.findings if not found.suppressed and not found.baselined)
