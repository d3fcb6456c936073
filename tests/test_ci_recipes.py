"""action.yml, and the recipes of docs/ci.md as they stand there."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

CHECKOUT = Path(__file__).parent.parent
GITHUB, GITLAB = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs/ci.md").read_text(encoding="utf-8"), re.DOTALL)
LOOP = "export async function all(tasks, agent) {\n  for (const t of tasks) await agent.execute(t);\n}\n"


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


@pytest.fixture
def repository(tmp_path):
    """A repository with one old finding, committed."""
    (tmp_path / "old.ts").write_text(LOOP)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *identity, *command], cwd=tmp_path, check=True)
    return tmp_path


def shell(script, folder, **variables):
    command = [program("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)


def run_action(folder, **given):
    action = yaml.safe_load((CHECKOUT / "action.yml").read_bytes())
    values = {f"${{{{ inputs.{name} }}}}": given.get(name, spec["default"]) for name, spec in action["inputs"].items()}
    values["${{ steps.install.outputs.python }}"] = sys.executable
    step = action["runs"]["steps"][-1]
    return shell(step["run"], folder, **{name: values[value] for name, value in step["env"].items()})


def actionlint(folder, workflow):
    (folder / ".github/workflows").mkdir(parents=True)
    (folder / ".github/workflows/ax-audit.yml").write_text(workflow)
    shutil.copy(CHECKOUT / "action.yml", folder)
    return subprocess.run([program("actionlint"), "-no-color"], cwd=folder, capture_output=True, text=True)


# Naming the action by its folder makes actionlint check action.yml, and the recipe's inputs against it.
@pytest.mark.parametrize("action", ["OWNER/ax-audit@REF", "./"])
def test_the_github_recipe_passes_actionlint(repository, action):
    done = actionlint(repository, GITHUB.replace("OWNER/ax-audit@REF", action))
    assert (done.returncode, done.stdout) == (0, "")


def test_actionlint_would_notice_an_input_that_the_action_lacks(repository):
    done = actionlint(repository, GITHUB.replace("OWNER/ax-audit@REF", "./").replace("output:", "outfile:"))
    assert 'input "outfile" is not defined' in done.stdout


def test_the_action_annotates_only_what_is_new(repository):
    assert run_action(repository, args="--diff HEAD").returncode == 0
    (repository / "new.ts").write_text(LOOP)
    done = run_action(repository, args="--diff\nHEAD")
    assert done.returncode == 1
    assert re.findall(r"^::error file=(.*?),", done.stdout, re.MULTILINE) == ["new.ts"]


def test_the_action_writes_sarif_and_takes_its_inputs_as_text(repository):
    (repository / "my $(app)").mkdir()
    (repository / "my $(app)/run.ts").write_text(LOOP)
    (repository / "click.py").write_text("raise SystemExit('scanned code was imported')")
    done = run_action(repository, path="my $(app)", format="sarif", output="a b.sarif", args="--fail-on never")
    assert done.returncode == 0, done.stderr
    [result] = json.loads((repository / "a b.sarif").read_bytes())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20%24%28app%29/run.ts"


def test_the_gitlab_job_reports_everything_and_fails_only_for_what_is_new(repository):
    job = yaml.safe_load(GITLAB)["ax-audit"]
    script = "\n".join(['ax-audit() { "$PYTHON" -m ax_audit "$@"; }', *job["script"]])

    def run_job(base):
        done = shell(script, repository, PYTHON=sys.executable, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)
        items = json.loads((repository / job["artifacts"]["reports"]["codequality"]).read_bytes())
        return done.returncode, [item["location"]["path"] for item in items]

    assert run_job("") == run_job("HEAD") == (0, ["old.ts"])
    (repository / "new.ts").write_text(LOOP)
    assert run_job("HEAD") == (1, ["new.ts", "old.ts"])
