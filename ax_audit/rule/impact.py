"""How much a finding matters, from a few signals that a reader can check against the code."""

from collections.abc import Iterator
from typing import NamedTuple

from ax_audit.catalog.lookup import named
from ax_audit.database import closure
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope
from ax_audit.flow.expressions import last_name
from ax_audit.model import Impact
from ax_audit.resolve.index import Index
from ax_audit.rule.guards.shapes import is_plain, is_tool_loop
from ax_audit.rule.outcome import Outcome
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Attr, Name

_FEW, _MANY = 5, 10
_HIGH, _LOW = 2, -1
# Points toward high or toward low, and the words that say why.
_Signal = tuple[int, str]


class Rating(NamedTuple):
    level: Impact
    reason: str
    weight: int


def impact_of(program: Program, run: Run, outcome: Outcome, included: list[Run]) -> Rating:
    signals = [*_of_size(program, run, included), *_of_use(program, run)]
    if outcome.result == "warn" or outcome.reason in (Reason.NO_RESUME, Reason.VOLATILE_STORE):
        signals.append((1, "its resume is half built"))
    points = sum(each for each, _ in signals)
    level: Impact = "high" if points >= _HIGH else "low" if points <= _LOW else "medium"
    ups, downs = ([words for each, words in signals if each * sign > 0] for sign in (1, -1))
    told = {"high": [ups], "low": [downs], "medium": [ups, downs]}[level]
    sentence = ", but ".join(" and ".join(each[:2]) for each in told if each) or "nothing makes it long or rare"
    # Among equals, the run that holds the most other runs is nearest to the product's main one.
    return Rating(level, f"{sentence[0].upper()}{sentence[1:]}.", 10 * points + min(len(included), 9))


def _of_size(program: Program, run: Run, included: list[Run]) -> Iterator[_Signal]:
    steps = [site for site in run.steps if program.steps.on_model(site)]
    is_agent = run.setup is not None or (run.loop is not None and is_tool_loop(program, run))
    is_heavy = not run.setup and not all(is_plain(program, site) for site in steps) and bool(included)
    if is_agent:
        yield 1, "it is an agent's own loop"
    elif is_heavy:
        yield 1, f"each {'step' if run.form == 'sequence' else 'pass'} is a run of several steps"
    if run.form == "sequence":
        yield from [] if is_heavy or len(steps) > _FEW else [(-1, f"it makes only {len(run.steps)} calls")]
    elif run.bound is not None and run.bound <= _FEW:
        yield from [] if is_heavy else [(-1, f"it takes at most {run.bound} passes")]
    elif run.form == "fan-out" and not is_heavy and run.sites[0].name == "map":
        yield -1, "its calls go out in one wave"
    elif run.bound is None:
        yield (
            1,
            "nothing in the code caps its length" if is_agent or run.form != "for" else "its length follows the input",
        )
    elif run.bound >= _MANY:
        yield 1, f"it can take {run.bound} steps"


def _of_use(program: Program, run: Run) -> Iterator[_Signal]:
    *folders, file = run.scope.module.path.split("/")
    if aside := next(
        (each for each in (*folders, file.partition(".")[0]) if named("experiments", each.replace("-", "_"))), ""
    ):
        yield -4, f"it is an example or experiment (`{aside}`)"
    starts = (run.setup.starts if run.setup else []) or run.sites or run.steps
    above = closure((site.scope for site in starts), lambda scope: _users(program, scope))
    tops = [scope for scope in above if not _users(program, scope)]
    if entry := next((scope for scope in above if _is_command(scope)), None):
        yield 1, f"`{entry.symbol or entry.module.path.rpartition('/')[2]}` starts it as a command or job"
    elif tops and all(_is_unused(program, scope) for scope in tops):
        yield -3 if len(above) == 1 else -2, f"nothing in the project calls `{tops[0].symbol}`"


def _users(program: Program, scope: Scope) -> list[Scope]:
    callers = [site.scope for site in program.calls.callers(scope) if scope not in site.scope.enclosing]
    is_nested = scope.parent is not None and scope.parent.parent is not None and not scope.parent.is_class
    return callers or ([scope.parent] if scope.parent and is_nested else [])


def _is_command(scope: Scope) -> bool:
    """A script's top level, or a function in a file or under a decorator for commands, workers or jobs."""
    sites = scope.module.sites
    decorators = (
        sites[each.call].name if hasattr(each, "call") else last_name(each) for each in scope.facts.decorators
    )
    places = scope.module.path.rpartition(".")[0].replace("-", "_").split("/")[-2:]
    return not scope.parent or any(named("commands", each) for each in (*decorators, *places))


def _is_unused(program: Program, scope: Scope) -> bool:
    """Whether no code calls a function, registers it, or so much as names it."""
    if not scope.parent or scope.is_inline or scope.facts.decorators or named("entry-points", scope.name):
        return False
    return scope.name not in _mentioned(program, program.project.index(scope.module))


@remembered
def _mentioned(program: Program, index: Index) -> set[str]:
    """The names that are handed to a call or a table, or are called on something unknown."""
    names = {site.name for site in index.sites if program.calls.callees(site).is_open}
    for scope in index.scopes:
        given = [arg for site in scope.sites for arg in site.arguments] + [bind.value for bind in scope.facts.binds]
        waiting = [each for each in given if each is not None]
        for expr in waiting:
            if isinstance(expr, Name | Attr):
                names.add(last_name(expr))
            else:
                waiting += getattr(expr, "items", None) or getattr(expr, "fields", {}).values()
    return names
