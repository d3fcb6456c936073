"""What may this expression hold, whoever calls its function? Fills the evaluator's parameters in from every caller."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from ax_audit.catalog.lookup import is_mentioned, is_model_module, libraries_of, named
from ax_audit.database import Reachable, memo
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.arguments import default_of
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
    foreign_in,
    widened,
)
from ax_audit.resolve.project import Project
from ax_audit.resolve.values import Evaluator
from ax_audit.syntax.facts import Expr

LONGEST_PATH = 4
_UNKNOWN = Foreign("python", (OTHER,))


class _Held(NamedTuple):
    """What a parameter may be: the project's values, a library's, a member of another parameter, or an unseen one."""

    own: Values
    by_library: dict[tuple[str, tuple[str, ...]], Values]
    parts: Values
    is_outside: bool


class _Member(NamedTuple):
    """A member of whatever some parameters hold. Those that hold the same share it."""

    bits: int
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
        self.start_over()

    def start_over(self) -> None:
        """Forgets every answer, after more callers were found."""
        self._all = Reachable(self._expand_any)
        self._callable = Reachable(self._expand_callable)
        self._whole = Reachable(self._expand_whole)
        self._held = memo(self._find_held)
        self.given = memo(lambda parameter: _in_order(self._all.of([parameter])))
        self.callable = memo(lambda parameter: _in_order(self._callable.of([parameter])))

    def add_giver(self, function: Scope, site: Site, is_handed: bool = False) -> bool:
        """Says whether the call is a new one. A test gives arguments only to its own functions."""
        if site.scope.module.is_test and site.scope.module is not function.module:
            return False
        known = self.givers.setdefault(function, {})
        is_new = site not in known
        known.setdefault(site, is_handed)
        return is_new

    def filled_in(self, parameter: Parameter, site: Site) -> Values:
        if (found := self._filled.get((parameter, site))) is None:
            is_handed = self.givers.get(parameter.function, {}).get(site, False)
            found = self._filled[parameter, site] = self.local.filled_in(parameter, site, is_handed)
        return found

    def _expand(self, parameter: Parameter) -> tuple[list[Value], list[Parameter]]:
        """What the callers give a parameter, and their own parameters that they pass on."""
        function, local = parameter.function, self.local
        givers, decorated = self.givers.get(function, ()), self.decorated.get(function, ())
        found = [value for site in givers for value in self.filled_in(parameter, site)]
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
            return self._expand_member(node)
        if not node.path:
            return self._expand(node)
        bits = self._whole.bits([root := Parameter(node.function, node.name)])
        return [root] if self._held(bits).is_outside else [], [_Member(bits, node.path, _is_through_data(node))]

    def _expand_callable(self, node: Parameter | _Member) -> tuple[list[Value], Sequence[Parameter | _Member]]:
        """For the call graph. It keeps only what can be called, and one value for all unknown libraries."""
        values, passed_on = self._expand_any(node)
        kept = (each for each in values if not isinstance(each, Data | Part))
        return [_UNKNOWN if type(each) is Foreign and _is_unknown(each) else each for each in kept], passed_on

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
        held, path = self._held(member.bits), member.path
        name = next((step for step in reversed(path) if type(step) is str), "")
        is_data = member.is_data or len(path) > 2
        heads = [head for head in held.by_library if is_mentioned(*head, name) or _is_other_model(*head)]
        found = [*self._along(held.own, path)]
        found += (each for head in heads for each in self._along(held.by_library[head], path))
        passed_on = [each for each in found if type(each) is Parameter and len(each.path) <= len(path) - is_data]
        passed_on = passed_on if len(passed_on) <= WIDEST else []
        if not is_data:
            parts = (each for each in self._along(held.parts, path) if type(each) is Parameter)
            passed_on += (each for each in parts if len(each.path) <= LONGEST_PATH)
        unknown = [_UNKNOWN] if len(heads) < len(held.by_library) else []
        return [*unknown, *(each for each in found if type(each) is not Parameter)], passed_on

    def _along(self, values: Values, path: tuple[str | Site, ...]) -> Values:
        """Many parameters hold the same values, and many paths start alike."""
        return reduce(self._step, path, values)

    def _find_held(self, bits: int) -> _Held:
        found = _in_order(self._whole.items(bits))
        by_library: dict[tuple[str, tuple[str, ...]], list[Value]] = {}
        for each in foreign_in(found):
            by_library.setdefault((each.language, each.path[:3]), []).append(each)
        given = [each for each in found if type(each) is Parameter]
        parts = tuple(each for each in given if each.path)
        own = tuple(each for each in found if not isinstance(each, Parameter | Foreign))
        # A parameter that is given members of very many things takes data, and no one kind of object.
        libraries = {head: tuple(values) for head, values in by_library.items()}
        return _Held(own, libraries, parts if len(parts) <= WIDEST else (), len(parts) < len(given))

    def _expand_whole(self, parameter: Parameter) -> tuple[list[Value], list[Parameter]]:
        values, passed_on = self._expand(parameter)
        return [*values, *(each for each in passed_on if each.path)], [each for each in passed_on if not each.path]

    def settled(self, values: Values) -> Values:
        return widened(self._each_settled(values)) if Parameter in map(type, values) else values

    def _each_settled(self, values: Values) -> Iterator[Value]:
        for value in values:
            yield from self.given(value) if type(value) is Parameter else (value,)

    def of(self, expr: Expr | None, scope: Scope) -> Values:
        return self.settled(self.local.of(expr, scope))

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


def _is_other_model(language: str, head: tuple[str, ...]) -> bool:
    """A model's client that the catalogue lacks."""
    return is_model_module(head[0]) and not libraries_of(language, head)


def _is_unknown(value: Foreign) -> bool:
    known = value.known
    return not (known.steps or known.access or known.roles or known.builds or known.starts or value.is_object) and (
        known.is_library or not is_model_module(value.path[0])
    )


def _in_order(values: list[Value]) -> Values:
    """The same order, whichever question first met each value."""
    return widened(sorted(values, key=_rank) if len(values) > 1 else values)


def _rank(value: Value) -> tuple[tuple[str, int], str]:
    if type(value) is Foreign:
        return value.sites[0].order if value.sites else ("", 0), ".".join(value.path)
    home = value if type(value) is Scope else value.of if type(value) is Instance else getattr(value, "scope", None)
    if type(value) is Parameter:
        return value.function.order, ".".join(each for each in (value.name, *value.path) if type(each) is str)
    return home.order if home else ("", 0), ""
