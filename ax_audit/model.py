"""What goes into the analysis and what comes out. Paths here are POSIX and relative to the project root."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from ax_audit.cache import digest_of
from ax_audit.database import lazy
from ax_audit.syntax.facts import Comment

Kind = Literal["loop", "framework", "sequence", "client"]
Result = Literal["pass", "fail", "warn", "skip", "unknown"]
Role = Literal["run", "call", "step", "write", "read"]
Confidence = Literal["high", "medium"]
Survives = Literal["crash", "disconnect"]
Impact = Literal["high", "medium", "low"]


@dataclass(frozen=True)
class SourceFile:
    """A source file, or a manifest that says how sources fit together. `text` is UTF-8, with LF line ends.

    A notebook's `text` is its code cells, one after another. `cells` has each one's number and its first line there.
    """

    path: str
    text: bytes
    reported: bool = True
    is_test: bool = False
    cells: tuple[tuple[int, int], ...] = ()

    @property
    def language(self) -> Literal["python", "typescript"]:
        return "python" if self.path.endswith((".py", ".ipynb")) else "typescript"

    @lazy
    def digest(self) -> str:
        return digest_of(self.text)

    @property
    def is_read(self) -> bool:
        """Discovery does not open a file that it knows from the last scan."""
        return "text" in vars(self)

    def reporting(self, reported: bool) -> Self:
        """Unlike `replace`, this does not ask for the text, which discovery reads only when something does."""
        if reported == self.reported:
            return self
        other = object.__new__(type(self))
        vars(other).update(vars(self), reported=reported)
        return other


def is_source(path: str) -> bool:
    """Whether a file that discovery gives is code, and no manifest or lock file."""
    return not path.endswith((".json", ".jsonc", ".toml", ".txt", ".lock", ".yaml"))


def counts_as_manifest(path: str) -> bool:
    """A bundler's config is code, and a manifest too."""
    return not is_source(path) or ".config." in path


class Texts(Mapping[str, bytes]):
    """Files' texts by path. `read` has the paths that were asked for."""

    def __init__(self, files: Iterable[SourceFile]) -> None:
        self._files = {file.path: file for file in files}
        self.read: set[str] = set()

    def __getitem__(self, path: str) -> bytes:
        text = self._files[path].text
        self.read.add(path)
        return text

    def __contains__(self, path: object) -> bool:
        return path in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


@dataclass(frozen=True, slots=True)
class Settings:
    """`steps`, `checkpoints` and `resumes` are the qualified names that a project declares in its config."""

    include_tests: bool = False
    steps: tuple[str, ...] = ()
    checkpoints: tuple[str, ...] = ()
    resumes: tuple[str, ...] = ()
    jobs: int | None = None
    cache: bool = True
    checkout: str = ""
    progress: Callable[[int, int], None] | None = None

    @property
    def declared(self) -> tuple[str, ...]:
        return (*self.steps, *self.checkpoints, *self.resumes)


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    line: int

    @property
    def spelt(self) -> str:
        return f"line {self.line} of {self.file.rpartition('/')[2]}"


@dataclass(frozen=True, slots=True)
class Hop:
    """One place on the way from a run to its step, or its write or read. `note` says what happens there."""

    file: str
    line: int
    role: Role
    note: str


@dataclass(frozen=True, slots=True)
class Problem:
    """A file that was not read, or only in part."""

    file: str
    line: int
    kind: str
    message: str


@dataclass(frozen=True, slots=True)
class BlindSpot:
    """An import behind which steps may hide."""

    file: str
    line: int
    kind: Literal["unresolved-import", "unknown-library"]
    message: str


@dataclass(frozen=True, slots=True)
class Verdict:
    """One run, judged. `surface` is the enclosing symbol, and `header` the run's first line, free of layout.

    `observed` says what the code does and `loses` what a crash costs; `loses` and `fix` are empty but for findings.
    """

    file: str
    line: int
    column: int
    end_line: int
    kind: Kind
    surface: str
    header: str
    result: Result
    reason: str
    observed: str
    loses: str = ""
    fix: str = ""
    survives: Survives | None = None
    confidence: Confidence = "high"
    framework: str | None = None
    trace: tuple[Hop, ...] = ()
    includes: tuple[Place, ...] = ()
    state: tuple[str, ...] = ()
    max_steps: int | None = None
    impact: Impact = "medium"
    impact_reason: str = ""
    # Orders the findings of one impact: the greatest is the one to fix first.
    weight: int = 0
    # The passing run around this one, which is the only place that `observed` may name.
    covered_by: Place | None = None


@dataclass(frozen=True, slots=True)
class Folded:
    """A run with no verdict of its own, because the fix belongs to the run at `into`."""

    file: str
    line: int
    column: int
    end_line: int
    into: Place


@dataclass(frozen=True, slots=True)
class Analysis:
    """The results for the reported files, in order of file, line and column.

    `unmatched` has the names under `steps`, `checkpoints` and `resumes` that match no call. `consulted` has the sources
    whose words decided what another file's import means.
    """

    verdicts: tuple[Verdict, ...]
    folded: tuple[Folded, ...]
    problems: tuple[Problem, ...]
    comments: dict[str, tuple[Comment, ...]]
    blind_spots: tuple[BlindSpot, ...] = ()
    unmatched: tuple[str, ...] = ()
    consulted: tuple[str, ...] = ()
