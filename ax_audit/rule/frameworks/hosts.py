"""Whether something else runs a framework's object or a workflow, and supplies its store."""

from collections.abc import Iterator, Sequence
from posixpath import dirname

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.model import Place
from ax_audit.resolve.imports.manifests import beside, strings, table
from ax_audit.resolve.kinds import Namespace, Values, foreign_in, functions_in
from ax_audit.runs.frameworks.setups import Setup


def host_of(setup: Setup) -> Place | None:
    """The class or the manifest's entry by which a host runs the object."""
    program, host = setup.program, setup.runner.host
    owner = setup.site.scope.owner
    if owner and any(base.known.fits(host.bases) for base in program.calls.classes.library_bases(owner)):
        return Place(owner.module.path, owner.body.line)
    # A start that the project makes itself gets nothing from the server. An evaluation is not how it is deployed.
    return listing(program, host.manifest, setup.made_by) if all(map(_is_tooling, setup.starts)) else None


def _is_tooling(start: Site) -> bool:
    return any(named("tooling", name) for name in start.scope.module.path.split("/")[:-1])


def listing(program: Program, manifest: str, wanted: Sequence[Site | Scope]) -> Place | None:
    """The entry, in a manifest of this name, for one of these functions or for what one of these calls made."""
    for place, values in _entries(program, manifest) if manifest else ():
        if any(each in wanted for each in (*values, *(site for value in foreign_in(values) for site in value.sites))):
            return place
    return None


@remembered
def _entries(program: Program, manifest: str) -> list[tuple[Place, Values]]:
    """What each entry lists, and what a function that it lists returns."""
    return [
        (place, listed + tuple(each for made in functions_in(listed) for each in program.values.returned(made)))
        for place, listed in _listed(program, manifest)
    ]


def _listed(program: Program, manifest: str) -> Iterator[tuple[Place, Values]]:
    project = program.project
    for path in project.manifests.paths(manifest):
        for entry in strings(table(project.manifests.read(path), "graphs")):
            file, name = entry.rsplit(":", 1) if ":" in entry else (entry, "default")
            target = beside(dirname(path), file)
            if target not in project.files:
                # package.module:name
                target = project.resolve(beside(dirname(path), "main.py"), file) or ""
            if target in project.files:
                program.calls.link(project.files[target].module)
            before, found, _ = project.manifests.text(path).partition(entry.encode())
            line = before.count(b"\n") + 1 if found else 1
            yield Place(path, line), program.values.members((Namespace(target),), name)
