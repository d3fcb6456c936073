"""Facts and advice follow the release that a project names."""

import json

import pytest
from expectations import FIXTURES, judge, read

SAVES_AT_STEP_END = read(FIXTURES / "cases/ai-sdk-6-has-no-step-end/bad")["agent.mjs"]
SAVES_NOTHING = SAVES_AT_STEP_END.replace("onStepEnd", "other")
FLOW = """\
from crewai import LLM, Flow
from crewai.flow import listen, start

class Voyage(Flow):
    @start()
    def plot(self): return LLM("m").call("plot")
    @listen(plot)
    def check(self): return LLM("m").call("check")
    @listen(check)
    def brief(self): return LLM("m").call("brief")

Voyage(checkpoint=True).kickoff()
"""


def verdict(source, wanted):
    manifest = {"package.json": json.dumps({"dependencies": {"ai": wanted}})} if wanted else {}
    (found,) = judge({"agent.mjs": source, **manifest}).verdicts
    return found


@pytest.mark.parametrize(
    ("wanted", "result"), [("^6.0.1", "fail"), ("5.0.9", "fail"), ("^7.1.0", "pass"), (">=5", "pass"), ("", "pass")]
)
def test_an_option_counts_unless_the_release_is_surely_too_early(wanted, result):
    assert verdict(SAVES_AT_STEP_END, wanted).result == result


@pytest.mark.parametrize(("wanted", "hook"), [("^6.0.1", "onStepFinish"), ("^7.1.0", "onStepEnd"), ("", "onStepEnd")])
def test_the_advice_leads_with_the_hook_of_the_release(wanted, hook):
    assert verdict(SAVES_NOTHING, wanted).fix.startswith(f"In the `{hook}` of `generateText(...)`")


@pytest.mark.parametrize(
    ("wanted", "reason"), [("==1.15.30", "no-checkpoint"), ("==1.15.53", "no-resume"), ("~=1.15.0", "no-resume")]
)
def test_a_condition_follows_the_release(wanted, reason):
    (found,) = judge({"flow.py": FLOW, "requirements.txt": f"crewai{wanted}\n"}).verdicts
    assert found.reason == reason
