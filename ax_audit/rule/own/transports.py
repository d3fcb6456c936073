"""Caches of replies that sit inside a model client (a transport, a `fetch`, a middleware), or hook its HTTP library.

One that is switched on by a context variable serves only the runs inside a call, `with` or decorator that sets it.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ax_audit.database import Reachable, closure
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Instance, foreign_in, functions_in
from ax_audit.resolve.links import LISTENER, NODE, TOOL
from ax_audit.resolve.origins import Frame
from ax_audit.resolve.targets import is_proxy
from ax_audit.rule.own.deciders import Decider, Role
from ax_audit.rule.own.pairing import changes
from ax_audit.rule.own.sending import sendings, transport_of
from ax_audit.runs.run import Run
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Attr, Const, Expr, Name, Result

_CONTEXT_CLASSES = frozenset(["ContextVar", "AsyncLocalStorage"])
_GETTERS, _SETTERS = ("get", "getStore"), ("set", "run", "enterWith")
# A context variable is known by the call that makes it, or by the key under which several modules share it.
_Variables = frozenset[Site | str]


class Cache(NamedTuple):
    """`switches` are the context variables without which it passes every request on."""

    write: Touch
    read: Touch
    switches: _Variables


class _Hook(NamedTuple):
    """A cache that `module` puts in the place of a part of an HTTP library: `globalThis.fetch = caching`."""

    transport: str
    module: Module
    cache: Cache


def replaying(program: Program, run: Run, step: Site) -> list[Cache]:
    """The caches from which a restart of a run gets the replies of most of the model calls in one of its steps."""

    def serves(cache: Cache, site: Site) -> bool:
        return not cache.switches or (site in near and _is_marked(program, run, cache.switches))

    near = set(model_calls(program, [step], is_near=True))
    found = [
        [each for each in (*_caches_at(program, site), *_hooked(program, site)) if serves(each, site)]
        for site in model_calls(program, [step])
    ]
    is_most = 2 * sum(map(bool, found)) > len(found)
    return list(dict.fromkeys(cache for caches in found for cache in caches)) if is_most else []


def not_replayed(program: Program, run: Run, steps: list[Site]) -> list[Site]:
    """The steps, however deep, that the caches miss although they serve a step around them."""
    served = [site for site in steps if replaying(program, run, site)]
    inner = closure(served, lambda site: _below(program, site))
    return [site for site in inner if program.steps.on_model(site) and not replaying(program, run, site)]


def model_calls(program: Program, steps: list[Site], is_near: bool = False) -> list[Site]:
    """The calls of a library in which these steps end, or those of them that are made in the same process.

    A graph ends in the steps of its nodes.
    """
    found = sorted(_ends(program, is_near).of(steps), key=lambda site: site.order)
    return [site for site in found if program.steps.on_model(site)]


@remembered
def _ends(program: Program, is_near: bool) -> Reachable[Site, Site]:
    def expand(site: Site) -> tuple[list[Site], list[Site]]:
        below = _below(program, site)
        if below and is_near and _leaves_process(program, site):
            return [], []
        return [site] if program.steps.direct(site) and not below else [], below

    return Reachable(expand)


def _leaves_process(program: Program, site: Site) -> bool:
    """A request to one of the project's own routes, or a task for an engine's worker."""
    callees = program.calls.callees(site)
    is_request = any(each.access and each.access.does == "request" for each in callees.known)
    return is_request or callees.has_role("unit") or any(map(is_proxy, callees.foreign))


def _below(program: Program, site: Site) -> list[Site]:
    """A tool of the project's own may ask a model too, as a sub-agent does."""
    if not (step := program.steps.direct(site)):
        functions = [way.function for way in program.steps.below(site)]
    else:
        functions = [link.function for link in program.links.of(site) if link.role == NODE]
        functions += program.calls.runs(site) if step.does == "tool" else ()
    return [each for function in functions for each in program.steps.taken_in(function)]


@remembered
def cache_writes(program: Program, index: Index) -> frozenset[Site]:
    """Where caches write. Those writes hold no run's progress but through `replaying`."""
    calls = program.calls
    steps = (site for site in index.sites if calls.handed_foreign(site))
    listed = (
        site for site in calls.catalogued(index) if any(at.steps or at.starts for at in calls.callees(site).known)
    )
    own = {each.write.site for site in (*steps, *listed) for each in _caches_at(program, site)}
    own.update(each.cache.write.site for each in _hooks(program, index))
    return frozenset(own).union(cache_writes(program, index.base) if index.base else ())


@remembered
def _caches_at(program: Program, step: Site) -> list[Cache]:
    # patiently(client.messages.create)
    makers = [site for each in program.calls.handed_foreign(step) for site in each.sites]
    links = program.links.of(step) + (program.links.parts(makers) if makers else [])
    wrappers = (link.function for link in links if link.role not in (NODE, TOOL, LISTENER))
    return [cache for function in wrappers for cache in _caches_in(program, function)]


