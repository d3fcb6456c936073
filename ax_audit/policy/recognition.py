"""Knows an old finding again among today's, for a baseline and for `--diff` alike."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from ax_audit.policy.judged import Case
from ax_audit.policy.likeness import ALIKE, Header, header_of, is_function, share
from ax_audit.policy.sources import MODULE, Sources
from ax_audit.userfiles import portable


@dataclass(frozen=True, eq=False)
class Identity:
    """What is known of a finding. `words` is None for a baseline entry of the first release."""

    fingerprint: str
    file: str
    surface: str
    header: str
    result: str
    words: str | None

    @property
    def home(self) -> tuple[str, str]:
        return self.file, self.surface

    @property
    def form(self) -> Header:
        return header_of(self.header, self.surface)


def identity_of(case: Case, sources: Sources) -> Identity:
    run = case.verdict
    return Identity(case.fingerprint, portable(run.file), run.surface, run.header, run.result, sources.words(run))


def pair(
    old: Sequence[Identity], new: Sequence[Identity], sources: Sources, repaired: Collection[str]
) -> dict[str, str]:
    """For the fingerprint of each new finding that was there before, that of the old one, which pairs with no other.

    `repaired` has the fingerprints of the runs that pass.
    """
    exact = {each.fingerprint: each.home for each in new}
    neighbours = defaultdict(list)
    for each in new:
        neighbours[each.home].append(each)
    open_ = [each for each in old if each.fingerprint not in repaired]
    candidates = ((was, now) for was in open_ for now in neighbours[exact.get(was.fingerprint, was.home)])
    pairs = _closest_first(each for each in candidates if _is_same_run(*each))

    taken = set(pairs.values())
    left = product(
        [was for was in open_ if was.fingerprint not in taken], [now for now in new if now.fingerprint not in pairs]
    )
    equals = Counter((was.home, was.form) for was in old)
    moves = (each for each in left if _may_have_moved(*each))
    return pairs | _closest_first(
        (was, now) for was, now in moves if _is_gone(was, equals[was.home, was.form], sources)
    )


def _closest_first(candidates: Iterable[tuple[Identity, Identity]]) -> dict[str, str]:
    def closeness(candidate: tuple[Identity, Identity]) -> tuple[float, ...]:
        was, now = candidate
        same_text = (was.fingerprint == now.fingerprint, was.header == now.header, was.form == now.form)
        return was.result == now.result, _share(was, now), *same_text, was.surface == now.surface, was.file == now.file

    pairs, taken = {}, set()
    for was, now in sorted(candidates, key=closeness, reverse=True):
        if now.fingerprint not in pairs and was.fingerprint not in taken:
            pairs[now.fingerprint] = was.fingerprint
            taken.add(was.fingerprint)
    return pairs


def _share(was: Identity, now: Identity) -> float:
    return 0.0 if was.words is None or now.words is None else share(was.words, now.words)


def _is_same_run(was: Identity, now: Identity) -> bool:
    """For two findings of one function."""
    return was.fingerprint == now.fingerprint or was.form.equals(now.form) or _has_same_code(was, now)


def _has_same_code(was: Identity, now: Identity) -> bool:
    return was.form.equals(now.form, renamed=True) and _share(was, now) >= ALIKE


def _may_have_moved(was: Identity, now: Identity) -> bool:
    if was.words is not None:
        return _has_same_code(was, now)
    # Many runs share a header such as `while True`, so with nothing else to go by, only one name may change.
    return (was.file == now.file or was.surface == now.surface) and was.form.equals(now.form)


def _is_gone(was: Identity, equals: int, sources: Sources) -> bool:
    """The source decides, since a scan of one file has no verdict on the original of a copy in it."""
    if sources.is_unread(was.file):
        return False
    if was.words is None and was.surface != MODULE:
        return not sources.spans(was.file, was.surface, header="")
    return len(sources.spans(was.file, was.surface, was.header)) < equals


def is_inside(case: Case, was: Identity, sources: Sources) -> bool:
    """Whether a finding is written in the body of an old loop of the same function."""
    run = case.verdict
    if was.home != (portable(run.file), run.surface) or is_function(was.header, was.surface):
        return False
    return any(span.line < run.line <= span.end_line for span in sources.spans(was.file, was.surface, was.header))


def held_by(case: Case, old: Iterable[Identity], sources: Sources) -> Iterator[Identity]:
    """The old runs that a finding includes, or that its trace goes through."""
    run = case.verdict
    way = [(run.file, run.line), *((hop.file, hop.line) for hop in run.trace if hop.role not in ("write", "read"))]
    way += ((place.file, place.line) for place in run.includes)
    on_the_way = {(portable(file), line) for file, line in way}
    # A write or a read is no part of the way, but a framework's store may be made on the line of its run.
    cited = on_the_way | {(portable(hop.file), hop.line) for hop in run.trace}
    files = {file for file, _ in cited}
    for was in (each for each in old if each.file in files):
        for span in sources.spans(was.file, was.surface, was.header):
            if (was.file, span.line) in cited or any(file == was.file and span.holds(at) for file, at in on_the_way):
                yield was
                break
