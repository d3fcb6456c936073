"""The rules, the fixtures and the code stay in step, and the code keeps its layers."""

import ast
import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from expectations import FIXTURES, expected, projects, read

from ax_audit.catalog import load_libraries, load_rule
from ax_audit.catalog.loading import RULES
from ax_audit.catalog.lookup import expression
from ax_audit.runs.reasons import Reason

PACKAGE = Path(__file__).parent.parent / "ax_audit"
RULE = load_rule()
TOPIC = re.compile(r"^([a-z-]+):", re.MULTILINE)
# A part may import only the parts before it.
ANALYSIS = ("flow", "resolve", "effects", "runs", "rule")
LAYERS = [
    *(
        "_version",
        "errors",
        "resident",
        "cache",
        "git",
        "userfiles",
        "database",
        "syntax",
        "model",
        "catalog",
        *ANALYSIS,
    ),
    *(
        "reuse",
        "judging",
        "analysis",
        "edits",
        "report",
        "options",
        "config",
        "discovery",
        "policy",
        "pipeline",
        "drill",
        "fix",
        "server",
        "cli",
    ),
    *("__init__", "__main__"),
]


@cache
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


def first_of(node):
    """`a` of `a` and of `(a, b)`."""
    return node.elts[0] if isinstance(node, ast.Tuple) else node


@cache
def topics_asked_for():
    """Topics in `vocabulary["topic"]`, in loops over `topic`, and in calls of functions with a `topic` parameter."""
    nodes = [node for tree in trees(".").values() for node in ast.walk(tree)]
    places = {
        function.name: names.index("topic")
        for function in nodes
        if isinstance(function, ast.FunctionDef)
        and "topic" in (names := [each.arg for each in function.args.args if each.arg != "self"])
    }
    found = []
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=args) if name in places:
                found += args[places[name] :][:1]
            case ast.Subscript(value=ast.Attribute(attr="vocabulary"), slice=key):
                found.append(key)
            case ast.comprehension(target=target, iter=ast.Tuple(elts=each)) | ast.For(target, ast.Tuple(elts=each)):
                found += map(first_of, each) if ast.unparse(first_of(target)) == "topic" else ()
    chosen = (each for node in found for each in ([node.body, node.orelse] if isinstance(node, ast.IfExp) else [node]))
    return {topic for node in chosen for topic in strings(node)}


def test_every_topic_that_the_code_names_exists():
    assert {"tool-dispatch", "model-request", "file-reads"} <= topics_asked_for()
    assert topics_asked_for() - set(RULE.vocabulary) == set()


def test_no_topic_is_unused():
    assert sorted(set(RULE.vocabulary) - topics_asked_for()) == []


def test_no_topic_is_in_two_files():
    topics = Counter(topic for path in RULES.glob("vocabulary/*.yaml") for topic in TOPIC.findall(path.read_text()))
    assert topics == dict.fromkeys(RULE.vocabulary, 1)


def test_the_reasons_of_the_code_are_those_of_the_rule():
    assert {each.value for each in Reason} == set(RULE.reasons)
    assert [each for each in Reason if each.name != each.value.upper().replace("-", "_")] == []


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
        for path, tree in trees("runs", "rule").items()
        for word in words_of_code(tree)
        for name in any_name.findall(word.lower())
    }
    assert found == set()


@cache
def imports():
    """The package's modules that each one imports, also inside a function or under `TYPE_CHECKING`."""
    modules = {
        ".".join(("ax_audit", *path.with_suffix("").parts)).removesuffix(".__init__"): tree
        for path, tree in trees(".").items()
    }
    found = {module: set() for module in modules}
    for module, tree in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                found[module] |= {name if name in modules else node.module for name in names}
            elif isinstance(node, ast.Import):
                found[module] |= {alias.name for alias in node.names}
    return {module: used & set(modules) for module, used in found.items()}


def part_of(module):
    return f"{module}.__init__".split(".")[1]


def test_imports_run_one_way():
    edges = {(part_of(module), part_of(each)) for module, used in imports().items() for each in used}
    assert set(map(part_of, imports())) == set(LAYERS)
    assert {(part, used) for part, used in edges if LAYERS.index(used) > LAYERS.index(part)} == set()
    assert not {used for part, used in edges if part == "report"} & {"syntax", *ANALYSIS, "analysis"}
    assert {used for part, used in edges if part == "flow"} == {"database", "syntax", "flow"}


def test_no_imports_form_a_circle():
    # A circle raises, and is named in the error.
    assert len(list(TopologicalSorter(imports()).static_order())) == len(imports())
