"""Which calls are steps: what the callee does comes first, then the catalogue, and its name last."""

from dataclasses import dataclass

from ax_audit.catalog.lookup import expression, is_model_module, named, snake
from ax_audit.catalog.schema import Library, Patterns
from ax_audit.program.arguments import ITERATING
from ax_audit.program.calls import Callees, Calls
from ax_audit.program.code import LOOPS, Module, Scope, Site
from ax_audit.program.declared import is_declared
from ax_audit.program.effects import Effect
from ax_audit.program.expressions import is_this, last_name, spell, words_of
from ax_audit.program.keys import Keys, text_of
from ax_audit.program.kinds import Data, Foreign, foreign_in
from ax_audit.program.origins import Frame
from ax_audit.syntax.facts import Attr, Const, Index, Items, Name, Record, Result, Spread

_FARTHEST, _FARTHEST_TOOL = 14, 2


@dataclass(frozen=True, slots=True)
class Step:
    """`does` is `model` for one plain model call, `agent` for what may take several, or `tool`."""

    does: str
    library: Library | None = None
    by_name: bool = False


class Steps:
    def __init__(self, calls: Calls, keys: Keys) -> None:
        self._calls = calls
        self._keys = keys
        self._entered: dict[Site, list[Scope]] = {}
        self._at: dict[Site, bool] = {}
        self._direct: dict[Site, Step | None] = {}
        self._candidates: dict[Module, dict[Site, None]] = {}
        self._sources: dict[object, list[Site]] = {}
        self.any = self._effect(("model", "agent", "tool"), _FARTHEST)
        self.models = self._effect(("model", "agent"), _FARTHEST)
        self.tools = self._effect(("tool",), _FARTHEST_TOOL)

    def _effect(self, kinds: tuple[str, ...], farthest: int) -> Effect:
        def sources(module: Module) -> list[Site]:
            return [site for site in self._steps_beside(module) if (step := self.direct(site)) and step.does in kinds]

        return Effect(sources, self._entering, self._group_of, farthest)

    def _group_of(self, module: Module) -> object:
        return module if module.is_test else self._calls.project.files[module.path].group

    def _steps_beside(self, module: Module) -> list[Site]:
        """The direct steps of a group of files. A test stands apart."""
        if (group := self._group_of(module)) not in self._sources:
            modules = [module] if module.is_test else self._calls.project.modules_beside(module)
            sites = (site for each in modules for site in self.candidates(each))
            self._sources[group] = list(filter(self.direct, sites))
        return self._sources[group]

    def candidates(self, module: Module) -> dict[Site, None]:
        """The calls that could be a step, or set one up."""
        if module not in self._candidates:
            group = self._calls.project.files[module.path].group
            self._candidates[module] = {
                site: None
                for name, sites in module.sites_named.items()
                if (not named("never-steps", name) or group.names_step(name)) and not named("collection-methods", name)
                for site in sites
                if self._may_matter(site)
            }
        return self._candidates[module]

    def _entering(self, function: Scope) -> list[Site]:
        return [
            site
            for site in self._calls.callers(function)
            if function in self.entered(site) and not _is_left_running(site)
        ]

    def entered(self, site: Site) -> list[Scope]:
        """The functions whose steps count for every caller of the function that holds `site`."""
        if (found := self._entered.get(site)) is None:
            is_plain = named("collection-methods", site.name) and site.receiver and not is_this(site.receiver)
            is_opaque = is_plain or self._calls.calls_parameter(site)
            found = self._calls.invoked(site) if is_opaque else self._calls.runs(site)
            self._entered[site] = found = [] if self.direct(site) or named("broadcasts", site.name) else found
        return found

    def _may_matter(self, site: Site) -> bool:
        """Whether a call could be a step itself. Working out a callee is costly, and its name rules most calls out."""
        name, module = site.name, site.scope.module
        if named("collection-methods", name) or named("broadcasts", name):
            return False
        group = self._calls.project.files[module.path].group
        if group.names_step(name) or _is_asking(site):
            return True
        if site.receiver and not is_this(site.receiver):
            is_agent = named("agents", _holder(site)) and not named("housekeeping", name)
            return is_agent and not self._calls.first.callees(site).functions
        # complete = client.chat.completions.create
        if not site.receiver and not site.scope.declaring(name):
            return False
        if any(map(group.names_step, module.originals(name))):
            return True
        if not (group.may("step", "__call__") and site.is_indirect):
            return False
        is_named = named("callable-objects", name) or named("models", name)
        return is_named or any(known.is_library for known in self._calls.first.callees(site).known)

    def at(self, site: Site) -> bool:
        """Whether a call takes a step, also as a call of whatever a variable or parameter may be."""
        if (found := self._at.get(site)) is None:
            found = self.models.at(site) or self.tools.at(site)
            # The search from the steps does not climb into tests, nor through a parameter.
            if not found and (site.scope.module.is_test or site.is_indirect) and _may_repeat(site):
                below = self.below(site)
                found = bool(self.models.nearest(below) or self.tools.nearest(below))
            self._at[site] = found
        return found

    def below(self, site: Site) -> list[Scope]:
        return self._calls.runs(site) if self._calls.calls_parameter(site) else self.entered(site)

    def path(self, site: Site) -> list[Site]:
        """The calls from `site` down to a step, which is a model call where there is one."""
        for effect in (self.models, self.any):
            if nearest := effect.nearest(self.below(site)):
                return [site, *effect.path(nearest[0])]
        return [site]

    def direct(self, site: Site) -> Step | None:
        if site not in self._direct:
            self._direct[site] = self._classify(site) if self._may_matter(site) else None
        return self._direct[site]

    def _classify(self, site: Site) -> Step | None:
        if site.call.form == "jsx":
            return None
        callees = self._calls.callees(site)
        if is_declared(self._calls.project.settings.steps, site, callees):
            return Step("agent")
        if step := self._catalogued(site, callees):
            return step
        # run_tool(["git", "status"]) starts a program.
        is_command = any(isinstance(arg, Items) for arg in site.call.args[:1])
        if (
            named("tool-dispatch", site.name)
            and not site.name[:1].isupper()
            and not is_command
            and not _only_shows(site, callees)
        ):
            return Step("tool", by_name=True)
        if named("runs-agent", site.name) and not callees.functions and any(map(_is_agent_object, callees.foreign)):
            return Step("agent", by_name=True)
        if callees.is_open:
            return self._by_vocabulary(site, callees)
        return None

    def _catalogued(self, site: Site, callees: Callees) -> Step | None:
        for known in callees.known if not callees.classes else ():
            if known.steps:
                library, entry = next(
                    (each for each in known.steps if self._is_given(site, each[1].given)), (None, None)
                )
                if entry and not (entry.unless and self._mentions(site, entry.unless)):
                    return Step("tool" if entry.tool else "model", library)
            elif known.starts and (not known.starts[0][1].nodes or self._has_models(callees)):
                return Step("agent", known.starts[0][0])
            elif known.access and known.access.does == "request" and self._asks_model(site):
                return Step("model")
        return None

    def _is_given(self, site: Site, wanted: Patterns) -> bool:
        given = self._calls.values.of(next(iter(site.arguments), None), site.scope) if wanted else ()
        return not wanted or any(value.known.fits(wanted) for value in foreign_in(given))

    def _has_models(self, callees: Callees) -> bool:
        """A graph library also runs graphs of plain functions."""
        files = self._calls.project.files
        homes = [files[site.scope.module.path] for callee in callees.foreign for site in callee.sites[:1]]
        reached = sorted({file for home in homes for file in home.reach}, key=lambda file: file not in homes)
        sites = (site for file in reached for site in self.candidates(file.module))
        return not homes or any(not self._starts_graph(site) and self.direct(site) for site in sites)

    def _starts_graph(self, site: Site) -> bool:
        return any(runner.nodes for known in self._calls.callees(site).known for _, runner in known.starts)

    def _mentions(self, site: Site, word: str) -> bool:
        words = [site.scope.symbol, *words_of(site.scope.module.facts, site.arguments)]
        words += [text_of(key) for arg in site.call.keywords.values() for key in self._keys.of(arg, Frame(site.scope))]
        values = self._calls.values
        given = values.all([arg.of if isinstance(arg, Spread) else arg for arg in site.arguments], site.scope)
        given += values.elements(given)
        words += [str(each.expr.value) for each in given if isinstance(each, Data) and isinstance(each.expr, Const)]
        return any(word in each.lower() and " " not in each for each in words)

    def _asks_model(self, site: Site) -> bool:
        """Whether an HTTP request goes to a model, by its address or by the shape of its body."""
        project, frame = self._calls.project, Frame(site.scope)
        home = project.files[site.scope.module.path]
        if not any(file.asks_models for file in (home, *home.imports, *project.importers(home.module))):
            return False
        options = [site.call.keywords, *(arg.fields for arg in site.call.args[:1] if isinstance(arg, Record))]
        addresses = [*site.call.args[:2], *(each["url"] for each in options if "url" in each)]
        urls = [text_of(key) for address in addresses for key in self._keys.of(address, frame)]
        if any(expression("other-endpoints").search(url) for url in urls) or site.name in ("get", "head"):
            return False
        if any(expression("model-endpoints").search(url) for url in urls):
            return True
        if any(url.startswith("/") for url in urls) or "embed" in site.scope.symbol.lower():
            return False
        fields: set[str] = set()
        for part in site.scope.parts(*site.arguments):
            for value in self._calls.values.of(part, site.scope) if isinstance(part, Name | Record | Result) else ():
                fields.update(value.expr.fields if isinstance(value, Data) and isinstance(value.expr, Record) else ())
        return {"model", "messages"} <= fields

    def _by_vocabulary(self, site: Site, callees: Callees) -> Step | None:
        facts = site.scope.module.facts
        if named("model-calls", site.name) and not site.name[:1].isupper():
            return Step("model", by_name=True)
        if site.receiver is None:
            return None
        # A model client that the catalogue lacks.
        if named("model-verbs", site.name) and any(
            each.was_called and is_model_module(each.path[0]) for each in callees.foreign
        ):
            return Step("model", by_name=True)
        receiver = _holder(site)
        owners = [receiver, *(name for each in callees.foreign for name in each.path[:-1])]
        if _is_asking(site) and any(map(is_model_module, owners)):
            return Step("model", by_name=True)
        path = spell(facts, site.call.callee)
        if expression("model-paths").search(path) or (
            expression("likely-model-paths").search(path) and _names_model(site)
        ):
            return Step("model", by_name=True)
        if named("agents", receiver) and not named("housekeeping", site.name) and site.name[:1].islower():
            return None if self._calls.reachable_methods(site) else Step("agent", by_name=True)
        if named("models", receiver) and named("generates", site.name):
            return Step("model", by_name=True)
        return None


