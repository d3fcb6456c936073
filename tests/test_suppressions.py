import pytest
from scratch import BAD_PY, BAD_TS, RULE

from ax_audit.policy.statements import same_statement

NEXT_LINE = f"ax-audit-ignore-next-line:{RULE}, cheap to redo"
WHOLE_FILE = f"ax-audit-ignore:{RULE}, cheap to redo"
TWO_LOOPS = BAD_TS + BAD_TS.replace("migrateAll", "again")


@pytest.mark.parametrize(
    "comment",
    [f"// {WHOLE_FILE}", f"/* {WHOLE_FILE} */", f"/** {WHOLE_FILE} */", f"const a = <p>{{/* {WHOLE_FILE} */}}</p>;"],
)
def test_a_file_suppression_works_wherever_it_stands(project, comment):
    project.write({"a.tsx": f"{TWO_LOOPS}{comment}\n"})
    report, result = project.report(), project.run()
    assert [finding["suppressed"] for finding in report["findings"]] == [True, True]
    assert (report["summary"]["suppressed"], report["summary"]["fail"]) == (2, 0)
    assert (result.exit_code, result.stderr) == (0, "")
    assert project.flagged("--ignore-suppressions") == ["a.tsx:2", "a.tsx:5"]


def test_next_line_passes_blank_lines_and_comments_and_takes_one_finding(project):
    project.write({"a.ts": TWO_LOOPS.replace("  for", f"  // {NEXT_LINE}\n\n  // More.\n  for", 1)})
    project.write({"b.py": BAD_PY.replace("    for", f"    # {NEXT_LINE}\n    for")})
    assert project.flagged() == ["a.ts:8"]


def test_a_trailing_next_line_comment_does_not_take_its_own_line(project):
    project.write({"a.py": BAD_PY.replace("chapters:", f"chapters:  # {NEXT_LINE}")})
    assert project.flagged() == ["a.py:7"]
    assert "a.py:7: unused" in project.run().stderr


def test_a_next_line_comment_at_the_end_of_a_file_takes_nothing(project):
    project.write({"a.ts": f"for (const t of tasks) await agent.execute(t);\n// {NEXT_LINE}\n"})
    assert project.flagged() == ["a.ts:1"]
    assert "a.ts:2: unused" in project.run().stderr


@pytest.mark.parametrize("header", ["# {}\n@app.route(\n    '/(',\n)\n@login\n", "@login\n# {}\n"])
def test_a_decorated_function_takes_the_comment_on_either_side(project, header):
    steps = "".join(f"    text = client.responses.create(model='m', input=text + '{n}')\n" for n in range(3))
    source = f"from openai import OpenAI\nclient = OpenAI()\n{header.format(NEXT_LINE)}def write(text):\n{steps}"
    project.write({"a.py": source})
    assert [(it["kind"], it["suppressed"]) for it in project.report()["findings"]] == [("sequence", True)]


def test_a_comment_above_a_long_statement_takes_the_finding_in_it(project):
    statement = "const all = await Promise.all(\n    tasks.map((t) => agent.execute(t)),\n  );"
    project.write({"a.ts": f"export async function f(agent, tasks) {{\n  // {NEXT_LINE}\n  {statement}\n}}\n"})
    assert [finding["suppressed"] for finding in project.report()["findings"]] == [True]


@pytest.mark.parametrize(
    ("code", "is_python", "expected"),
    [
        ("const graph = builder\n  .addNode('a', () => { go(); })\n  .compile();", False, True),
        ("const all =\n  tasks.map(run);", False, True),
        ("return {\n  all: tasks.map(run),", False, True),
        ("@Post({ path: '/' })\nasync run() {", False, True),
        ("function f() {\n  for (const t of tasks) {", False, False),
        ("function f(\n  a,\n): Promise<void> {\n  for (const t of tasks) {", False, False),
        ("app.post('/', async () => {\n  for (const t of tasks) {", False, False),
        ("log('('); // (\nfor (const t of tasks) {", False, False),
        ("done = {\n  t: ask(t) for t in tasks", True, True),
        ("half = total // (\n  len(ask(t) for t in tasks)", True, True),
        ("@cached\ndef f():\n  for t in tasks:", True, False),
        ("if ready:  # (\n  for t in tasks:", True, False),
    ],
)
def test_where_a_statement_ends(code, is_python, expected):
    lines = code.split("\n")
    assert same_statement(lines, 1, len(lines), is_python=is_python) is expected


@pytest.mark.parametrize("ending", ["", ",", " because"])
def test_a_suppression_with_no_reason_works_and_gets_a_note(project, ending):
    project.write({"a.ts": f"// ax-audit-ignore:{RULE}{ending}\n{BAD_TS}"})
    result = project.run()
    assert result.exit_code == 0
    assert "a.ts:1: suppression gives no reason" in result.stderr


def test_a_suppression_is_not_called_unused_because_of_a_filter(project):
    project.write(dict.fromkeys(("a.ts", "a.test.ts", "old.ts"), f"// {WHOLE_FILE}\n{BAD_TS}"))
    assert project.run("--min-confidence", "high", "--exclude", "old.ts").stderr == ""


def test_a_suppression_behind_another_tools_comment_gets_a_note(project):
    project.write({"a.py": f"for t in tasks:  # noqa: B007  # ax-audit-ignore:{RULE}, why\n    agent.execute(t)\n"})
    result = project.run()
    assert result.exit_code == 1
    assert "a.py:1: suppression follows other text in its comment" in result.stderr
