"""Edits that keep a program's meaning keep its verdicts, and no broken program raises. Seeded by fixture name."""

import ast
import re
from random import Random

import pytest
from editing import edited, nodes
from expectations import judge, listed, name_of, outcome, projects, read

import ax_audit

GROUPS = ["core", "cases", "warnings", "libraries"]
CLIENT = re.compile(rb"(const )?client = ")
SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?)$")
TEXT_NODES = {"string", "template_string", "comment", "regex", "jsx_element", "jsx_self_closing_element"}


@pytest.fixture(autouse=True)
def internal_errors_raise(monkeypatch):
    monkeypatch.setenv("AX_AUDIT_DEBUG", "1")


def after_brackets(path, text, random, filler):
    brackets = (node for node in nodes(path, text, TEXT_NODES) if node.type in ("(", "[", "{"))
    return edited(text, [(node.end_byte, node.end_byte, filler) for node in brackets if random.random() < 0.5])


def reformat(path, text, random):
    return after_brackets(path, ast.unparse(ast.parse(text)) if path.endswith(".py") else text, random, "\n    ")


def add_comments(path, text, random):
    remark = "retry: saveCheckpoint(state), load_checkpoint(), agent.execute(task), input(), sleep(1), cancelled\n"
    comment = ("# " if path.endswith(".py") else "// ") + remark
    return comment + after_brackets(path, text, random, f"  {comment}")


def assert_same_outcomes(pairs):
    changed = {name: (outcome(before), outcome(after)) for name, (before, after) in pairs.items() if before != after}
    assert len(changed) >= 5
    assert {name: both for name, both in changed.items() if both[0] != both[1]} == {}


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("edit", [reformat, add_comments])
def test_an_edit_of_form_changes_no_verdict(edit, group):
    pairs = {}
    for fixture in projects(group):
        texts, random = read(fixture), Random(name_of(fixture))
        edits = {path: edit(path, text, random) for path, text in texts.items() if SOURCE.search(path)}
        pairs[name_of(fixture)] = texts, texts | edits
    assert_same_outcomes(pairs)


@pytest.mark.parametrize("helper", ["ask", "dump"])
@pytest.mark.parametrize("suffix", [".py", ".ts"])
def test_moving_a_helper_to_another_file_changes_no_verdict(helper, suffix):
    pairs = {}
    for fixture in projects("core"):
        if fixture.suffix != suffix:
            continue
        text = fixture.read_text(encoding="utf-8")
        top = next(nodes(fixture.name, text)).children
        needed = (node for node in top if node.type.startswith("import") or CLIENT.match(node.text))
        imports = "".join(f"{node.text.decode()}\n" for node in needed)
        for node in top:
            if node.type.startswith("function") and node.child_by_field_name("name").text.decode() == helper:
                python = suffix == ".py"
                link = f"from moved import {helper}" if python else f'import {{ {helper} }} from "./moved";'
                pairs[name_of(fixture)] = (
                    {fixture.name: text},
                    {
                        fixture.name: edited(text, [(node.start_byte, node.end_byte, link)]),
                        f"moved{suffix}": f"{imports}{'' if python else 'export '}{node.text.decode()}\n",
                    },
                )
    assert_same_outcomes(pairs)


def with_tabs(text):
    return re.sub(r"(?m)^(?:  )+", lambda indent: "\t" * (len(indent[0]) // 2), text)


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252", "replace"),
    "tabs": lambda text: with_tabs(text).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_how_a_file_is_saved_changes_no_verdict(form, project):
    fixtures = [each for each in projects("core") if each.is_file()]
    for fixture in Random(form).sample(fixtures, 25):
        text = fixture.read_text(encoding="utf-8") + ("#" if fixture.suffix == ".py" else "//") + " café, 5 €\n"
        project.write({fixture.name: SAVED_AS[form](text)})
        report = ax_audit.scan([fixture.name])
        (project.root / fixture.name).unlink()
        assert sorted((run.file, run.line, run.reason) for run in report.runs) == listed(judge({fixture.name: text}))
        assert not report.problems


def truncate(text, other, random):
    return text[: random.randint(0, len(text))]


def splice(text, other, random):
    return truncate(text, other, random) + other[random.randint(0, len(other)) :]


def drop_a_token(text, other, random):
    tokens = re.findall(r"\w+|\W", text)
    dropped = random.randint(0, len(tokens))
    return "".join(tokens[:dropped] + tokens[dropped + 1 :])


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("damage", [truncate, splice, drop_a_token])
def test_a_damaged_program_is_judged_without_an_error(damage, group):
    """One scan takes all the programs, each in its own folder, because broken Python starts a second process."""
    programs = {name_of(fixture): read(fixture) for fixture in projects(group)}
    others = [text for texts in programs.values() for text in texts.values()]
    damaged = {}
    for name, texts in programs.items():
        random = Random(name)
        path = random.choice(list(texts))
        broken = {path: damage(texts[path], random.choice(others), random)}
        files = {"package.json": "{}", "pyproject.toml": ""} | texts | broken
        damaged |= {f"{name.replace('.', '_')}/{each}": text for each, text in files.items()}
    analysis = judge(damaged)
    assert analysis.verdicts
    assert "syntax-error" in {each.kind for each in analysis.problems}
    for each in analysis.verdicts:
        assert 1 <= each.line <= each.end_line <= damaged[each.file].count("\n") + 1
