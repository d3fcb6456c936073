"""The rules, the fixtures and the code stay in step, and the code keeps its layers."""

import ast
import re
from pathlib import Path

import pytest
from expectations import FIXTURES, expected, projects, read

from ax_audit.catalog import load_libraries, load_rule
from ax_audit.catalog.loading import RULES
from ax_audit.catalog.lookup import expression

PACKAGE = Path(__file__).parent.parent / "ax_audit"
RULE = load_rule()
# A part may import only the parts before it.
LAYERS = [
    *("_version", "errors", "cache", "git", "userfiles", "syntax", "model", "catalog", "program", "durability"),
    *("analysis", "report", "options", "config", "discovery", "policy", "pipeline", "drill", "fix", "cli"),
    *("__init__", "__main__"),
]


def trees(*parts):
    paths = (path for part in parts for path in sorted((PACKAGE / part).rglob("*.py")))
    return {path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in paths}


def strings(node):
    return [each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str)]


def marks(topic="*"):
    return [mark for fixture in projects(topic) for mark in expected(read(fixture))]


@pytest.mark.parametrize("library", sorted(path.stem for path in RULES.glob("libraries/*.yaml")))
def test_a_library_has_a_failing_and_a_passing_fixture(library):
    found = {reason for each in (FIXTURES / "libraries" / library).iterdir() for *_, reason in expected(read(each))}
    results = {RULE.reasons[reason].result for reason in found}
    assert results & {"fail", "warn"}
    assert results & {"pass", "skip"}


def test_every_reason_has_a_fixture_in_both_languages():
    found = {(reason, "python" if path.endswith(".py") else "typescript") for path, _, reason in marks()}
    wanted = {(reason, language) for reason in RULE.reasons for language in ("python", "typescript")}
    # A path makes a test file, which test_fixtures.py covers. Clients that reconnect run in a browser.
    exempt = {("test-file", "python"), ("test-file", "typescript"), ("client-only-resume", "python")}
    assert found | exempt == wanted


@pytest.mark.parametrize("topic", sorted(set(RULE.vocabulary) - {"model-request"}))  # that one is plain text
def test_a_topic_has_entries_and_compiles(topic):
    assert RULE.vocabulary[topic]
    assert isinstance(expression(topic), re.Pattern)


def topics_asked_for(tree):
    """Topics in `named("topic", name)`, `vocabulary["topic"]` and calls of any function with a `topic` parameter."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    places = {"named": 0, "expression": 0} | {
        function.name: names.index("topic")
        for function in functions
        if "topic" in (names := [each.arg for each in function.args.args if each.arg != "self"])
    }
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id=name), args=args) if name in places:
                yield from strings(args[places[name]])
            case ast.Subscript(value=ast.Attribute(attr="vocabulary"), slice=key):
                yield from strings(key)
            case ast.comprehension(target=ast.Name(id="topic"), iter=topics):
                yield from strings(topics)


def test_every_topic_that_the_code_names_exists():
    asked = {topic for tree in trees("catalog", "program", "durability").values() for topic in topics_asked_for(tree)}
    assert "tool-dispatch" in asked
    assert asked - set(RULE.vocabulary) == set()


def test_no_topic_is_unused():
    written = {text for tree in trees("catalog", "program", "durability").values() for text in strings(tree)}
    assert set(RULE.vocabulary) - written == set()


def words_of_code(tree):
    """Names and strings. Comments and docstrings may give a library as an example."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            yield from [node.value] if isinstance(node.value, str) and node not in docstrings else []
        else:
            yield from (getattr(node, field) for field in ("id", "attr", "name", "arg") if getattr(node, field, None))


def test_the_verdicts_name_no_library():
    # These catalogue entries gather several libraries under an everyday word.
    everyday = {"arrays", "fan-outs", "files", "http", "ids", "messaging", "queues", "runtime", "sql", "together"}
    names = {library.name for library in load_libraries()} - everyday - {"browser-storage"}  # a kind of store
    any_name = re.compile(rf"(?<![a-z])({'|'.join(sorted(names)).replace('-', '[-_ ]?')})(?![a-z])")
    found = {
        (path.as_posix(), name)
        for path, tree in trees("durability").items()
        for word in words_of_code(tree)
        for name in any_name.findall(word.lower())
    }
    assert found == set()


def parts_imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (f"{prefix}{alias.name}".split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == "ax_audit" and len(name) > 1)


def test_imports_run_one_way():
    edges = {(Path(path.parts[0]).stem, part) for path, tree in trees(".").items() for part in parts_imported(tree)}
    assert {part for edge in edges for part in edge} == set(LAYERS)
    assert {(part, used) for part, used in edges if LAYERS.index(used) > LAYERS.index(part)} == set()
    assert not {used for part, used in edges if part == "report"} & {"syntax", "program", "durability", "analysis"}
