"""Keeps tests away from the user's cache, colour and git settings, and lets CI refuse skips."""

import os
import signal

import pytest

# A shell starts its background jobs with Ctrl-C ignored, and the programs that tests interrupt would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        cache = str(tmp_path_factory.mktemp("cache"))
        patch.setenv("AX_AUDIT_CACHE_DIR", cache)
        # Inside a git hook, GIT_DIR and its like would point the tests' git commands at this repository.
        for name in ("NO_COLOR", "FORCE_COLOR", "AX_AUDIT_DEBUG", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project, which is also the working folder."""
    from scratch import Scratch

    scratch = Scratch(tmp_path / "project")
    scratch.write({"package.json": "{}"})
    monkeypatch.chdir(scratch.root)
    return scratch


def refuse_skip(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("AX_AUDIT_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"AX_AUDIT_NO_SKIPS=1 allows no skip. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return refuse_skip((yield))
