"""The scan passes a replay patch by what it does."""

import pytest
from fixing import write
from replaying import patch_scanned
from test_fix_replay_clients import PYTHON, SCRIPT
from test_fix_replay_edits import CHAIN_PY, LOOP_PY, LOOP_TS, STEP_PY, STEP_TS, TOP_PY, TOP_TS

import ax_audit

SUB_AGENT = f"""
def execute_tool(name, item):
    return {STEP_PY}

def run_one(call):
    return execute_tool(call.name, call.arguments)

def job(calls):
    for call in calls:
        print(run_one(call))
"""
PROGRAMS = {
    **{f"python {name}": {"a.py": code} for name, code in PYTHON.items()},
    **{f"typescript {name}": {"a.ts": code} for name, code in SCRIPT.items()},
    "client in another file": {"llm.py": TOP_PY, "a.py": "from llm import client\n" + LOOP_PY},
    "python script": {"a.py": f"{TOP_PY}for item in items:\n    print({STEP_PY})\n"},
    "module script": {"a.mjs": f"{TOP_TS}for (const item of items) use({STEP_TS});\n"},
    "generator": {"a.ts": TOP_TS + LOOP_TS.replace("function", "function*").replace("use(", "yield (")},
    "commonjs": {"a.cjs": 'const OpenAI = require("openai");\nconst client = new OpenAI();\n' + LOOP_TS[7:]},
    "sub-agent in a tool": {"a.py": TOP_PY + SUB_AGENT},
    "langchain": {"a.py": "from langchain_openai import ChatOpenAI\nllm = ChatOpenAI()\n" + CHAIN_PY},
    "litellm": {"a.py": 'import litellm\nfor x in xs:\n    print(litellm.completion(model="gpt-5", messages=x))\n'},
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_patched_run_passes(name, tmp_path):
    write(tmp_path, PROGRAMS[name])
    assert patch_scanned(tmp_path).replays
    report = ax_audit.scan(tmp_path, jobs=1)
    assert report.findings == ()
    assert {run.result for run in report.runs if "/a." in f"/{run.file}" and run.reason != "stream"} == {"pass"}


@pytest.mark.parametrize(
    ("files", "store", "write_call"),
    [
        ({"a.py": TOP_PY + LOOP_PY}, "replay_store.py", "partial.write_bytes("),
        ({"a.ts": TOP_TS + LOOP_TS}, "replay-store.ts", "writeFileSync(partial, "),
    ],
)
def test_a_store_that_keeps_no_reply_does_not_pass(files, store, write_call, tmp_path):
    write(tmp_path, files)
    patch_scanned(tmp_path)
    text = (tmp_path / store).read_text()
    assert write_call in text
    (tmp_path / store).write_text(text.replace(write_call, "String(" if store.endswith(".ts") else "len("))
    assert len(ax_audit.scan(tmp_path, jobs=1).findings) == 1


@pytest.mark.parametrize(
    ("files", "name", "old", "new"),
    [
        ({"a.py": TOP_PY + LOOP_PY}, "replay_store.py", "                _hook()\n", ""),
        ({"a.py": TOP_PY + LOOP_PY}, "replay_store.py", "Client._send_single_request = ", "Client and "),
        ({"a.ts": TOP_TS + LOOP_TS}, "replay-store.ts", "globalThis.fetch = ", ""),
        (
            {"llm.ts": TOP_TS.replace("const", "export const"), "a.ts": 'import { client } from "./llm";\n' + LOOP_TS},
            "llm.ts",
            'import "./replay-store',
            "// ",
        ),
    ],
    ids=["never installed", "only on other libraries", "not assigned", "after the client is made"],
)
def test_a_hook_that_the_client_would_miss_does_not_pass(files, name, old, new, tmp_path):
    write(tmp_path, files)
    patch_scanned(tmp_path)
    assert ax_audit.scan(tmp_path, jobs=1).findings == ()
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    assert len(ax_audit.scan(tmp_path, jobs=1).findings) == 1


@pytest.mark.parametrize(("name", "top", "loop"), [("a.py", TOP_PY, LOOP_PY), ("a.ts", TOP_TS, LOOP_TS)])
def test_an_unmarked_run_beside_a_patched_one_does_not_pass(name, top, loop, tmp_path):
    """Outside `resumable`, the hook passes every request on."""
    write(tmp_path, {name: top + loop})
    patch_scanned(tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write(loop.replace("job", "other"))
    assert [finding.surface for finding in ax_audit.scan(tmp_path, jobs=1).findings] == ["other"]


@pytest.mark.parametrize(("name", "top", "loop"), [("a.py", TOP_PY, LOOP_PY), ("a.ts", TOP_TS, LOOP_TS)])
def test_the_names_of_the_store_decide_nothing(name, top, loop, tmp_path):
    write(tmp_path, {name: top + loop})
    patch_scanned(tmp_path)
    for path in list(tmp_path.glob("*.??")):
        text = path.read_text().replace("resumable", "apple").replace("replaying", "pear").replace("replay", "plum")
        path.unlink()
        path.with_name(path.name.replace("replay", "plum")).write_text(text)
    assert [run.result for run in ax_audit.scan(tmp_path, jobs=1).runs] == ["pass"]


def test_a_project_that_wraps_fetch_itself_is_patched(tmp_path):
    logging = (
        "export function log() {\n  const send = fetch;\n  globalThis.fetch = (url) => use(url) ?? send(url);\n}\n"
    )
    write(tmp_path, {"log.ts": logging, "a.ts": f'import {{ log }} from "./log";\n{TOP_TS}log();\n{LOOP_TS}'})
    assert patch_scanned(tmp_path).replays


def test_a_sequence_of_loops_that_then_pass_is_no_longer_a_run(tmp_path):
    stage = f"def NAME(items):\n    return [{STEP_PY} for item in items]\n"
    stages = "".join(stage.replace("NAME", name) for name in ("plan", "draft", "edit"))
    write(tmp_path, {"a.py": f"{TOP_PY}{stages}def job(x):\n    a = plan(x)\n    b = draft(a)\n    return edit(b)\n"})
    assert [each.kind for each in patch_scanned(tmp_path).patched] == ["sequence"]
    assert [(run.kind, run.result) for run in ax_audit.scan(tmp_path, jobs=1).runs] == [("loop", "pass")] * 3


def test_two_copies_of_the_store_share_their_run(tmp_path):
    write(
        tmp_path,
        {"llm.ts": TOP_TS.replace("const", "export const"), "a.ts": 'import { client } from "./llm";\n' + LOOP_TS},
    )
    patch_scanned(tmp_path)
    (tmp_path / "other-store.ts").write_text((tmp_path / "replay-store.ts").read_text())
    (tmp_path / "a.ts").write_text((tmp_path / "a.ts").read_text().replace("replay-store", "other-store"))
    assert [run.result for run in ax_audit.scan(tmp_path, jobs=1).runs] == ["pass"]
