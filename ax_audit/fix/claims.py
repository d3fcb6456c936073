"""Holds a patch to what it claims: each of its findings passes, and no other finding appears."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ax_audit.fix.outline import Unfit
from ax_audit.fix.replay import Replay, Unsupported
from ax_audit.model import Verdict
from ax_audit.report.types import Finding
from ax_audit.runs.run import Run

# What a patch leaves as it is: a file, a surface and a kind. It moves lines, and may change a run's header.
Key = tuple[str, str, str]


class Claim(NamedTuple):
    """`was` is the finding's verdict before the patch. With no `replay`, the patch skips finished items."""

    finding: Finding
    was: Verdict
    replay: Replay | None


def broken(
    claims: Sequence[Claim],
    before: Sequence[Verdict],
    after: Sequence[Verdict],
    below: Callable[[Verdict], set[tuple[str, str]]],
) -> dict[Finding, Unfit]:
    """`below` gives the file and surface of each function on the way from a verdict's own to its steps."""
    claimed = Counter(_key(each.was) for each in claims)
    surplus = _count(after, "fail", "warn") - (_count(before, "fail", "warn") - claimed)
    reported = [each for each in after if _key(each) in surplus and each.result in ("fail", "warn")]
    gained = _count(after, "pass") - _count(before, "pass")

    found: dict[Finding, Unfit] = {}
    for finding, was, replay in claims:
        inner = {key_of(run): run for run in replay.inner} if replay else {}
        if still := [each for each in reported if _key(each) == _key(was)]:
            if _is_among(was, still, claims):
                found[finding] = _uncleared(replay, f"a scan would then say `{still[0].reason}`")
        elif gained[_key(was)] < claimed[_key(was)] and not (replay and any(gained[key_of(it)] for it in replay.loops)):
            found[finding] = _uncleared(replay, "a scan would then not pass it")
        elif run := next((inner[key] for key in surplus if key in inner and key not in claimed), None):
            detail = f"a scan would then report {PurePosixPath(run.scope.module.path).name}:{run.line}"
            found[finding] = Unsupported("a run within it would not replay", detail)
    if found:
        return found
    for new in reported:
        near = [it for it in claims if _key(it.was)[:2] in below(new) or _key(new)[:2] in below(it.was)]
        detail = f"a scan would then report `{new.surface}` in {PurePosixPath(new.file).name}"
        found |= {each.finding: Unsupported("the patch would add a finding", detail) for each in near or claims}
    return found


def key_of(run: Run) -> Key:
    return run.scope.module.path, run.scope.surface, run.kind


def _key(verdict: Verdict) -> Key:
    return verdict.file, verdict.surface, verdict.kind


def _count(verdicts: Sequence[Verdict], *results: str) -> Counter[Key]:
    return Counter(_key(each) for each in verdicts if each.result in results)


def _is_among(was: Verdict, still: list[Verdict], claims: Sequence[Claim]) -> bool:
    """Of two patched runs in one function, the header may tell which is still reported."""
    headers = {each.header for each in still}
    return was.header in headers or not any(_key(it.was) == _key(was) and it.was.header in headers for it in claims)


def _uncleared(replay: Replay | None, detail: str) -> Unfit:
    if replay is None:
        return Unfit("skipping its finished items would not clear it", detail)
    return Unsupported("too few of its steps would replay", replay.missed[0] if replay.missed else detail)
