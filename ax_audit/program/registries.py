"""Decorators that file a function or class in a table, and return it as it was: `@register("name")`."""

from collections.abc import Iterator

from ax_audit.program.code import Scope
from ax_audit.program.expressions import last_name
from ax_audit.program.project import Project
from ax_audit.syntax.facts import Result


def decorated_by(project: Project, registrar: Scope) -> Iterator[Scope]:
    outer = registrar.parent
    name = outer.name if outer and outer.parent and not outer.is_class else registrar.name
    for module in project.mentioning(name, registrar.module):
        yield from (scope for scope in module.scopes if scope.facts.decorators and name in _decorators(scope))


def registrars_of(project: Project, function: Scope) -> Iterator[Scope]:
    for name in _decorators(function):
        for module in project.mentioning(name, function.module, defined=True):
            decorators = (scope for scope in module.scopes if scope.name == name)
            yield from (each for scope in decorators for each in (scope, *scope.children) if each.returned_params)


def _decorators(scope: Scope) -> list[str]:
    sites = scope.module.sites
    return [sites[each.call].name if isinstance(each, Result) else last_name(each) for each in scope.facts.decorators]
