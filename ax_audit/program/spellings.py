"""The names under which a function may be called. They only suggest callers, and each is then checked."""

from collections.abc import Callable, Iterator

from ax_audit.program.classes import Classes
from ax_audit.program.code import Module, Scope, Site
from ax_audit.program.expressions import last_name
from ax_audit.program.project import Project
from ax_audit.program.registries import registrars_of
from ax_audit.syntax.facts import Defined, Imported, Result

CALLED_AS_OBJECT = ("__call__", "forward")
_MOST_HOLDERS, _MOST_FILES = 120, 20
Spelling = tuple[Module, str]


class Spellings:
    """`callees` gives the project functions that a call runs, and `makers` the calls that construct a class."""

    def __init__(
        self,
        project: Project,
        classes: Classes,
        callees: Callable[[Site], list[Scope]],
        makers: Callable[[Scope], list[Site]],
    ) -> None:
        self._project = project
        self._classes = classes
        self._callees = callees
        self._makers = makers
        self._shared: dict[tuple[str, object], list[Spelling]] = {}

    def own(self, function: Scope) -> list[Spelling]:
        """Its own name and its import aliases, in each module that mentions it."""
        home, parent = function.module, function.parent
        cls = function if function.is_class else parent if function.name == "__init__" else None
        if cls:
            return self._constructors(cls)
        if function.name in CALLED_AS_OBJECT and parent:
            names = [name for site in self._makers(parent) for name in _names_bound_to(site)]
        else:
            wrappers = (site for key in (function.index, function.name) for site in home.sites_given.get(key, ()))
            names = [function.name, *(name for site in wrappers for name in _names_bound_to(site))]
        is_private = parent and parent.parent and not parent.is_class and home.language == "python"
        is_top = parent is home.top and function.name in home.top.names
        found = [
            spelling
            for name in filter(None, names)
            for spelling in ([(home, name)] if is_private else self._everywhere(name, home, is_top))
        ]
        if function.name in CALLED_AS_OBJECT and parent:
            found += self._held_near(parent)
        if _is_default_export(function):
            found += self._default_imports(home)
        return list(dict.fromkeys(found))

    def _constructors(self, cls: Scope) -> list[Spelling]:
        found = [
            spelling
            for each in (cls, *self._classes.descendants(cls))
            if each.name
            for spelling in self._everywhere(each.name, each.module, each.parent is each.module.top)
        ]
        found += [(module, name) for module, _ in found for name in ("__init__", "cls")]
        if _is_default_export(cls):
            found += self._default_imports(cls.module)
        return list(dict.fromkeys(found))

    def _held_near(self, cls: Scope) -> Iterator[Spelling]:
        """The variables and fields that are called where a callable object's class is in use."""
        for each in (cls, *self._classes.descendants(cls)) if cls.is_class else ():
            for module in self._project.using(each.name, each.module):
                yield from ((module, site.name) for site in module.sites if site.is_indirect)

    def _everywhere(self, name: str, home: Module, is_top: bool = False) -> list[Spelling]:
        key = (name, home if home.is_test or is_top else self._project.files[home.path].group)
        if key not in self._shared:
            modules = self._project.using(name, home) if is_top else self._project.mentioning(name, home)
            found = [(module, name) for module in modules]
            for module, each in found:
                found += [spelling for spelling in self._renamed(module, each) if spelling not in found]
            self._shared[key] = found
        return self._shared[key]

    def _renamed(self, module: Module, name: str) -> Iterator[Spelling]:
        """A module's aliases for a name, and the importers' where it exports one."""
        for alias in module.aliases.get(name, ()):
            if alias == "default":
                yield from self._default_imports(module)
            else:
                is_exported = alias in module.top.names and alias not in module.sites_named
                modules = self._project.using(alias, module) if is_exported else [module]
                yield from ((each, alias) for each in modules)

    def _default_imports(self, module: Module) -> Iterator[Spelling]:
        for file in self._project.importers(module):
            for bind in (bind for scope in file.module.scopes for bind in scope.facts.binds):
                if (
                    isinstance(bind.value, Imported)
                    and self._project.resolve(file.path, bind.value.module) == module.path
                ):
                    alias = last_name(bind.target) if bind.value.name in ("", "default") else ""
                    users = self._project.mentioning(alias, module) if alias else ()
                    yield from ((user, name) for user in users for name in (alias, "default"))

    def holders(self, function: Scope, own: list[Spelling]) -> list[Spelling]:
        """The variables, fields, keys and parameters that may come to hold it: `HANDLERS[kind](...)`."""
        found: dict[tuple[Module, str | int], None] = dict.fromkeys([(function.module, function.index), *own])
        waiting = list(found)
        for registrar in registrars_of(self._project, function):
            waiting += [(registrar.module, registrar.facts.params[at].name) for at in registrar.returned_params]
        for module, name in waiting:
            for spelling in self._holding(module, name, function.module):
                if spelling not in found and len(found) < len(own) + _MOST_HOLDERS:
                    found[spelling] = None
                    waiting.append(spelling)
        return [(module, name) for module, name in waiting[len(own) + 1 :] if isinstance(name, str)]

    def _holding(self, module: Module, name: str | int, home: Module) -> Iterator[Spelling]:
        for holder, how in module.holders.get(name, ()):
            is_local = how == "variable" and holder not in module.top.names
            # A name that many files use, such as `callback`, says too little to follow far.
            is_common = self._project.mentions(holder, home) > _MOST_FILES
            places = [(module, holder)] if is_local or is_common else self._everywhere(holder, home)
            if how == "return":
                sites = (site for each, alias in places for site in each.sites_named.get(alias, ()))
                yield from ((site.scope.module, bound) for site in sites for bound in ("", *_names_bound_to(site)))
            yield from places
        for site in module.sites_given.get(name, ()):
            for callee in self._callees(site)[:2]:
                given = dict(zip(callee.params, site.call.args, strict=False)) | site.call.keywords
                yield from ((callee.module, key) for key, arg in given.items() if _is_spelt(arg, name))


def _is_spelt(expr: object, name: str | int) -> bool:
    return expr.scope == name if isinstance(expr, Defined) else getattr(expr, "id", getattr(expr, "name", None)) == name


def _is_default_export(function: Scope) -> bool:
    top = function.module.top
    values = [part for bind in top.names.get("default", ()) for part in top.parts(bind.value)]
    return function.parent is top and any(
        _is_spelt(each, function.index) or _is_spelt(each, function.name) for each in values
    )


def _names_bound_to(site: Site) -> list[str]:
    binds = site.scope.facts.binds
    return [
        last_name(each.target) for each in binds if isinstance(each.value, Result) and each.value.call == site.index
    ]
