"""The names of locals and parameters decide nothing, but for one that stands in for an unseen body."""

import builtins
import keyword
import re
from functools import cache
from random import Random

import pytest
from editing import edited, nodes
from expectations import FIXTURES, name_of, outcome, program_of, projects, read

from ax_audit.catalog import load_rule
from ax_audit.resolve.kinds import Data, Foreign, Parameter
from ax_audit.syntax.facts import Attr, Const, Index, Name, Op, Record, This

SHORTHANDS = ("shorthand_property_identifier", "shorthand_property_identifier_pattern")
FIELD_MARKS = ("accessibility_modifier", "readonly")
RESERVED = """case catch const debugger default delete do enum export extends function instanceof interface let new null
package private protected public static switch this throw true false typeof undefined var void self cls"""
# Words that a reader would take to say what a loop or a value is.
SUGGESTIVE = """agent attempt attempts backoff cache cancelled checkpoint checkpoints chunk client config cost count db
deadline done errors events fallback finished history idempotency_key inbox job limit llm log logger max_duration
max_retries memory messages metrics models on_step options pending progress prompt providers queue reader req request
resume retries retry saved sent session snapshot state status stdin store stream temp timeout tmp tokens tool_calls
tools trace tries tx usage user_input websocket"""
VOCABULARY = " ".join(each for entries in load_rule().vocabulary.values() for each in entries)
WORDS = sorted(
    set(re.findall(r"(?<![\\\w])[a-z][a-z_]+[a-z]\b", VOCABULARY))
    - {*keyword.kwlist, *dir(builtins), *RESERVED.split(), *SUGGESTIVE.split()}
)


def different_words(random):
    words = SUGGESTIVE.split() + random.sample(WORDS, 50)
    return random.sample(words, len(words))


def one_word(random):
    """Whichever variable a word would matter on, it is on that one."""
    word = random.choice(SUGGESTIVE.split())
    return [f"v{number}_{word}" for number in range(200)]


def is_unseen(value):
    if isinstance(value, Data):
        return isinstance(value.expr, Op | Record) or (isinstance(value.expr, Const) and value.expr.value is None)
    return isinstance(value, Parameter) or (isinstance(value, Foreign) and not value.known.is_library)


def standing_in(program, module):
    """The variables that are called, or called on, where no body can be seen: `save()`, `agents[0].run()`."""
    for site in module.sites:
        holder = site.call.callee.of if isinstance(site.call.callee, Attr) else site.call.callee
        name = holder.of if isinstance(holder, Index) else holder
        if isinstance(name, Name) and not program.calls.callees(site).functions:
            held = program.values.of(holder, site.scope)
            if not held or any(map(is_unseen, held)):
                yield site.scope.declaring(name.id), name.id


def variable_at(module, node):
    """The function whose local or parameter a name is, and the name. Functions, imports and `self` are left out."""
    parent, name = node.parent, node.text.decode()
    label = {"attribute": "attribute", "keyword_argument": "name"}.get(parent.type)
    if parent.type == "dotted_name" or (label and node == parent.child_by_field_name(label)):
        return None
    around = (each for each in reversed(module.scopes) if each.body.start <= node.start_byte < each.body.end)
    home = next(around, module.top).declaring(name)
    if not home or home.facts.kind != "function" or home.defines(name):
        return None
    return None if any(isinstance(each.value, This) for each in home.names.get(name, ())) else (home, name)


def keyword_for(program, module, node):
    """The parameter of the project's own that `name` in `f(name=1)` or `submit(f, name=1)` gives."""
    if node.parent.type == "keyword_argument" and node == node.parent.child_by_field_name("name"):
        call, name = node.parent.parent.parent, node.text.decode()
        for site in module.sites:
            if (site.call.start, site.call.end) == (call.start_byte, call.end_byte):
                given = (*program.calls.runs(site), *program.calls.callees(site).passed, *program.calls.given(site))
                return next(((each, name) for each in given if name in each.params), None)
    return None


@cache
def uses_in(fixture):
    """By file, where each variable that may be renamed is written: (start, end, name, whether as `{ name }`)."""
    texts = read(fixture)
    program, found = program_of(texts), {}
    modules = {path: file.module for path, file in program.project.files.items() if not path.endswith(".ipynb")}
    exempt = {each for module in modules.values() for each in standing_in(program, module)}
    uses = [
        (path, node, variable_at(module, node) or keyword_for(program, module, node))
        for path, module in modules.items()
        for node in nodes(path, texts[path])
        if node.type in ("identifier", *SHORTHANDS)
    ]
    # `constructor(private store)` declares a field.
    exempt |= {variable for _, node, variable in uses if node.parent.children[0].type in FIELD_MARKS}
    for path, node, variable in uses:
        if variable and variable not in exempt:
            found.setdefault(path, []).append((node.start_byte, node.end_byte, variable[1], node.type in SHORTHANDS))
    return found


def new_names(fixture, words):
    old = sorted({name for each in uses_in(fixture).values() for _, _, name, _ in each})
    taken = {word for text in read(fixture).values() for word in re.findall(r"(?<![.\w])\w+", text)}
    return dict(zip(old, (word for word in words if word not in taken), strict=False))


def renamed(fixture, new):
    texts, uses = read(fixture), uses_in(fixture)
    return texts | {
        path: edited(
            texts[path],
            [(start, end, f"{name}: " * is_short + new.get(name, name)) for start, end, name, is_short in each],
        )
        for path, each in uses.items()
    }


@pytest.mark.parametrize("group", ["core", "cases", "warnings", "libraries"])
@pytest.mark.parametrize("words", [different_words, one_word])
def test_renaming_locals_and_parameters_changes_no_verdict(words, group, monkeypatch):
    monkeypatch.setenv("AX_AUDIT_DEBUG", "1")
    fixtures = [each for each in projects(group) if uses_in(each)]
    assert len(fixtures) > len(projects(group)) * 0.8
    names = {each: new_names(each, words(Random(name_of(each)))) for each in fixtures}
    changed = {name_of(each): new for each, new in names.items() if outcome(renamed(each, new)) != outcome(read(each))}
    assert changed == {}


@pytest.mark.parametrize(
    ("fixture", "name", "new"),
    [
        ("cases/parcel-desk/good", "response", "depot_agent"),
        ("core/volatile-store/injected", "outs", "last_checkpoint"),
        ("libraries/python-agno/knowledge_in_the_prompt.py", "question", "about_tools"),
    ],
)
def test_a_word_that_other_seeds_found_to_matter_does_not(fixture, name, new):
    before, after = read(FIXTURES / fixture), renamed(FIXTURES / fixture, {name: new})
    assert before != after
    assert outcome(after) == outcome(before)