@remembered
def _hooks(program: Program, index: Index) -> list[_Hook]:
    found = list(_hooks(program, index.base)) if index.base else []
    for change in (change for scope in index.scopes for change in scope.alterations):
        scope, target = change.scope, change.target
        if (
            change.how != "set"
            or type(target) is not Attr
            or not (scope.defines(change.place) or target.name == "fetch")
        ):
            continue
        # The target's own value would be whatever else the project assigns to it.
        replaced = (each.member(target.name) for each in foreign_in(program.values.local.of(target.of, scope)))
        parts = [each for each in replaced if each.known.is_library]
        if parts and (not scope.parent or program.calls.callers(scope)):
            given = functions_in(program.values.all(list(scope.parts(change.values[-1])), scope))
            caches = [cache for function in given for cache in _caches_in(program, function)]
            found += (_Hook(transport_of(part), scope.module, cache) for part in parts for cache in caches)
    return found


@remembered
def _hooked(program: Program, step: Site) -> list[Cache]:
    """One that nothing switches on must be loaded with the step's file, and any before a client that holds `fetch`."""

    def loads(one: Module, other: Module) -> bool:
        return other.path in _loaded_by(program, one.path)

    here = step.scope.module
    return [
        hook.cache
        for hook in _hooks(program, program.calls.link(here))
        if hook.cache.switches or loads(here, hook.module) or loads(hook.module, here)
        if any(
            hook.transport in way.through and (not way.made or loads(way.made.scope.module, hook.module))
            for way in sendings(program, step)
        )
    ]


@remembered
def _loaded_by(program: Program, path: str) -> frozenset[str]:
    return frozenset(each.path for each in program.project.files[path].reach())


@remembered
def _caches_in(program: Program, function: Scope) -> list[Cache]:
    """A cache looks its request up, and returns what it finds. If that is nothing, it sends the request and writes."""
    if not function.params or not any(each.how == "return" and each.value for each in function.facts.exits):
        return []
    returned = program.dependence.spelt_out(program.dependence.returned(function, ()), only_ends=True)
    reads = dict.fromkeys(each.what for each in returned if type(each.what) is Touch)
    lookups = {
        program.touches.settled(read): lookup
        for read in reads
        if (lookup := read.site_in(function) or _call_to(program, function, read.sites[0].scope))
        and read.access.kind != "backend"
        and _is_by_request(program, lookup)
        and _may_spare_sending(program, lookup)
    }
    inside = program.writes.inside([function]) if lookups else ()
    writes = [write for write, _ in inside if _has_content(program, write)]
    return [
        Cache(write, read, _switches(program, lookup))
        for read, lookup in lookups.items()
        for write in writes
        if changes(program, write, Decider(read, (), Role.TEST))
    ]


def _call_to(program: Program, function: Scope, callee: Scope) -> Site | None:
    """A method that reads by a field of its object has a key of its own, so its read does not name its callers."""
    return next((site for site in function.sites if callee in program.calls.runs(site)), None)


def _has_content(program: Program, write: Touch) -> bool:
    """`path.touch()` and `mkdir(path)` keep no reply. A rename keeps what was written before it."""
    if write.access.moves:
        earlier = program.writes.under(each for each in write.site.scope.sites if each.index < write.site.index)
        drafts = (each for each, _ in earlier if each.access.kind == "file" and not each.access.moves)
        return any(_has_content(program, each) for each in drafts)
    given = (each for each in write.site.arguments if each not in write.access.key or write.access.kind == "table")
    return any(type(each) is not Const for each in given)


def _is_by_request(program: Program, lookup: Site) -> bool:
    """A token or a setting is read from the same place whatever is asked."""
    function = lookup.scope
    return any(type(each) is Name and each.id in function.params for each in _made_from(function, lookup.operands))


def _may_spare_sending(program: Program, lookup: Site) -> bool:
    """Whether a function may make a look-up and return, with no call of what it wraps."""
    function, paths = lookup.scope, lookup.scope.paths
    sending = [site.node for site in function.sites if site is not lookup and _sends(program, site)]
    legs = ((0, lookup.node), (lookup.node, function.graph.end))
    return bool(sending) and all(paths.passes_by(start, goal, sending) for start, goal in legs)


def _sends(program: Program, site: Site) -> bool:
    """`doGenerate()`, `fetch(input, init)`, `self.inner.handle_request(request)`, `super().handle_request(request)`"""
    home = None if site.receiver else site.scope.declaring(site.name)
    is_given = home is not None and home.parent is not None and not home.defines(site.name)
    access = program.stores.access(site)
    return is_given or (access is not None and access.kind == "backend") or site.name in (site.scope.name, "fetch")


