"""After each of a seeded series of changes, a scan with a warm cache and the server agree with a cold scan.

In every other series the editor watches files, so that typing alone is checked without a look at the disk.
AX_AUDIT_SEEDS=N runs more series.
"""

import json
import os
from random import Random

import pytest
from editor import WATCHING, Editor
from expectations import FIXTURES, projects, read
from scratch import RULE, SPLIT

from ax_audit.discovery.kinds import why_not_source

STEPS = 25
# In these, a verdict rests on a manifest, or on a file that no import joins to its own.
FAR_REACHING = (
    "libraries/typescript-ai-sdk/resume_served",
    "libraries/python-claude-agent-sdk/defer_resumed_elsewhere",
    "warnings/resumes-cancelled/orm_not_completed_ts",
    "cases/ai-sdk-6-has-no-step-end/bad",
    "cases/chat-reload/good",
    *(path.parent for path in sorted(FIXTURES.glob("*/*/*/langgraph.json"))[:2]),
)
CONFIGS = (
    "{}",
    "steps: [record, save]",
    "checkpoints: [print]\nresumes: [get]",
    "include-tests: true",
    "disable: [no-resume]",
    "exclude: ['*.py']",
    "min-confidence: high",
    "libraries: [acme.yaml]",
)
MANIFESTS = {
    "package.json": ("{}", '{"dependencies": {"ai": "^5.0.0"}}', '{"dependencies": {"ai": "^7.0.0"}}', "{"),
    "tsconfig.json": ('{"compilerOptions": {"paths": {"@/*": ["./*"]}}}', '{"compilerOptions": {"baseUrl": "."}}'),
    "langgraph.json": ('{"graphs": {}}',),
    "pyproject.toml": ('[project]\nname = "app"\n',),
}
ACME = "{name: acme, title: Acme, language: python, modules: [store, llm], checked: acme 1, steps: [{call: [%s]}]}"


