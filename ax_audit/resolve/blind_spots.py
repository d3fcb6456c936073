"""Imports behind which steps or stores may hide."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import is_model_module, libraries_of, named
from ax_audit.flow.code import Module, Site
from ax_audit.flow.expressions import place_of
from ax_audit.model import BlindSpot
from ax_audit.resolve.project import File, Project
from ax_audit.syntax.facts import Bind, Imported


def missing_import(project: Project, site: Site) -> Bind | None:
    """The import that a call goes through, if that looks local and names no file."""
    if not (placed := place_of(site.call.callee)) or not (home := site.scope.declaring(placed[0])):
        return None
    for bind in home.names.get(placed[0], ()):
        if isinstance(bind.value, Imported) and project.imports.is_missing(home.module.path, bind.value.module):
            return bind
    return None


def unresolved_imports(project: Project, module: Module) -> Iterator[BlindSpot]:
    called = (missing_import(project, site) for site in module.sites if site.in_loop and site.call.form == "call")
    for name, line in dict.fromkeys(
        (bind.value.module, bind.line) for bind in called if bind and isinstance(bind.value, Imported)
    ):
        message = f"`{name}` names no file that was read, and is called in a loop: a step or a save there is not seen"
        yield BlindSpot(module.path, line, "unresolved-import", message)


def unknown_libraries(project: Project, files: list[File]) -> Iterator[BlindSpot]:
    """Once for each package, at its first import."""
    seen: set[str] = set()
    for file in files:
        for path in file.foreign:
            package = "/".join(path[0].split("/")[: 1 + path[0].startswith("@")])
            if package not in seen and _looks_like_agents(package) and not libraries_of(file.language, path[:4]):
                imports = (bind for scope in file.module.scopes for bind in scope.facts.binds)
                lines = [
                    each.line
                    for each in imports
                    if isinstance(each.value, Imported) and each.value.module.startswith(package)
                ]
                if (
                    lines
                    and project.resolve(file.path, path[0]) is None
                    and not project.imports.is_missing(file.path, path[0])
                ):
                    seen.add(package)
                    message = f"no rule covers `{package}`, so its steps count only where their names give them away"
                    yield BlindSpot(file.path, lines[0], "unknown-library", message)


def _looks_like_agents(package: str) -> bool:
    name = "_".join(filter(None, package.replace("@", "").replace("/", "-").split("-")))
    return (is_model_module(package) or named("agent-packages", name)) and not named("support-packages", name)
