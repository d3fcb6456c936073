"""Which calls are steps: what the callee does comes first, then the catalogue, and its name last."""

from collections.abc import Callable
from dataclasses import dataclass

from ax_audit.catalog.lookup import named
from ax_audit.catalog.schema import Library, Patterns
from ax_audit.database import Database, Table, memo
from ax_audit.effects.climbing import Effect
from ax_audit.effects.commands import Commands
from ax_audit.effects.declared import is_declared
from ax_audit.effects.keys import Keys, text_of
from ax_audit.effects.naming import Naming, is_generated_call
from ax_audit.effects.requests import Requests
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.flow.expressions import labels_of, last_name, place_of
from ax_audit.resolve.calls import BUILTIN, Calls, Way
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Data, Foreign, Instance, Parameter, foreign_in
from ax_audit.resolve.origins import Frame, Origins
from ax_audit.resolve.project import File
from ax_audit.resolve.targets import Callees
from ax_audit.syntax.facts import Attr, Const, Expr, Items, Name, Record, Result, Spread

FEW_TOKENS = 20


@dataclass(frozen=True, slots=True)
class Step:
    """`does` is `model` for one plain model call, `agent` for what may take several, or `tool`."""

    does: str
    library: Library | None = None
    by_name: bool = False


class Steps:
    def __init__(self, calls: Calls, origins: Origins, keys: Keys, database: Database) -> None:
        self._calls = calls
        self._keys = keys
        self._declared = calls.project.settings.steps
        self._requests = Requests(calls, keys)
        self._commands = Commands(calls, origins, keys, database)
        self._naming = Naming(calls)
        self.direct: Callable[[Site], Step | None] = Table(self._classify).__getitem__
        self._rank = Table(self._find_rank).__getitem__
        self._own = memo(self._find_own)
        self.below = memo(self._find_below)
        self.taken_in = memo(self._find_taken)
        self._reaches_model = memo(self._find_model)
        self._left_running = memo(_left_running)
        self._sources = memo(self._find_sources)
        # The surest first. Two guesses make no step: a callee that is matched by name leads only to a known one.
        self._models = [
            self._effect(lambda step: step.does != "tool" and not step.by_name, may_guess=False),
            self._effect(lambda step: step.does != "tool" and not step.by_name, may_guess=True),
            self._effect(lambda step: step.does != "tool" and step.by_name, may_guess=False),
        ]
        self._effects = [*self._models, self._effect(lambda step: step.does == "tool", may_guess=False)]

    def _effect(self, counts: Callable[[Step], bool], may_guess: bool) -> Effect:
        def carries(site: Site) -> bool:
            return (may_guess or not self._calls.callees(site).is_guessed) and not self._is_aside(site)

        return Effect(self._calls, lambda index: [at for at, step in self._sources(index) if counts(step)], carries)

    def _find_sources(self, index: Index) -> list[tuple[Site, Step]]:
        special = self._requests.asking(index) | self._commands.running(index)
        sites = (site for site in index.sites if site in special or self._may_step(site))
        return [(site, step) for site in sites if (step := self.direct(site))]

    def _may_step(self, site: Site) -> bool:
        """Rules most calls out, and keeps nothing about them."""
        callees = self._calls.callees(site)
        if callees is BUILTIN:
            return bool(self._calls.handed_foreign(site))
        if callees.is_listed or self._declared or self._calls.handed_foreign(site):
            return True
        return is_generated_call(site) or self._naming.does(site, callees) is not None

    def _is_aside(self, site: Site) -> bool:
        """Whether a call builds an object, starts a service, tells listeners or shows a component: all no steps."""
        return (
            site.call.form == "jsx"
            # Taking the next piece of a stream, as a `for` does.
            or site.name in ("__next__", "__anext__")
            or _only_constructs(self._calls.callees(site))
            or (site.receiver is not None and named("broadcasts", site.name))
            or _tells_listeners(self._calls, site)
            or _is_on_named_tool(self._calls, site)
            or site in self._left_running(site.scope)
        )

    def at(self, site: Site) -> bool:
        """Whether a call takes a step, also by way of what any caller passes to its function."""
        if self.is_own(site):
            return True
        return bool(self._calls.uses(site)) and bool(self.below(site) or self._passed_step(site))

    def is_own(self, site: Site) -> bool:
        """Whether a call takes a step whoever called its function."""
        return site in self._own(site.scope.module)

    def _find_own(self, module: Module) -> set[Site]:
        return {site for effect in self._effects for site in effect.among(module)}

    def _find_taken(self, function: Scope) -> list[Site]:
        own, uses = self._own(function.module), self._calls.uses
        return [site for site in function.sites if site in own or (uses(site) and self.at(site))]

    def _passed_step(self, site: Site) -> bool:
        passed = (each for parameter in self._calls.uses(site) for each in self._calls.values.callable(parameter))
        return any(type(each) is Foreign and each.known.steps for each in passed)

    def _find_rank(self, function: Scope) -> tuple[int, int] | None:
        distances = ((at, effect.distance(function)) for at, effect in enumerate(self._effects))
        return next(((at, distance) for at, distance in distances if distance is not None), None)

    def steps_in(self, function: Scope) -> bool:
        return self._rank(function) is not None

    def nearest(self, functions: list[Scope]) -> list[Scope]:
        """Those of the functions that take a step, the surest and nearest first."""
        return sorted(filter(self.steps_in, functions), key=lambda function: self._rank(function) or ())

    def _find_below(self, site: Site) -> list[Way]:
        """The functions through which a call takes its step, the surest and nearest first."""
        if self._is_aside(site):
            return []
        ways = (way for way in self._calls.ways(site, with_passed=True) if self.steps_in(way.function))
        return sorted(ways, key=lambda way: self._rank(way.function) or ())

    def on_model(self, site: Site) -> bool:
        """Whether a step generates with a model, and does not only run a tool."""
        if step := self.direct(site):
            return step.does != "tool"
        below = self.below(site)
        return any(each.distance(below[0].function) is not None for each in self._models) if below else self.at(site)

    def runs_tools(self, site: Site) -> bool:
        return self._effects[-1].at(site)

    def path(self, site: Site) -> list[Site]:
        """The calls from `site` down to a step, which is a model call where there is one."""
        if self.direct(site) or not (below := self.below(site)):
            return [site]
        return [site, *below[0].through, *self.path_in(below[0].function)]

    def path_in(self, function: Scope) -> list[Site]:
        return next(each for each in self._effects if each.distance(function) is not None).path(function)

    def _classify(self, site: Site) -> Step | None:
        if handed := self._calls.handed_foreign(site):
            return self._catalogued(site, Callees(foreign=handed, is_listed=True))
        callees = self._calls.callees(site)
        if callees is BUILTIN or site.call.form == "jsx":
            return None
        if self._commands.runs_agent(site) or (self._declared and is_declared(self._declared, site, callees)):
            return Step("agent")
        if step := self._catalogued(site, callees):
            return None if _is_probe(site) else step
        if is_generated_call(site):
            return Step("model")
        does = self._naming.does(site, callees)
        return Step(does, by_name=True) if does and not _is_probe(site) else None

    def _catalogued(self, site: Site, callees: Callees) -> Step | None:
        for callee in callees.foreign if callees.is_listed and not callees.classes else ():
            if (known := callee.known).steps:
                fitting = (each for each in known.steps if self._is_given(site, each[1].given))
                library, entry = next((each for each in fitting if self._is_made(callee, each[1].task)), (None, None))
                if entry and not (entry.unless and self._mentions(site, entry.unless)):
                    return Step("tool" if entry.tool else "model", library)
            elif known.starts and (not known.starts[0][1].nodes or self._has_models(callees)):
                return Step("agent", known.starts[0][0])
        return Step("model") if self._requests.asks_model(site) and not _asks_for_nothing(site) else None

    def _is_made(self, callee: Foreign, tasks: tuple[str, ...]) -> bool:
        given = (each for made in callee.sites for each in self._calls.values.all(made.arguments, made.scope))
        literals = (each.expr.value for each in given if type(each) is Data and type(each.expr) is Const)
        return not tasks or any(each in tasks for each in literals)

    def _is_given(self, site: Site, wanted: Patterns) -> bool:
        given = self._calls.values.of(next(iter(site.arguments), None), site.scope) if wanted else ()
        return not wanted or any(value.known.fits(wanted) for value in foreign_in(given))

    def _has_models(self, callees: Callees) -> bool:
        """A graph library also runs graphs of plain functions."""
        files = self._calls.project.files
        homes = [files[site.scope.module.path] for callee in callees.foreign for site in callee.sites[:1]]
        return not homes or any(map(self._reaches_model, homes))

    def _find_model(self, home: File) -> bool:
        sites = (site for file in home.reach() for site in file.module.sites)
        return any(not self._starts_graph(site) and self.direct(site) for site in sites)

    def _starts_graph(self, site: Site) -> bool:
        return any(runner.nodes for known in self._calls.callees(site).known for _, runner in known.starts)

    def _mentions(self, site: Site, word: str) -> bool:
        words = [site.scope.symbol, *labels_of(site.scope.module.facts, site.arguments)]
        words += [text_of(key) for arg in site.call.keywords.values() for key in self._keys.of(arg, Frame(site.scope))]
        values = self._calls.values
        given = values.all([arg.of if isinstance(arg, Spread) else arg for arg in site.arguments], site.scope)
        given += values.elements(given)
        words += [str(each.expr.value) for each in given if isinstance(each, Data) and isinstance(each.expr, Const)]
        return any(word in each.lower() and " " not in each for each in words)


