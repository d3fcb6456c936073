"""Reports built by hand, for the tests of the formats."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from ax_audit.model import Analysis, Verdict
from ax_audit.report.listing import _run_of
from ax_audit.report.types import BlindSpot, Finding, Hop, Place, Problem, Report, Run, Summary

RULE = "context-no-checkpoint-resume"
SOURCES = {
    "src/migrate.ts": b"""\
export async function migrateAll(tasks: Task[]) {
  const results = [];
  for (const task of tasks) {
    const plan = await ask(task.prompt);
    results.push(plan);
    await appendFile("progress.log", task.id);
  }
}
""",
    "src/llm.ts": b"""\
export async function ask(input: string) {
  return client.responses.create({ model, input });
}
""",
    "book.py": b"""\
def write(chapters):
    for chapter in chapters[load():]:
        client.messages.create(messages=chapter)
        save(chapter)
""",
}


def finding(**changes):
    base = Finding(
        rule=RULE,
        layer="arch",
        category="context",
        feature="agent-dashboard",
        surface="migrateAll",
        file="src/migrate.ts",
        line=3,
        result="fail",
        default_tier="backlog",
        assigned_tier="backlog",
        tier_reason="Lost work costs time.",
        observed="The loop over `tasks` writes `progress.log`, and nothing reads it.",
        evidence=("src/llm.ts:2: calls the model",),
        fix="Read `progress.log` before the loop, and skip what it holds.",
        suppressed=False,
        reason="no-resume",
        kind="loop",
        confidence="high",
        framework="openai",
        column=3,
        end_line=7,
        trace=(
            Hop("src/migrate.ts", 3, "run", "loops over `tasks`"),
            Hop("src/migrate.ts", 4, "call", "calls `ask`"),
            Hop("src/llm.ts", 2, "step", "calls the model"),
            Hop("src/migrate.ts", 6, "write", "appends to `progress.log`"),
        ),
        includes=(Place("src/llm.ts", 1),),
        state=("results",),
        max_steps=None,
        fingerprint="f1",
        baselined=False,
        loses="Every finished item of `results`.",
        impact="high",
        impact_reason="Its length follows `tasks`.",
    )
    return replace(base, **changes)


def run(**changes):
    base = Run(
        file="book.py",
        line=2,
        kind="loop",
        result="pass",
        reason="own-checkpoint",
        survives="crash",
        trace=(
            Hop("book.py", 2, "run", "loops over `chapters`"),
            Hop("book.py", 3, "step", "calls the model"),
            Hop("book.py", 4, "write", "saves the position"),
            Hop("book.py", 2, "read", "decides where to start"),
        ),
        column=5,
        end_line=4,
        surface="write",
        framework="anthropic",
        observed="The loop saves each chapter and starts from `load`.",
        max_steps=None,
    )
    return replace(base, **{"_fingerprint": changes.get("surface", base.surface), **changes})


def report(*findings, runs=(), problems=(), blind_spots=(), sources=SOURCES, root=Path("/project"), cwd=None):
    """The findings are ranked as given. `runs` are those besides the findings' own."""
    findings = tuple(replace(each, rank=rank) for rank, each in enumerate(findings, 1))
    own = list(map(_run_of, findings))
    active = Counter(f.result for f in findings if not f.suppressed and not f.baselined)
    summary = Summary(
        files=len(sources),
        runs=len(own) + len(runs),
        fail=active["fail"],
        warn=active["warn"],
        unknown=sum(other.result == "unknown" for other in runs),
        suppressed=sum(f.suppressed for f in findings),
        baselined=sum(f.baselined for f in findings),
    )
    return Report(
        findings=findings,
        runs=(*own, *runs),
        problems=tuple(problems),
        summary=summary,
        blind_spots=tuple(blind_spots),
        _root=root,
        _cwd=cwd or root,
        _sources=sources,
    )


def mixed():
    """One run of each status, and a file that was not read."""
    return report(
        finding(),
        finding(line=1, result="warn", reason="torn-write", surface="saveAll", framework="ai-sdk", fingerprint="f2"),
        finding(file="hushed.py", surface="hushed", suppressed=True, fix="Hushed advice.", fingerprint="f3"),
        finding(file="old.py", surface="old", baselined=True, fix="Old advice.", fingerprint="f4"),
        runs=[
            run(),
            run(file="graph.py", surface="build", result="unknown", reason="external-store", survives=None),
            run(file="retry.py", surface="again", result="skip", reason="retry", survives=None, framework=None),
        ],
        problems=[Problem("huge.py", 1, "too-large", "over 2 MB")],
    )


def awkward(text, findings=1):
    """A report with `text` in every place that a user's files can fill."""
    file = f"{text}.py"
    words = f"Calls `{text}` and {text} too."
    found = finding(
        file=file,
        line=1,
        column=1,
        end_line=1,
        surface=text,
        observed=words,
        fix=words,
        loses=words,
        impact_reason=words,
        evidence=(f"{file}:1: {words}",),
        trace=(Hop(file, 1, "run", words), Hop(file, 1, "step", words)),
        includes=(Place(file, 1),),
        state=(text,),
    )
    source = f"{text}\n".encode(errors="surrogateescape")
    return report(
        *(replace(found, fingerprint=f"f{number}") for number in range(findings)),
        problems=[Problem(file, 1, "syntax-error", words)],
        blind_spots=[BlindSpot(file, 1, "unknown-library", words)],
        sources={file: source},
    )


def verdict(file, line=1, **changes):
    base = Verdict(file, line, 1, line, "loop", "work", "for item in items", "fail", "no-checkpoint", "It loops.")
    return replace(base, **changes)


def judge_as(monkeypatch, *verdicts, **rest):
    """Lets a real scan go on from these verdicts, whatever its files hold."""
    analysis = Analysis(**{"verdicts": verdicts, "folded": (), "problems": (), "comments": {}, **rest})
    monkeypatch.setattr("ax_audit.pipeline.analyse", lambda *_, **__: analysis)
