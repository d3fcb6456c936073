"""What starts a run, and whether it is part of the product at all."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from posixpath import basename

from ax_audit.catalog.lookup import named
from ax_audit.database import spreading
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.flow.expressions import last_name
from ax_audit.resolve.index import Index
from ax_audit.rule.impact.size import Signal
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Attr, Imported, Items, Name, Record, Result

_COMPONENTS = (".tsx", ".jsx", ".vue", ".svelte")
# Their markup is not read, and calls their functions.
_TEMPLATES = (".vue", ".svelte")


def place_named(topic: str, module: Module) -> str:
    """The folder or file on a module's path whose name belongs to a topic of the vocabulary."""
    return next((each for each in _places(module) if _is_called(topic, each)), "")


def _is_called(topic: str, place: str) -> bool:
    return named(topic, place.replace("-", "_").replace(".", "_"))


def _places(module: Module) -> list[str]:
    *folders, file = module.path.split("/")
    return [*folders, file.rpartition(".")[0]]


def of_use(program: Program, run: Run) -> Iterator[Signal]:
    starts = (run.setup.starts if run.setup else []) or run.sites or run.steps
    own = {site.scope: None for site in starts}
    tops = (scope for scope in spreading(own, partial(_users, program)) if not _users(program, scope))
    if (top := next(tops, None)) and all(_is_unused(program, scope) for scope in chain([top], tops)):
        yield -3 if list(own) == [top] else -2, f"no code outside tests calls `{top.symbol}`"
        return

    # Showing a component does not run its handlers.
    def calls_of(scope: Scope) -> list[Site]:
        return [each for each in program.calls.callers(scope) if each.call.form != "jsx"]

    scopes = spreading((site.scope for site in starts), lambda scope: (each.scope for each in calls_of(scope)))
    ways = chain(starts, chain.from_iterable(map(calls_of, scopes)))
    entries = ((site.scope.module, _entry(program, site, site in starts)) for site in ways)
    if entry := next((words for module, words in entries if words and not place_named("experiments", module)), None):
        yield 1, entry


def _entry(program: Program, site: Site, is_start: bool) -> str:
    """Words for the script, command or job that makes a call, if one does."""
    scope, module = site.scope, site.scope.module
    if not scope.parent and _is_script(program, site, is_start):
        return f"the script `{basename(module.path)}` starts it"
    # new Worker("queue", async (job) => ...)
    for given in module.sites_given.get(scope.index, ()):
        if named("command-marks", given.name) and not program.calls.callees(given).functions:
            return f"`{given.name}` in `{basename(module.path)}` starts it as a command or job"
    marks = (
        module.sites[each.call].name if isinstance(each, Result) else last_name(each) for each in scope.facts.decorators
    )
    if mark := next((each for each in marks if named("command-marks", each)), None):
        return f"`{scope.symbol}` starts it as a `@{mark}`"
    if not module.path.endswith(_COMPONENTS) and any(_is_called("commands", each) for each in _places(module)[-2:]):
        return f"it runs from a file of commands or jobs (`{'/'.join(module.path.split('/')[-2:])}`)"
    return ""


def _is_script(program: Program, site: Site, is_start: bool) -> bool:
    """Whether a call at a file's top level is what running that file does."""
    scope = site.scope
    if any(last_name(part) == "__name__" for part in scope.parts(*scope.tests_around(site.call.block))):
        return True
    is_imported = not all(each.source.is_test for each in program.project.files[scope.module.path].importers)
    # `export const POST = guarded(handler)` only wraps its function.
    return not is_imported and (is_start or not program.calls.handed(site))


@remembered
def _users(program: Program, scope: Scope) -> list[Scope]:
    calling = dict.fromkeys(site.scope for site in program.calls.callers(scope))
    callers = [each for each in calling if scope not in each.enclosing]
    is_nested = scope.parent is not None and scope.parent.parent is not None and not scope.parent.is_class
    return callers or ([scope.parent] if scope.parent and is_nested else [])


def _is_unused(program: Program, scope: Scope) -> bool:
    """Whether no code calls a function, registers it, or so much as names it, and no library may call it."""
    if not scope.parent or scope.is_inline or scope.facts.decorators or named("entry-points", scope.name):
        return False
    path = scope.module.path
    # `<Chat />` is not among a file's calls.
    if path.endswith(_TEMPLATES) or (path.endswith(_COMPONENTS) and scope.name[:1].isupper()):
        return False
    # Where a file's functions are an engine's workflows, a client starts one by giving its name as text.
    if any(each.engine and each.engine.workflow.module for each in program.project.files[path].libraries):
        return False
    if scope.parent.is_class and program.calls.classes.library_bases(scope.parent):
        return False
    return scope.name not in _mentioned(program, program.project.index(scope.module))


@remembered
def _mentioned(program: Program, index: Index) -> set[str]:
    """The names that are handed on or returned, are called on something unknown, or that a package offers."""
    names = {site.name for site in index.sites if program.calls.callees(site).is_open}
    for scope in index.scopes:
        is_front = not scope.parent and _places(scope.module)[-1] in ("__init__", "index")
        # A receiver counts for `worker.process.remote()`.
        waiting = [operand for site in scope.sites for operand in site.operands]
        waiting += filter(None, [bind.value for bind in scope.facts.binds] + [each.value for each in scope.facts.exits])
        for expr in waiting:
            if type(expr) is Name:
                names.add(expr.id)
            elif type(expr) is Attr or (type(expr) is Imported and is_front):
                names.add(expr.name)
            elif type(expr) is Items:
                waiting += expr.items
            elif type(expr) is Record:
                waiting += expr.fields.values()
    return names