def _only_constructs(callees: Callees) -> bool:
    return bool(callees.classes) and all(each.name == "__init__" for each in (*callees.functions, *callees.passed))


def _options_sent(site: Site) -> list[tuple[str, Expr]]:
    scope = site.scope
    names = (each.id for each in scope.parts(*site.arguments) if type(each) is Name)
    changes = [change for name in names for change in scope.changes.get(name, ())]
    given = [*site.arguments, *(each.values[-1] for each in changes if each.how == "whole")]
    records = [each.call.keywords for each in (site, *scope.sites_in(*given)) if each is site or each.name == "dict"]
    records += (each.fields for each in scope.parts(*given) if type(each) is Record)
    options = [(name, value) for record in records for name, value in record.items()]
    options += ((each.member, each.values[-1]) for each in changes if each.how == "set")
    return options


def _token_caps(options: list[tuple[str, Expr]]) -> list[object]:
    return [value.value for name, value in options if type(value) is Const and named("token-caps", name)]


def _asks_for_nothing(site: Site) -> bool:
    """A request with room for no token counts its prompt, or loads the model."""
    return set(_token_caps(_options_sent(site))) == {0}


def _is_probe(site: Site) -> bool:
    """A fixed prompt with room for a word or two tests a key or a connection, and makes nothing."""
    scope, options = site.scope, _options_sent(site)
    prompts = [value for name, value in options if named("prompts-given", name)] or site.call.args[:1]
    # generate(prompt="", keep_alive=0) only loads or unloads a local model.
    if "keep_alive" in dict(options) and [getattr(each, "value", None) for each in prompts] == [""]:
        return True
    is_fixed = bool(prompts) and all(isinstance(each, (Const, Items, Record)) for each in scope.parts(*prompts))
    return is_fixed and any(type(cap) is int and cap <= FEW_TOKENS for cap in _token_caps(options))


