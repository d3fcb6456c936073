"""Finished items are skipped by default only where every effect and input of a pass is known and safe."""

import pytest
from fixing import places

from ax_audit.fix.plan import Site, plan_file

PYTHON = """\
import settings
from prompts import TEMPLATE, render
class Verdict: ...
def judge(x) -> Verdict: ...
def tidy(x): return x.strip()
def note(x): audit(x)
def run(agent, xs, user, db, language: str):
    out, tone = [], "dry"
    {before}
    for x in xs:  # here
        r = agent.execute({given})
        {after}
"""
SCRIPT = """\
async function run(agent, xs, query, language: string) {{
  const out = [];
  {before}
  for (const x of xs) {{ // here
    const r = await agent.execute({given});
    {after}
  }}
}}
"""


def left(name, unsafe=False, before="", given="x", after=""):
    text = (PYTHON if name == "a.py" else SCRIPT).format(before=before, given=given, after=after)
    (place,) = places(text)
    plan = plan_file(name, text, [Site(place, step_line=place[0] + 1)], unsafe)
    assert bool(plan.edits) != bool(plan.left)
    return "".join(f"{each.cause}: {each.detail}" for each in plan.left.values())


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("a.py", {}),
        ("a.py", {"given": "f'{language} {tone}: {x}'", "after": "out.append({'text': tidy(r), 'size': len(r)})"}),
        ("a.py", {"given": "TEMPLATE.format(x)", "after": "logger.info('%s for %s', r, user)"}),
        ("a.ts", {"given": "`${language}: ${x}`", "after": "out.push(r.trim()); console.error(x);"}),
    ],
)
def test_safe(name, parts):
    assert left(name, **parts) == ""


@pytest.mark.parametrize(
    ("name", "parts", "risk"),
    [
        ("a.py", {"after": "db.execute('insert', r)"}, "would not repeat `db.execute`"),
        ("a.py", {"after": "Path(x).write_text(r)"}, "would not repeat"),
        ("a.py", {"after": "note(r)"}, "would not repeat `audit`"),
        ("a.py", {"after": "print(r)"}, "would not print"),
        ("a.py", {"given": "x.read_text()"}, "`x.read_text`"),
        ("a.py", {"given": "render(x)"}, "`render`"),
        ("a.py", {"given": "x, user"}, "`user` (line 11) may be an object"),
        ("a.py", {"given": "x, settings.model"}, "`settings.model` (line 11) is set in another file"),
        ("a.py", {"before": "agent = Agent(user)"}, "`agent` is made from `user`"),
        ("a.ts", {"after": "console.log(r);"}, "would not print"),
        ("a.ts", {"after": "await writeFile(x, r);"}, "would not repeat `writeFile`"),
        ("a.ts", {"given": "`${x} for ${query}`"}, "`query` (line 5) may be an object"),
        ("a.ts", {"given": "x, process.env.TENANT"}, "`process.env.TENANT`"),
    ],
)
def test_risky(name, parts, risk):
    assert risk in left(name, **parts)
    assert left(name, unsafe=True, **parts) == ""


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("a.py", {"after": "out.append((x, r))"}),
        ("a.py", {"after": "v = Verdict(r); out.append(v)"}),
        ("a.py", {"after": "out.append(judge(r))"}),
        ("a.py", {"after": "out.append(r.choices[0].message.parsed)"}),
        ("a.py", {"before": "all_: list[Verdict] = []", "after": "all_.append(r)"}),
        ("a.ts", {"after": "out.push(new Verdict(r));"}),
    ],
)
def test_results_that_cannot_be_stored_are_never_patched(name, parts):
    assert left(name, unsafe=True, **parts).startswith("its results cannot be stored")
