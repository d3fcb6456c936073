"""What may this expression hold, whoever calls its function? Fills the evaluator's parameters in from every caller."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from ax_audit.catalog.lookup import is_model_module, named
from ax_audit.database import Reachable, Table, forget, memo
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.arguments import default_of
from ax_audit.resolve.holders import Holders, is_holder
from ax_audit.resolve.kinds import (
    OTHER,
    WIDEST,
    Data,
    Foreign,
    Instance,
    Parameter,
    Part,
    Value,
    Values,
    widened,
)
from ax_audit.resolve.project import Project
from ax_audit.resolve.values import Evaluator
from ax_audit.syntax.facts import Expr

LONGEST_PATH = 4
_UNKNOWN = Foreign("python", (OTHER,))


class _Member(NamedTuple):
    """A member of whatever some parameters hold: values, and members of other parameters. Many share one."""

    values: int
    parts: int
    path: tuple[str | Site, ...]
    is_data: bool


class Bindings:
    """A `Parameter` that is left in an answer is one that no scanned code gives."""

    def __init__(self, project: Project, local: Evaluator) -> None:
        self._project = project
        self.local = local
        # The calls that give each function its arguments, and whether a library makes the call for them.
        self.givers: dict[Scope, dict[Site, bool]] = {}
        # The functions and classes that each decorator is given.
        self.decorated: dict[Scope, list[Scope]] = {}
        self._filled: dict[tuple[Parameter, Site], Values] = {}
        self._step = memo(lambda values, step: local.along(values, (step,)))
        self._all = Reachable(self._expand_any)
        self._callable = Reachable(self._expand_callable)
        self._whole = Reachable(self._expand_whole)
        self._holders = Holders(self._whole)
        # What is worked out from bits, or from the number of a function's callers, outlasts a new round.
        self._expanded = memo(self._find_expanded)
        self._member = memo(self._expand_member)
        self._ranks, self._is_unknown = Table(_rank), Table(_is_unknown)
        self._ordered = memo(lambda among, bits: self._in_order(among.items(bits)))
        self.start_over()

    def start_over(self) -> None:
        """Forgets what each parameter holds, after more callers were found."""
        for each in (self._all, self._callable, self._whole):
            each.start_over()
        self.given = memo(lambda parameter: self._ordered(self._all, self._all.bits([parameter])))
        self.callable = memo(lambda parameter: self._ordered(self._callable, self._callable.bits([parameter])))

    def forget(self) -> None:
        """Frees what only led to the answers so far."""
        forget(self._step, self._member, self._expanded, self._ordered)
        self._ranks.clear()
        self._is_unknown.clear()

    def add_giver(self, function: Scope, site: Site, is_handed: bool = False) -> bool:
        """Says whether the call is a new one. A test gives arguments only to its own functions."""
        if site.scope.module.is_test and site.scope.module is not function.module:
            return False
        known = self.givers.setdefault(function, {})
        is_new = site not in known
        known.setdefault(site, is_handed)
        return is_new

    def is_handed(self, function: Scope, site: Site) -> bool:
        """Whether a call gives a function to a library, which then calls it."""
        return self.givers.get(function, {}).get(site, False)

    def filled_in(self, parameter: Parameter, site: Site) -> Values:
        if (found := self._filled.get((parameter, site))) is None:
            is_handed = self.is_handed(parameter.function, site)
            found = self._filled[parameter, site] = self.local.filled_in(parameter, site, is_handed)
        return found

    def _expand(self, parameter: Parameter) -> tuple[list[Value], list[Parameter]]:
        """What the callers give a parameter, and their own parameters that they pass on."""
        return self._expanded(parameter, len(self.givers.get(parameter.function, ())))

    def _find_expanded(self, parameter: Parameter, _: int) -> tuple[list[Value], list[Parameter]]:
        function, local = parameter.function, self.local
        givers, decorated = self.givers.get(function, ()), self.decorated.get(function, ())
        found = list(dict.fromkeys(value for site in givers for value in self.filled_in(parameter, site)))
        outside: list[Value] = []
        if decorated and function.params.get(parameter.name) == 0:
            found += decorated
        elif not givers:
            found = list(local.of(default_of(function, parameter.name), function.parent or function))
            outside = [parameter]
        passed_on = [value for value in found if type(value) is Parameter and len(value.path) <= LONGEST_PATH]
        return outside + [value for value in found if type(value) is not Parameter], passed_on

    def _expand_any(self, node: Parameter | _Member) -> tuple[list[Value], Sequence[Parameter | _Member]]:
        if isinstance(node, _Member):
            return self._member(node)
        if not node.path:
            return self._expand(node)
        bits = self._whole.bits([root := Parameter(node.function, node.name)])
        holders, path = self._holders, node.path
        if _is_through_data(node) and holders.is_data(bits):
            # What every dictionary has is the dictionary's own, where there are so many.
            return [_UNKNOWN], []
        foreign, has_unknown = holders.foreign(bits, next((step for step in reversed(path) if type(step) is str), ""))
        is_data = len(path) > 2 or _is_through_data(node)
        parts = 0 if is_data else holders.parts(bits)
        # A parameter that is given members of very many things takes data, and no one kind of object.
        member = _Member(
            holders.own(bits, path[0]) | foreign, parts if parts.bit_count() <= WIDEST else 0, path, is_data
        )
        return [root] * holders.has_outside(bits) + [_UNKNOWN] * has_unknown, [
            member
        ] if member.values or member.parts else []

    def _expand_callable(self, node: Parameter | _Member) -> tuple[list[Value], Sequence[Parameter | _Member]]:
        """For the call graph. It keeps only what can be called, and one value for all unknown libraries."""
        values, passed_on = self._expand_any(node)
        kept = [each for each in values if type(each) is not Data and type(each) is not Part]
        return [_UNKNOWN if type(each) is Foreign and self._is_unknown[each] else each for each in kept], passed_on

    def is_bag(self, parameter: Parameter) -> bool:
        """Whether a parameter, or the one that it is a member of, is given many different lists and records."""
        return self._holders.is_data(self._whole.bits([Parameter(parameter.function, parameter.name)]))

    def may_be_function(self, value: Value) -> bool:
        """Whether a callee is likely to be the project's own code, going by the members that lead to it."""
        if type(value) is not Parameter:
            return type(value) is Scope
        name = value.path[-1] if value.path else None
        is_member = isinstance(name, str) and name.isidentifier()
        return not _is_through_data(value) and (
            not is_member or self._project.index(value.function.module).defines(str(name))
        )

    def _expand_member(self, member: _Member) -> tuple[list[Value], list[Parameter]]:
        path = member.path
        found = self._along(member.values, path)
        passed_on = [each for each in found if type(each) is Parameter and len(each.path) <= len(path) - member.is_data]
        passed_on = passed_on if len(passed_on) <= WIDEST else []
        parts = (each for each in self._along(member.parts, path) if type(each) is Parameter)
        passed_on += (each for each in parts if len(each.path) <= LONGEST_PATH)
        return [each for each in found if type(each) is not Parameter], passed_on

    def _along(self, bits: int, path: tuple[str | Site, ...]) -> Values:
        """Many parameters hold the same values, and many paths start alike."""
        return reduce(self._step, path, self._ordered(self._whole, bits)) if bits else ()

    def _expand_whole(self, parameter: Parameter) -> tuple[list[Value], list[Parameter]]:
        values, passed_on = self._expand(parameter)
        return [*filter(is_holder, values), *(each for each in passed_on if each.path)], [
            each for each in passed_on if not each.path
        ]

    def _in_order(self, values: list[Value]) -> Values:
        """The same order, whichever question first met each value."""
        return widened(sorted(values, key=self._ranks.__getitem__) if len(values) > 1 else values)

    def settled(self, values: Values) -> Values:
        return widened(self._each_settled(values)) if Parameter in map(type, values) else values

    def _each_settled(self, values: Values) -> Iterator[Value]:
        for value in values:
            yield from self.given(value) if type(value) is Parameter else (value,)

    def of(self, expr: Expr | None, scope: Scope) -> Values:
        return self.settled(self.local.of(expr, scope))

    def objects(self, expr: Expr | None, scope: Scope) -> Iterator[Value]:
        """`of`, without the literals that callers give, which are most of the work."""
        for value in self.local.of(expr, scope):
            yield from self.callable(value) if type(value) is Parameter else (value,)

    def all(self, exprs: Sequence[Expr], scope: Scope) -> Values:
        return self.settled(self.local.all(exprs, scope))

    def members(self, values: Values, name: str) -> Values:
        return self.settled(self.local.members(values, name))

    def elements(self, values: Values) -> Values:
        return self.settled(self.local.elements(values))

    def returned(self, function: Scope) -> Values:
        return self.settled(self.local.returned(function))


def _is_through_data(value: Value) -> bool:
    """`options.get(...)`, and `options.get("client").send(...)`."""
    return type(value) is Parameter and any(type(step) is str and named("plain-methods", step) for step in value.path)


def _is_unknown(value: Foreign) -> bool:
    known = value.known
    return not (known.is_listed or value.is_object) and (known.is_library or not is_model_module(value.path[0]))


def _rank(value: Value) -> tuple[tuple[str, int], str]:
    if type(value) is Foreign:
        return value.sites[0].order if value.sites else ("", 0), ".".join(value.path)
    home = value if type(value) is Scope else value.of if type(value) is Instance else getattr(value, "scope", None)
    if type(value) is Parameter:
        return value.function.order, ".".join(each for each in (value.name, *value.path) if type(each) is str)
    return home.order if home else ("", 0), ""