def _tells_listeners(calls: Calls, site: Site) -> bool:
    """`for hook in hooks[event]: hook(...)`, over functions that are added to a registry while the program runs."""
    placed = place_of(site.call.callee) if site.in_loop else None
    if not placed or not any(bind.how == "loop" for bind in site.scope.names.get(placed[0], ())):
        return False
    if _is_threaded(site):
        return False
    is_method = site.receiver is not None and all(each.parent and each.parent.is_class for each in calls.runs(site))
    is_added = any(
        type(each) is Parameter and not each.is_own(site.scope) and each.function.name != "__init__"
        for each in calls.values.local.of(site.call.callee, site.scope)
    )
    held = calls.values.local.of(site.receiver, site.scope) if site.receiver and not is_added else ()
    return not is_method and (is_added or (any(type(each) is Instance for each in held) and len(calls.runs(site)) > 2))


def _is_on_named_tool(calls: Calls, site: Site) -> bool:
    """`tools.get_tool("glob").run(...)` is the program's own request, and seldom for the one tool that asks a model."""
    holder, scope = site.receiver, site.scope
    home = scope.declaring(holder.id) if type(holder) is Name else None
    held = [each.value for each in home.names.get(last_name(holder), ())] if home else [holder]
    if len(held) != 1 or type(held[0]) is not Result:
        return False
    lookup = scope.module.sites[held[0].call]
    if not named("finds-tool", lookup.name) or [type(each) for each in lookup.arguments] != [Const]:
        return False
    tools = [each for each in calls.values.of(holder, scope) if type(each) is Instance]
    return len(tools) != 1 or not tools[0].exact


def _is_threaded(site: Site) -> bool:
    """`draft = stage(draft)`: each of the functions works on what the one before it made."""
    return any(place_of(result) == place_of(arg) for result in site.targets for arg in site.arguments)


def _left_running(scope: Scope) -> set[Site]:
    """`self.task = create_task(self.serve())` starts a service, and its steps are not the caller's."""
    kept = (bind for bind in scope.facts.binds if isinstance(bind.target, Attr) and isinstance(bind.value, Result))
    starts = [scope.sites_in(bind.value) for bind in kept]
    return {site for calls in starts if named("submits", calls[0].name) for site in calls[1:]}
