"""All that is said of each fixture's runs: the words, the evidence and the impact. `--snapshot-update` rewrites it."""

import pytest
from expectations import judge, name_of, projects, read


def lines_of(verdict):
    traits = [verdict.reason, verdict.confidence, verdict.framework, verdict.survives, verdict.max_steps]
    yield f"{verdict.file}:{verdict.line} " + " ".join(str(each) for each in traits if each)
    yield f"  {verdict.observed}"
    if verdict.result in ("fail", "warn"):
        yield f"  {verdict.loses}"
        yield f"  {verdict.fix}"
        yield f"  {verdict.impact} impact ({verdict.weight}): {verdict.impact_reason}"
    yield from (f"  includes {each.file}:{each.line}" for each in verdict.includes)
    evidence = [hop for hop in verdict.trace if hop.role not in ("run", "call") and verdict.result != "skip"]
    yield from (f"  {hop.file}:{hop.line} {hop.note}" for hop in evidence)


@pytest.mark.parametrize("fixture", projects(), ids=name_of)
def test_says(fixture, snapshot):
    assert "\n".join(line for verdict in judge(read(fixture)).verdicts for line in lines_of(verdict)) == snapshot
