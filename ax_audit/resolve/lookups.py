"""What is chosen while the program runs: a method or a module by its name, a class's object, an interface's body."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import ALTERING, is_this, last_name
from ax_audit.resolve.bindings import Bindings
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Data, Instance, Namespace, Values, functions_in
from ax_audit.resolve.project import Project
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Const, Defined, Expr, Name, Op, Record, Result


def chosen_methods(project: Project, values: Bindings, site: Site) -> list[Scope]:
    """What `getattr(self, stage)()` or `this[stage]()` may run: the methods that it names, or else any public one."""
    if not (lookup := _lookup(site)):
        return []
    holders = tuple(each for each in values.local.of(lookup[0], site.scope) if isinstance(each, (Instance, Namespace)))
    keys = values.of(lookup[1], site.scope) if holders else ()
    names = [str(each.expr.value) for each in keys if type(each) is Data and type(each.expr) is Const]
    found = _members(values, holders, names)
    # Another object's methods are looked up to serve any request, which may never be for one that takes a step.
    if not found and (is_this(lookup[0]) or Instance not in map(type, holders)):
        homes = (home for each in holders for home in _homes(project, values, each))
        public = (each.name for home in homes for each in home.children if each.name[:1].isalpha())
        found = _members(values, holders, list(dict.fromkeys(public)))
    return [each for each in found if each not in site.scope.enclosing]


def _members(values: Bindings, holders: Values, names: list[str]) -> list[Scope]:
    return [each for name in names for each in functions_in(values.local.members(holders, name))]


def _homes(project: Project, values: Bindings, holder: Instance | Namespace) -> list[Scope]:
    if isinstance(holder, Instance):
        return values.local.classes.family(holder.of)
    return [file.module.top] if (file := project.files.get(holder.path)) else []


def _lookup(site: Site) -> tuple[Expr, Expr] | None:
    """The object and the key by which a callee is looked up, in the call itself or in a variable's only assignment."""
    callee: Expr | None = site.call.callee
    if type(callee) is Name and len(binds := site.scope.names.get(callee.id, [])) == 1:
        callee = binds[0].value
    while type(callee) is Result:
        made = site.scope.module.sites[callee.call]
        given = list(made.arguments)
        if made.name == "getattr" and len(given) > 1:
            return given[0], given[1]
        callee = given[-1] if made.name == "cast" and given else None
    # An object of a class with a Python subscript is a collection, and a typed list stands for its elements.
    is_own = type(callee) is facts.Index and type(callee.of) is facts.This and site.scope.module.language != "python"
    return (callee.of, callee.key) if is_own and type(callee) is facts.Index else None


def contracts_in(index: Index) -> dict[str, list[Scope]]:
    """The modules that declare each method with no body: in an abstract class, an interface or an object type."""
    found: dict[str, list[Scope]] = {}
    for top in (module.top for module in index.modules):
        names = [each.name for cls in top.children if cls.is_class for each in cls.children if each.facts.is_stub]
        for bind in top.facts.binds:
            if bind.how == "define" and type(bind.value) is Record:
                names += (name for name, member in bind.value.fields.items() if type(member) is Op)
        members = (bind for cls in top.children if cls.is_class for bind in cls.facts.binds)
        names += (last_name(bind.target) for bind in members if type(bind.type) is Op and bind.type.op == "?")
        for name in dict.fromkeys(names):
            found.setdefault(name, []).append(top)
    return found


def listed_jobs(site: Site) -> Iterator[Scope]:
    """`jobs.append(lambda: work(item))` in a loop, where the list is then given to something that runs it."""
    scope, job = site.scope, site.call.args[0] if site.call.args else None
    if type(job) is not Defined or type(listed := site.receiver) is not Name or ALTERING.get(site.name) != "add":
        return
    function = scope.module.scopes[job.scope]
    if site.in_loop and listed.id in scope.names and all(each.default for each in function.facts.params):
        later = (each for each in scope.sites if each.call.start > site.call.end and not named("registers", each.name))
        if any(
            type(arg) is Name and arg.id == listed.id for each in later for arg in each.call.args if each.name != "len"
        ):
            yield function