def _made_from(function: Scope, exprs: Iterable[Expr]) -> list[Expr]:
    """The parts of expressions, and of all that their variables are given in the same function."""

    def assigned(expr: Expr) -> Iterator[Expr]:
        is_local = type(expr) is Name and function.declaring(expr.id) is function
        binds = function.reaching(expr, function)[0] if is_local and type(expr) is Name else ()
        return function.parts(*(bind.value for bind in binds))

    return closure(function.parts(*exprs), assigned)


def _switches(program: Program, lookup: Site) -> _Variables:
    function = lookup.scope
    tests = _made_from(function, [branch.test for branch, _ in function.paths.deciding(lookup.node)])
    calls = [function.module.sites[each.call] for each in tests if type(each) is Result]
    calls += [site for call in calls for each in program.calls.callees(call).functions for site in each.sites]
    getters = (site for site in calls if site.name in _GETTERS)
    return frozenset(each for site in getters for each in _variables(program, site))


@remembered
def _variables(program: Program, site: Site) -> _Variables:
    """The context variables that a method is called on."""
    found: set[Site | str] = set()
    keys: list[Expr] = []
    for root, frame in program.origins.roots(site.receiver, Frame(site.scope)) if site.receiver else ():
        calls = frame.scope.sites_in(root)
        found.update(each for each in calls if each.name in _CONTEXT_CLASSES)
        # globalThis[Symbol.for("run")] ??= new AsyncLocalStorage(), and shared.setdefault("run", ContextVar(...))
        keys += frame.scope.parts(root.key) if type(root) is facts.Index else ()
        keys += (key for each in calls if each.name == "setdefault" for key in each.call.args[:1])
    if not found:
        return frozenset([site] if site.name == "getStore" else ())
    return frozenset(found).union(str(each.value) for each in keys if type(each) is Const)


@remembered
def _is_marked(program: Program, run: Run, variables: _Variables) -> bool:
    """Whether every way into a run passes a mark. One inside the run would end with each of its passes."""
    starts = [run.setup.way_to(site) for site in run.setup.starts] if run.setup else [[site] for site in run.steps]
    before = run.start if run.loop else None
    return bool(starts) and all(
        any(_is_inside(program, site, before, variables) for site in way[:-1])
        or _is_always_inside(program, way[-1], before, variables)
        for way in starts
    )


def _is_always_inside(program: Program, site: Site, before: int | None, variables: _Variables) -> bool:
    def outside(function: Scope) -> list[Scope]:
        calls = program.calls.callers(function)
        return [each.scope for each in calls if not _is_inside(program, each, None, variables)]

    if _is_inside(program, site, before, variables):
        return True
    return all(map(program.calls.callers, closure([site.scope], outside)))


def _is_inside(program: Program, site: Site, before: int | None, variables: _Variables) -> bool:
    """Whether a call's own function, or one that it is written in, has set the variable by then."""
    scope, block = site.scope, site.call.block
    earlier = (each for each in scope.sites if each.name in _SETTERS and each.name != "run" and not each.in_loop)
    if any(scope.paths.dominates(each.node, site.node) and variables & _variables(program, each) for each in earlier):
        return True
    for each in scope.enclosing:
        blocks = (
            it for it in each.blocks_around(block) if it.kind == "with" and (before is None or it.start <= before)
        )
        marks = [(part, each) for it in blocks if type(it.test) is facts.Items for part in it.test.items]
        is_around = before is None or each.body.start < before
        marks += ((decorator, each.parent or each) for decorator in each.facts.decorators if is_around)
        if any(variables & _set_by(program, mark) for mark in _marks(program, marks)):
            return True
        for call in each.module.sites_given.get(each.index, ()) if is_around else ():
            own = _variables(program, call) if call.name in _SETTERS else frozenset()
            if variables & own.union(*(_set_by(program, it) for it in program.calls.callees(call).functions)):
                return True
        block = each.facts.site
    return False


def _marks(program: Program, exprs: Iterable[tuple[Expr, Scope]]) -> Iterator[Scope]:
    """The classes and functions behind context managers and decorators."""
    for expr, scope in exprs:
        called = scope.module.sites[expr.call].call.callee if type(expr) is Result else None
        for value in (*program.values.of(called, scope), *program.values.of(expr, scope)):
            if isinstance(value, Scope | Instance):
                yield value.of if isinstance(value, Instance) else value


@remembered
def _set_by(program: Program, mark: Scope) -> _Variables:
    """The variables that a class or function sets: itself, or by the context managers that it enters."""

    def managers(scope: Scope) -> Iterator[Scope]:
        tests = (scope.module.facts.blocks[at] for at in scope.facts.blocks)
        entered = (each.test for each in tests if each.kind == "with")
        yield from scope.children
        yield from _marks(program, ((part, scope) for it in entered if type(it) is facts.Items for part in it.items))

    setters = (site for scope in closure([mark], managers) for site in scope.sites if site.name in _SETTERS)
    return frozenset(each for site in setters for each in _variables(program, site))