class Changes:
    """Each method changes `files`, the texts that the project is to have."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        others = random.sample([each for each in projects() if each.is_dir()], 2)
        parts = [SPLIT, *(read(FIXTURES / each) for each in (*random.sample(FAR_REACHING, 3), *others))]
        self.first = {f"part{at}/{name}": text for at, part in enumerate(parts) for name, text in part.items()}
        self.files = self.first | {"acme.yaml": ACME % "record"}

    def make(self):
        edits = (self.drop_a_line, self.add_a_line, self.cut_short, self.keep_the_size, self.suppress, self.remark)
        moves = (self.rename, self.delete, self.copy, self.restore, self.restore)
        change = self.random.choice((*edits, *moves, self.configure, self.change_a_manifest, self.change_a_library))
        change(self.random.choice(self.sources))
        return change.__name__

    @property
    def sources(self):
        return [path for path in sorted(self.files) if not why_not_source(path)]

    def _replace_a_line(self, path, replace):
        lines = self.files[path].split("\n")
        at = self.random.randrange(len(lines))
        self.files[path] = "\n".join([*lines[:at], *replace(lines[at]), *lines[at + 1 :]])

    def drop_a_line(self, path):
        self._replace_a_line(path, lambda _: [])

    def add_a_line(self, path):
        self._replace_a_line(path, lambda line: [line, line])

    def keep_the_size(self, path):
        self._replace_a_line(path, lambda line: [line.replace("e", "x")])

    def remark(self, path):
        self._replace_a_line(path, lambda line: [line, "# a remark" if path.endswith(".py") else "// a remark"])

    def cut_short(self, path):
        self.files[path] = self.files[path][: self.random.randrange(len(self.files[path]) + 1)]

    def suppress(self, path):
        self.files[path] = f"{'#' if path.endswith('.py') else '//'} ax-audit-ignore:{RULE}, x\n{self.files[path]}"

    def copy(self, path):
        folder, _, name = path.rpartition("/")
        target = self.random.choice((f"{folder}/new_{name}", f"{folder}/tests/{name}", f"moved/{name}", name))
        self.files[target.lstrip("/")] = self.files[path]

    def rename(self, path):
        self.copy(path)
        self.delete(path)

    def delete(self, path):
        del self.files[path]

    def restore(self, _):
        changed = [path for path, text in self.first.items() if self.files.get(path) != text]
        self.files |= {path: self.first[path] for path in self.random.sample(changed, min(2, len(changed)))}

    def configure(self, path):
        config = self.random.choice(CONFIGS)
        is_nested = (
            "/" in path and not config.startswith(("include", "min", "libraries")) and self.random.random() < 0.5
        )
        self.files[f"{path.partition('/')[0]}/.ax-audit.yaml" if is_nested else ".ax-audit.yaml"] = config

    def change_a_manifest(self, path):
        name = self.random.choice(sorted(MANIFESTS))
        folder = f"{path.partition('/')[0]}/" if "/" in path else ""
        self.files[folder + name] = self.random.choice(MANIFESTS[name])

    def change_a_library(self, _):
        self.files["acme.yaml"] = ACME % self.random.choice(("record", "ask", "finished"))


def save(project, before, after):
    """An edited file keeps its time, as it does under `cp -p` or `rsync -t`."""
    for path in before.keys() - after.keys():
        os.remove(path)
    for path in (path for path in after if after[path] != before.get(path)):
        project.write({path: after[path]})
        os.utime(path, (0, 0))


def agreed(project, *arguments):
    warm, cold = (project.run(*arguments, *flag) for flag in ((), ("--no-cache",)))
    assert warm.exit_code in (0, 1), warm.output
    assert (warm.exit_code, warm.output) == (cold.exit_code, cold.output)
    return warm.stdout


def shown(editor, files, opened):
    for path in editor.versions.keys() - opened:
        editor.close(path)
    for path in opened:
        editor.type(path, files[path])
    # A check may fall between two of those. The one that has the last text is out in full before a request is answered.
    editor.findings(path)
    nowhere = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}
    document = {"uri": editor.uri(path)}
    editor.request("textDocument/codeAction", textDocument=document, range=nowhere, context={"diagnostics": []})
    found = ((path, each) for path in opened for each in editor.findings(path))
    return sorted((path, each["range"]["start"]["line"] + 1, each["code"], each["message"]) for path, each in found)


@pytest.mark.parametrize("seed", range(int(os.environ.get("AX_AUDIT_SEEDS", "2"))))
def test_the_cache_and_the_server_agree_with_a_cold_scan(project, seed, monkeypatch):
    # On a busy machine the second opinion on a syntax error could run out of time, and word the error differently.
    monkeypatch.setattr("ax_audit.syntax.loader.SECONDS_PER_OPINION", 120)
    changes, outputs, seen = Changes(seed), set(), 0
    random = changes.random
    project.commit(changes.files)
    with Editor(project.root, WATCHING if seed % 2 else None) as editor:
        for step in range(3 * STEPS):
            # Many changes leave the output as it was, and those show less.
            if step >= STEPS and len(outputs) > STEPS // 3:
                break
            before = dict(changes.files)
            print(changes.make())
            files = changes.files
            edited = {path for path in changes.sources if files[path] != before.get(path, files[path])}
            opened = edited | set(random.sample(changes.sources, 5))
            # The server sees an edit to a source before it is saved.
            unsaved = files | {path: before[path] for path in edited}
            save(project, before, unsaved)
            if seed % 2:
                editor.notify("workspace/didChangeWatchedFiles", changes=[])
                shown(editor, unsaved, opened)
            published = shown(editor, files, opened)
            save(project, unsaved, files)

            agreed(project, "--format", "concise", random.choice(changes.sources))
            if random.random() < 0.3:
                agreed(project, "--format", "concise", "--diff", "HEAD")
            outputs.add(output := agreed(project, "--format", "json"))
            findings = (each for each in json.loads(output)["findings"] if each["file"] in opened)
            active = sorted(
                (it["file"], it["line"], it["reason"], it["observed"]) for it in findings if not it["suppressed"]
            )
            assert [each[:3] for each in published] == [each[:3] for each in active]
            assert all(theirs[3][1:] in ours[3] for ours, theirs in zip(published, active, strict=True))
            seen += len(published)
            if random.random() < 0.2:
                project.commit({})
        assert editor.shown == []
    assert seen
    assert len(outputs) > STEPS // 3
