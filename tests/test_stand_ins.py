"""Where an earlier version of a file stands in for an edited one, all that is said equals what a cold scan says."""

import os
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from expectations import name_of, projects, read
from slight_edits import slightly_edited

import ax_audit
from ax_audit import analysis, edits
from ax_audit.discovery.kinds import is_test, why_not_source
from ax_audit.model import Settings, SourceFile

SEED = os.environ.get("AX_AUDIT_SEEDS", "")
BATCHES = 20


def sources(texts):
    return [SourceFile(path, text.encode(), is_test=is_test(path)) for path, text in texts.items()]


def said(found):
    return repr(replace(found, comments=sorted(found.comments.items()), consulted=()))


@pytest.mark.parametrize("batch", range(BATCHES))
def test_slight_edits_of_the_fixtures(batch, tmp_path, monkeypatch):
    monkeypatch.setenv("AX_AUDIT_CACHE_DIR", str(tmp_path))
    fixtures, analysed, spared = projects()[batch::BATCHES], [], 0
    monkeypatch.setattr(analysis.resident, "begin_analysis", lambda: analysed.append(True))
    for fixture in fixtures:
        before, random = read(fixture), Random(SEED + name_of(fixture))
        code = (path for path in before if not why_not_source(path) and not path.endswith(".ipynb"))
        after = before | {path: slightly_edited(path, before[path], random, 8) for path in code}
        settings = Settings(jobs=1, checkout=name_of(fixture))
        edits.analyse(sources(before), settings)
        analysed.clear()
        warm = edits.analyse(sources(after), settings)
        spared += after != before and not analysed
        cold = edits.analyse(sources(after), Settings(jobs=1, cache=False))
        assert said(warm) == said(cold), (name_of(fixture), after)
    # A comment that quotes code may change what a file mentions, and then nothing stands in.
    assert spared > len(fixtures) / 2


def test_the_judging_code_reads_no_text():
    """It would not be compared. Searches of a file's bytes belong in `resolve/mentions.py`."""
    package = Path(ax_audit.__file__).parent
    modules = (path for folder in ("effects", "runs", "rule") for path in (package / folder).rglob("*.py"))
    assert [path.name for path in modules if "source.text" in path.read_text(encoding="utf-8")] == []