def _is_agent_object(callee: Foreign) -> bool:
    """An object of a library's class that is named as an agent, and that the catalogue says nothing of."""
    made_from = [name for name in callee.path[1:-1] if name[:1].isupper()]
    is_listed = callee.known.steps or callee.known.starts or callee.known.roles
    return callee.was_called and not is_listed and bool(made_from) and named("agent-classes", made_from[-1])


def _only_shows(site: Site, callees: Callees) -> bool:
    """`printer.tool_call(event)`: named for the thing and not for running it, and it returns nothing."""
    returns = (each.value for function in callees.functions for each in function.facts.exits)
    return snake(site.name).startswith("tool") and bool(callees.functions) and not any(returns)


def _is_left_running(site: Site) -> bool:
    """`self.task = create_task(self.serve())` starts a service, and its steps are not the caller's."""
    kept = (
        bind.value
        for bind in site.scope.facts.binds
        if isinstance(bind.target, Attr) and isinstance(bind.value, Result)
    )
    starts = (site.scope.sites_in(value) for value in kept)
    return any(named("submits", calls[0].name) and site in calls[1:] for calls in starts)


def _is_asking(site: Site) -> bool:
    return ("prompt" in site.call.keywords or "messages" in site.call.keywords) and named("asking-verbs", site.name)


def _names_model(site: Site) -> bool:
    return "model" in site.call.keywords or any(
        isinstance(arg, Record) and "model" in arg.fields for arg in site.call.args
    )


def _holder(site: Site) -> str:
    """The name of what a method is called on: `agent`, also in `agents[0]` and `make_agent()`."""
    holder = site.receiver
    if isinstance(holder, Index):
        return last_name(holder.of).removesuffix("s")
    return site.scope.module.sites[holder.call].name if isinstance(holder, Result) else last_name(holder)


def _may_repeat(site: Site) -> bool:
    scope = site.scope
    if any(block.kind in LOOPS for block in scope.blocks_around(site.call.block)):
        return True
    return scope.is_inline and any(each.name in ITERATING for each in scope.module.sites_given.get(scope.index, ()))
