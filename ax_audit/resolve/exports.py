"""Which assignments an imported name comes from, through any number of modules that pass it on."""

from posixpath import dirname

from ax_audit.database import closure
from ax_audit.flow.code import Module
from ax_audit.resolve.project import Project


def exporters(project: Project, path: str, name: str) -> list[Module]:
    """The modules whose top level binds a name: the one at `path`, or else those that it takes every name from."""

    def passed_on(module: Module) -> list[Module]:
        return project.starred(module) if name not in module.top.names and name != "default" else []

    if not name or not (file := project.files.get(path)):
        return []
    home = file.module
    found = [module for module in closure([home], passed_on) if name in module.top.names]
    if not found and "__getattr__" in home.top.names:
        # A package that imports its members when they are first asked for.
        members = (scope for scope in project.index(home).scopes_named(name) if name in scope.module.top.names)
        found = [scope.module for scope in members if scope.module.path.startswith(dirname(path))]
    return found
