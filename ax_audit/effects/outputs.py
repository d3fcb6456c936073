"""What the result of one call depends on: a step, a read, the callee's summary, or what a library is given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from ax_audit.catalog.lookup import named
from ax_audit.effects.sources import CALLED, Path, Returned, Source, Sources, below, selecting
from ax_audit.effects.steps import Steps
from ax_audit.effects.stores import Access, Stores
from ax_audit.effects.touches import Touches
from ax_audit.effects.vastness import Vastness
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name
from ax_audit.resolve.calls import Calls
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Attr, Const, Expr


class Depending(Protocol):
    """What this part asks of the whole."""

    summary: Callable[[Scope, Path], tuple[Source, ...]]
    result: Callable[[Site, Path], tuple[Source, ...]]

    def of(self, expr: Expr, scope: Scope, path: Path = ()) -> Sources: ...
    def all(self, exprs: Iterable[Expr | None], scope: Scope, path: Path = ()) -> list[Source]: ...
    def whole(self, parts: Sequence[Expr], scope: Scope) -> list[Source]: ...
    def filled_in(self, sources: Sources, function: Scope, site: Site, filled: set[object]) -> Iterator[Source]: ...


class Outputs:
    def __init__(
        self, calls: Calls, steps: Steps, stores: Stores, touches: Touches, vastness: Vastness, values: Depending
    ) -> None:
        self._calls = calls
        self._steps = steps
        self._stores = stores
        self._touches = touches
        self._is_vast = vastness.is_vast
        self._values = values

    def of(self, site: Site, path: Path) -> Iterator[Source]:
        scope, callees = site.scope, self._calls.callees(site)
        if self._steps.direct(site):
            yield Source(site, path)
        elif (access := self._stores.access(site)) and access.reads:
            yield from self._read(access, path)
        elif callees.classes:
            if path and path[0] in site.call.keywords:
                yield from self._values.of(site.call.keywords[path[0]], scope, path[1:])
            else:
                spreads = (arg for arg in site.call.args if type(arg) is facts.Spread or not callees.functions)
                yield from self._values.all(spreads, scope, path) if path else self._values.whole(site.arguments, scope)
        elif functions := callees.functions + (callees.passed if site.receiver else []):
            filled: set[object] = set()
            for function in functions:
                yield from self._from_function(function, site, path, filled)
        else:
            yield from self._from_library(site, path)

    def _from_function(self, function: Scope, site: Site, path: Path, filled: set[object]) -> Sources:
        path = () if named("scalars", last_name(function.facts.returns)) else path[:1]
        if not self._is_vast(function):
            return self._values.filled_in(self._values.summary(function, path), function, site, filled)
        if self._steps.steps_in(function):
            return [Source(site, path), Source(Returned(function), path)]
        return [Source(Returned(function), path), *self._values.all(site.arguments, site.scope)]

    def _read(self, access: Access, path: Path) -> Iterator[Source]:
        touch, site = self._touches.at(access), access.site
        yield Source(touch, path, access.selects)
        # A query may hold others, and a file may be the newest of a listing or be named by another.
        if access.kind == "table":
            yield from selecting(self._values.all(site.operands, site.scope))
        elif not any(type(part) is str for key in touch.keys for part in key):
            yield from self._values.all(access.key, site.scope)

    def _from_library(self, site: Site, path: Path) -> Iterator[Source]:
        scope, name, args = site.scope, site.name, site.arguments
        if name == "Promise":
            # new Promise((resolve) => readFile(path, (error, data) => resolve(data)))
            for executor in self._calls.given(site):
                for inner in (each for part in executor.family() for each in part.sites):
                    if executor.params.get(inner.name) == 0:
                        yield from self._values.all(inner.arguments, inner.scope, path)
                    elif self._stores.access(inner):
                        yield from self._values.result(inner, path)
            return
        literal = args[0].value if args and type(args[0]) is Const else None
        if site.receiver and type(literal) is str and named("element-of-receiver", name):
            yield from self._values.of(Attr(site.receiver, literal), scope, path)
            yield from self._values.all(args[1:], scope, path)
            return
        is_same = any(
            named(topic, name) for topic in ("same-receiver", "same-arguments", "element-of-receiver", "converts")
        )
        kept = path if is_same else ()
        is_looked_up = site.receiver and (named("element-of-receiver", name) or named("selects", name))
        given = (
            self._values.all(args, scope, () if is_looked_up else kept)
            if not path or named("selects", name) or not is_looked_up
            else []
        )
        for function in self._calls.handed(site):
            given += self._values.summary(function, path if name in ("map", "then") else ())
        yield from selecting(given) if named("selects", name) else given
        if site.receiver:
            # cursor.execute(query), then cursor.fetchall()
            earlier = (each for each in scope.sites if each.name == "execute" and each.index < site.index)
            for each in list(earlier)[-1:] if name.startswith("fetch") else ():
                yield from self._values.result(each, path)
            if name != "map" or not path:
                yield from self._values.of(site.receiver, scope, kept)
        elif self._calls.callees(site).parameters:
            yield from self._values.of(site.call.callee, scope, below(CALLED, path))
