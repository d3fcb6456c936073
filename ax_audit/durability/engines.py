"""Which functions a durable engine replays, and which of their steps it records."""

from collections.abc import Iterator
from functools import cached_property

from ax_audit.catalog import load_libraries
from ax_audit.catalog.schema import Engine, Library, Marks
from ax_audit.durability.setups import Options
from ax_audit.program.code import Scope, Site
from ax_audit.program.kinds import Foreign, foreign_in
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Imported, Result

_FARTHEST_CALLER = 4


class Engines:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._adapted: dict[str, bool] = {}

    @cached_property
    def _engines(self) -> list[tuple[Library, Engine]]:
        return [(library, library.engine) for library in load_libraries() if library.engine]

    def _marked(self, scope: Scope, part: str) -> Iterator[tuple[Library, list[Site]]]:
        """The engines for which a function is a `workflow` or a `unit`, with the calls that say so."""
        program, module = self._program, scope.module
        outer = scope.parent or scope
        decorators = [
            (each, at.parent or at)
            for at in (scope, outer)
            for each in at.facts.decorators
            if at is scope or at.is_class
        ]
        decorated = [value for each, at in decorators for value in foreign_in(program.values.of(each, at))]
        sites = module.sites_given.get(scope.index, []) + (module.sites_given.get(scope.name, []) if scope.name else [])
        bases = program.calls.classes.library_bases(outer) if outer.is_class else []
        for library, engine in self._engines:
            marks: Marks = getattr(engine, part)
            if library.language != module.language:
                continue
            directives = scope.facts.directives + (module.top.facts.directives if outer is module.top else ())
            given = [site for site in sites if _fits(program.calls.callees(site).foreign, library, marks.calls)]
            if given or _fits(decorated, library, marks.decorators):
                yield library, given + [module.sites[each.call] for each, _ in decorators if isinstance(each, Result)]
            elif (
                _fits(bases, library, marks.bases)
                or (marks.directive and marks.directive in directives)
                or (marks.module and scope.parent and (marks.module,) in program.project.files[module.path].foreign)
            ):
                yield library, []

    def unit_of(self, scope: Scope) -> Library | None:
        """The engine that runs a function as one unit."""
        if found := next(self._marked(scope, "unit"), None):
            return found[0]
        return next(filter(None, map(self.unit_called, self._program.calls.callers(scope))), None)

    def unit_called(self, site: Site) -> Library | None:
        for callee in self._program.calls.callees(site).foreign:
            if "unit" in callee.known.roles or self._program.calls.is_proxy(callee):
                return next(library for library, _ in callee.known.libraries if library.engine)
        return None

    def around(self, scope: Scope, depth: int = 0) -> tuple[Library, list[Site], bool] | None:
        """The engine that runs a function, the calls that declare its workflow, and whether it is inside a unit."""
        for each in scope.enclosing():
            if each.parent and (library := self.unit_of(each)):
                return library, [], True
            if found := next(self._marked(each, "workflow"), None):
                return *found, False
        named = next((each for each in scope.enclosing() if each.name), scope)
        callers = self._program.calls.callers(named) if depth < _FARTHEST_CALLER and named.parent else []
        above = [self.around(site.scope, depth + 1) for site in callers[:4] if site.scope is not named]
        return above[0] if above and all(above) else None

    def recording(self, scope: Scope, steps: list[Site]) -> Library | None:
        """The engine that records each of these steps of a function."""
        if not (found := self.around(scope)) or found[2]:
            return None
        library, declared, _ = found
        assert library.engine
        if not self._has(library.engine.workflow.needs, declared):
            return None
        is_recorded = all(self._is_unit(library.engine, site, declared) for site in steps)
        return library if is_recorded or self._has_adapter(scope) else None

    def _is_unit(self, engine: Engine, site: Site, declared: list[Site]) -> bool:
        path = self._program.steps.path(site)
        # A tool dispatcher is a step by its name, and may itself call the unit.
        for hop in path + [each for function in self._program.calls.runs(path[-1]) for each in function.sites]:
            marked = [] if hop is site else [sites for _, sites in self._marked(hop.scope, "unit")]
            for sites in [[hop], *marked] if self.unit_called(hop) else marked:
                if self._has(engine.unit.needs, sites + declared):
                    return True
        return False

    def _has(self, needs: tuple[str, ...], sites: list[Site]) -> bool:
        if not needs:
            return True
        options = Options(self._program, sites)
        is_volatile = any(
            value.known.fits(runner.store.volatile)
            for value in foreign_in(options.values(*needs))
            for library, _ in value.known.libraries
            for runner in library.runs
        )
        return any(options.given.get(name) for name in needs) and not is_volatile

    def _has_adapter(self, scope: Scope) -> bool:
        """An adapter is often set up where the worker starts, which need not import the workflow."""
        group = self._program.project.files[scope.module.path].group
        engines = {library.name for file in group.files for library in file.libraries if library.engine}
        return any(
            self._uses_adapter(library, engine)
            for library, engine in self._engines
            if library.name in engines and library.language == scope.module.language
        )

    def _uses_adapter(self, library: Library, engine: Engine) -> bool:
        key = f"{library.language} {library.name}"
        if key not in self._adapted:
            self._adapted[key] = any(
                _fits(list(self._library_names(file.module.top)), library, engine.adapters)
                for file in self._program.project.files.values()
                if engine.adapters and not file.source.is_test and any(each is library for each in file.libraries)
            )
        return self._adapted[key]

    def _library_names(self, top: Scope) -> Iterator[Foreign]:
        for bind in top.facts.binds:
            yield from foreign_in(self._program.values.of(bind.value, top)) if isinstance(bind.value, Imported) else ()
        yield from (callee for site in top.module.sites for callee in self._program.calls.callees(site).foreign)


def _fits(values: list[Foreign], library: Library, patterns: tuple[str, ...]) -> bool:
    return any(
        value.known.fits(patterns) and any(each is library for each, _ in value.known.libraries) for value in values
    )
