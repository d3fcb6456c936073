"""Whether something else runs a framework's object or a workflow, and supplies its store."""

from collections.abc import Iterator
from posixpath import dirname

from ax_audit.effects.program import Program, remembered
from ax_audit.resolve.imports.manifests import beside, strings, table
from ax_audit.resolve.kinds import Namespace, Values, foreign_in, functions_in
from ax_audit.runs.frameworks.setups import Setup


def is_hosted(setup: Setup) -> bool:
    program, host = setup.program, setup.runner.host
    owner = setup.site.scope.owner
    if owner and any(base.known.fits(host.bases) for base in program.calls.classes.library_bases(owner)):
        return True
    served = foreign_in(served_by(program, host.manifest))
    # The code may compile a builder once for the server, and once to run by itself.
    made_by = [setup.site] if setup.starts else setup.made_by
    return any(site in made_by for value in served for site in value.sites)


@remembered
def served_by(program: Program, manifest: str) -> Values:
    """What the manifests of this name list, and what the functions among those return."""
    listed = tuple(each for values in _listed(program, manifest) for each in values) if manifest else ()
    return listed + tuple(each for made in functions_in(listed) for each in program.values.returned(made))


def _listed(program: Program, manifest: str) -> Iterator[Values]:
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
            yield program.values.members((Namespace(target),), name)
