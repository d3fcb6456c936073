"""The projects that `speed.py` measures, and the edits that it makes to them."""

import re
import shutil
import subprocess
from collections.abc import Callable
from itertools import count
from pathlib import Path

from fetch import tree

from ax_audit.syntax.lower import lower

ADK = "pypi:google-adk==2.13.0"
RESEARCHER = "pypi:gpt-researcher==0.16.1"
PACKAGES = (ADK, RESEARCHER, "npm:@nanocollective/nanocoder@1.30.0", "pypi:django==5.2")
# Each with the file that is edited.
LARGE = {
    "github:bytedance/deer-flow@f1f4af99bbf1cffb83a80744bf6e4a44ee8f24be": (
        "backend/packages/harness/deerflow/agents/lead_agent/agent.py"
    ),
    "github:google-gemini/gemini-cli@5411f113cafae26161b4969b0237b8e1e024e2c2": "packages/cli/src/nonInteractiveCli.ts",
    "github:vercel/ai@ed857f50f112e23930b0c2dd8d532cc8bebbc911": "packages/ai/src/generate-text/generate-text.ts",
    "pypi:litellm==1.114.2": "litellm/batch_completion/main.py",
}
EDITED = {ADK: "google/adk/flows/llm_flows/base_llm_flow.py", **LARGE}
# For the hundreds of edits that show whether memory stays level.
SMALL = {RESEARCHER: "gpt_researcher/agent.py"}

_IMPORT = "from openai import OpenAI\n\nclient = OpenAI()\n"
_STEP = "client.responses.create(input=page)"
_numbers = count()


def _git(root: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *identity, "-c", "gc.auto=0", *arguments], cwd=root, check=True, capture_output=True)


def checkout(source: str, work: Path) -> Path:
    """A committed copy, which is a project of its own wherever the temporary folder is. Earlier edits are undone."""
    root = work / tree(source).name
    if not root.exists():
        shutil.copytree(tree(source), root)
        for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Copy")):
            _git(root, *command)
    _git(root, "reset", "-q", "--hard")
    return root


def edits_of(path: Path, is_slight: bool) -> Callable[[], str]:
    """Gives the file's text with a line added inside its longest function, and never the same text twice.

    A slight edit sets a variable that is not used, which leaves the file's facts as they were. The other adds a call.
    """
    text = path.read_text(encoding="utf-8")
    facts, lines = lower(path.name, text.encode()), text.split("\n")
    functions = (scope for scope in facts.scopes if scope.kind == "function")
    longest = max(functions, key=lambda scope: facts.blocks[scope.body].end - facts.blocks[scope.body].start)
    starts = ((bind.line - 1, re.match(r"( +)(const |[\w.]+ = )", lines[bind.line - 1])) for bind in longest.binds)
    at, indent = next((at, found[1]) for at, found in starts if found)
    statement = "edited{0} = str({0})" if path.suffix == ".py" else "const edited{0} = String({0});"
    statement = statement if is_slight else "remember({0})" + ";" * (path.suffix != ".py")
    return lambda: "\n".join([*lines[:at], indent + statement.format(next(_numbers)), *lines[at:]])


def services(root: Path, times: int) -> None:
    source = tree(ADK)
    for number in range(times):
        service = root / f"services/service{number}"
        for path in source.rglob("*.py"):
            target = service / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
        (service / "pyproject.toml").write_text(f'[project]\nname = "service{number}"\n')


def loops(root: Path, times: int) -> None:
    functions = (f"def work{n}(pages):\n    for page in pages:\n        {_STEP}\n" for n in range(200 * times))
    (root / "loops.py").write_text("\n\n".join([_IMPORT, *functions]))


def steps(root: Path, times: int) -> None:
    body = "".join(f"    if wanted[{n}]:\n        page = {_STEP}.output_text\n" for n in range(50 * times))
    (root / "steps.py").write_text(f"{_IMPORT}\n\ndef work(page, wanted):\n{body}    return page\n")


def grown(write: Callable[[Path, int], None], times: int, work: Path) -> Path:
    root = work / f"{write.__name__}-{times}"
    root.mkdir()
    write(root, times)
    _git(root, "init", "-q")
    return root
