"""What a library hands back of the project's own: a module by its name, an object by its class, a kept function."""

import re
from collections.abc import Iterator

from ax_audit.catalog.lookup import libraries_of, named
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Evaluating, Foreign, Instance, Namespace, Part, Value, Values, foreign_in
from ax_audit.resolve.project import Project
from ax_audit.syntax.facts import Const, Defined, Imported, Name, Op, Record, Text

_DOTTED = re.compile(r"\.*\w+([.:]\w+)+")


def loaded_by(site: Site, project: Project, values: Evaluating) -> Iterator[Value]:
    scope, first = site.scope, site.call.args[0]
    if site.name in ("import_module", "import", "require"):
        importer = scope.module.path
        match first:
            case Const(value=str(name)) if path := project.resolve(importer, name):
                yield Namespace(path)
            case Const(value=str(name)) if libraries_of("python", parts := tuple(name.split("."))):
                yield Foreign("python", parts)
            case Text(parts=(Const(value=str(start)), *_)) | Op(op="+", operands=(Const(value=str(start)), *_)):
                yield from map(Namespace, project.imports.starting_with(importer, start))
    elif named("imports-by-name", site.name) or _is_from_module(site):
        yield from _named_in_file(site, project, values)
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


def _is_from_module(site: Site) -> bool:
    """`getattr(import_module(path), name)`, in one expression or two."""
    if site.name != "getattr" or Const in map(type, site.call.args[1:2]):
        return False
    first, scope = site.call.args[0], site.scope
    holders = [each.value for each in scope.names.get(first.id, ())] if type(first) is Name else [first]
    return any(each.name == "import_module" for each in scope.sites_in(*holders))


def _named_in_file(site: Site, project: Project, values: Evaluating) -> Iterator[Scope]:
    """The classes that a call spells, or else its file does: `"providers.local.Local"`, whole or in two parts."""
    module, first = site.scope.module, site.call.args[0]
    written = [first] if type(first) is Const else [bind.value for each in module.scopes for bind in each.facts.binds]
    texts = [each.value for each in site.scope.parts(*written) if type(each) is Const and type(each.value) is str]
    paths = [text.replace(":", ".") for text in texts if _DOTTED.fullmatch(text)]
    names = [text for text in texts if text.isidentifier() and text[0].isupper()]
    for path in dict.fromkeys(paths):
        outer, _, last = path.rpartition(".")
        home, wanted = (outer, [last]) if last[0].isupper() else (path, names)
        if home and (file := project.resolve(module.path, home)):
            members = (each for name in wanted for each in values.members((Namespace(file),), name))
            yield from (each for each in members if type(each) is Scope and each.is_class)


def subclasses_made(made: Instance, site: Site, values: Evaluating) -> Values:
    """`Writer.create()`, where a base class's `create` makes an object of the class that it is called on."""
    classes = [each for each in values.of(site.receiver, site.scope) if type(each) is Scope and each.is_class]
    return tuple(Instance(each, True, made.made) for each in classes) or (made,)


def exposed_as(name: str, index: Index, values: Evaluating) -> Values:
    """What an Electron preload script puts on the page's `window`."""
    bridges = (each for each in index.sites_named("exposeInMainWorld") if len(each.call.args) > 1)
    named_so = (each for each in bridges if type(first := each.call.args[0]) is Const and first.value == name)
    return tuple(value for each in named_so for value in values.of(each.call.args[1], each.scope))
