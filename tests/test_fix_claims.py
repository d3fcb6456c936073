"""Which patches a scan of the patched code rules out. A verdict is written as `surface result [header]`."""

import pytest

from ax_audit.fix.claims import Claim, broken
from ax_audit.model import Verdict

CALLS = {"main": {"main", "job"}}
UNCLEARED, ADDS = "skipping its finished items would not clear it", "the patch would add a finding"


def verdicts(text):
    words = [each.split() for each in text.split(", ")]
    return [Verdict("a.py", 1, 1, 1, "loop", name, "".join(header), result, "", "") for name, result, *header in words]


def below(verdict):
    return {("a.py", each) for each in CALLS.get(verdict.surface, [verdict.surface])}


@pytest.mark.parametrize(
    ("before", "after", "refused"),
    [
        ("job fail, other fail, main warn", "job pass, other pass, main warn", {}),
        ("job fail, other fail", "job fail, other pass", {0: UNCLEARED}),
        ("job fail, other fail", "job warn, other pass", {0: UNCLEARED}),
        ("job fail, other fail", "job skip, other pass, main pass", {0: UNCLEARED}),
        ("job fail x, job fail y", "job pass x, job fail y", {1: UNCLEARED}),
        ("job fail x, job fail y", "job pass v, job fail w", {0: UNCLEARED, 1: UNCLEARED}),
        ("job fail, other fail, main pass", "job pass, other pass, main fail", {0: ADDS}),
        ("job fail, main fail, far pass", "job pass, main pass, far fail", {0: ADDS, 1: ADDS}),
    ],
    ids=["cleared", "kept", "warned", "hidden", "one of two", "either of two", "a caller fails", "another fails"],
)
def test_the_first_two_runs_are_patched(before, after, refused):
    claims = [Claim(number, was, None) for number, was in enumerate(verdicts(before)[:2])]
    found = broken(claims, verdicts(before), verdicts(after), below)
    assert {number: unfit.cause for number, unfit in found.items()} == refused
