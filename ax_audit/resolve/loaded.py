"""What a library hands back of the project's own: a module by its name, an object by its class, a kept function."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Evaluating, Instance, Namespace, Part, Value, Values, foreign_in
from ax_audit.resolve.project import Project
from ax_audit.syntax.facts import Const, Defined, Imported, Name, Op, Record, Text


def loaded_by(site: Site, project: Project, values: Evaluating) -> Iterator[Value]:
    scope, first = site.scope, site.call.args[0]
    if site.name in ("import_module", "import", "require"):
        importer = scope.module.path
        match first:
            case Const(value=str(name)) if path := project.resolve(importer, name):
                yield Namespace(path)
            case Text(parts=(Const(value=str(start)), *_)) | Op(op="+", operands=(Const(value=str(start)), *_)):
                yield from map(Namespace, project.imports.starting_with(importer, start))
    elif site.name == "then" and type(site.receiver) is Imported and type(first) is Defined:
        yield from values.returned(scope.module.scopes[first.scope])
    elif type(first) is Record and (function := first.fields.get("mutationFn")):
        yield from (Part(name, function, scope) for name in ("mutate", "mutateAsync"))
    elif site.name == "useRef":
        yield Part("current", first, scope)
    elif named("instruments", site.name) and scope.defines(site.name):
        # wrapOpenAI(new OpenAI()), from a tracing library
        yield from (each for each in foreign_in(values.of(first, scope)) if each.known.is_library)
    elif type(first) is Name and len(site.call.args) == 1 and named("injects", site.name) and scope.defines(first.id):
        yield from (Instance(each) for each in values.of(first, scope) if type(each) is Scope and each.is_class)


def exposed_as(name: str, index: Index, values: Evaluating) -> Values:
    """What an Electron preload script puts on the page's `window`."""
    bridges = (each for each in index.sites_named("exposeInMainWorld") if len(each.call.args) > 1)
    named_so = (each for each in bridges if type(first := each.call.args[0]) is Const and first.value == name)
    return tuple(value for each in named_so for value in values.of(each.call.args[1], each.scope))
