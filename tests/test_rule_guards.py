"""What guards and verdicts say beyond the reason that a fixture's comment can name."""

import pytest
from expectations import judge

from ax_audit.analysis import analyse
from ax_audit.model import Settings, SourceFile

HEAD = """\
from anthropic import Anthropic
from openai import OpenAI

def by_gpt(text):
    return OpenAI().responses.create(model="m", input=text).output_text

def by_claude(text):
    return Anthropic().messages.create(model="m", max_tokens=9, messages=text).content

"""
ATTEMPTS = """\
def work(prompt):
    for _ in range(3):
        if reply := by_gpt(prompt):
            return reply
"""
BATCH = """\
def work(pages):
    texts = []
    for page in pages:
        texts.append(by_gpt(page))
    return texts
"""
SHARED_WRAPPER = """\
def timed(call, text):
    return call(text)

def title(text):
    return timed(by_claude, text)

def work(pages):
    return [timed(by_gpt, page) for page in pages]
"""
SHARED_LOOP = """\
def work(call, text):
    for _ in range(40):
        text = call(f"Improve {text}")
    return text

def main(text, is_cheap):
    return work(by_gpt, text) if is_cheap else work(by_claude, text)
"""


def verdict(code, path="app.py"):
    (found,) = judge({path: HEAD + code}).verdicts
    return found


@pytest.mark.parametrize(("include_tests", "reason"), [(False, "test-file"), (True, "retry")])
def test_a_test_file_that_is_included_has_its_guards(include_tests, reason):
    file = SourceFile("test_app.py", (HEAD + ATTEMPTS).encode(), reported=True, is_test=True)
    (found,) = analyse([file], Settings(jobs=1, cache=False, include_tests=include_tests)).verdicts
    assert found.reason == reason


@pytest.mark.parametrize(("path", "state"), [("app.py", ("texts",)), ("test_app.py", ())])
def test_a_skipped_test_file_names_no_state(path, state):
    assert verdict(BATCH, path).state == state


@pytest.mark.parametrize(("code", "framework"), [(SHARED_WRAPPER, "openai"), (SHARED_LOOP, None)], ids=["one", "two"])
def test_a_run_has_a_framework_only_where_its_own_steps_use_one_library(code, framework):
    assert verdict(code).framework == framework


@pytest.mark.parametrize(("name", "reason"), [("websocket", "worker"), ("pages", "no-checkpoint")])
def test_a_source_that_is_given_from_outside_is_told_by_its_name(name, reason):
    code = f"async def work({name}):\n    async for text in {name}:\n        print(by_gpt(text))\n"
    assert verdict(code).reason == reason
