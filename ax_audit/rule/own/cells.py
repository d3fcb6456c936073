"""A variable or a field, named so that it is the same from every function that uses it."""

from typing import NamedTuple

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name, places_in
from ax_audit.syntax.facts import Const, Index, Name, Result


class Cell(NamedTuple):
    """`place` is a variable of `home`, or a field (`.name`) of the class `home` and of all that derive from it."""

    home: Scope
    place: str


def cell_of(program: Program, scope: Scope, place: str) -> Cell:
    if not place.startswith("."):
        return Cell(scope.declaring(place) or scope.module.top, place)
    return Cell(program.calls.classes.lineage(scope.owner)[-1] if scope.owner else scope.module.top, place)


@remembered
def places_read(program: Program, function: Scope) -> set[str]:
    facts = function.facts
    exprs = [*(each.value for each in facts.binds), *(each.value for each in facts.exits)]
    exprs += (branch.test for branch in function.graph.branches)
    exprs += (each for site in function.sites for each in site.operands)
    return places_in(function.module.facts, exprs)


def set_by(site: Site) -> list[Cell]:
    """`items`, for a call of `setItems` after `const [items, setItems] = useState()`."""
    home = site.scope.declaring(site.name) if type(site.call.callee) is Name else None
    for setter in home.names.get(site.name, ()) if home else ():
        match setter.value:
            case Index(of=Result(call=call), key=Const(value=1)) if home:
                if named("view-state", home.module.sites[call].name):
                    made = (each for each in home.facts.binds if each.at == setter.at and each is not setter)
                    return [Cell(home, last_name(each.target)) for each in made]
    return []


def sets_store(program: Program, site: Site) -> bool:
    """`store.setState(...)`, or a call of the first parameter in `create((set, get) => ...)`."""
    if site.receiver or not (home := site.scope.declaring(site.name)):
        return named("sets-state", site.name)
    is_first = home.params.get(site.name) == 0
    return is_first and any(named("view-stores", callee.path[0]) for callee in program.calls.callees(site).foreign)


def actions_of(program: Program, site: Site) -> list[Scope]:
    """The function behind `useStore.getState().addPage(page)`, which is a member of the store's initial state."""
    callees = program.calls.callees(site)
    if callees.functions or not any(named("view-stores", callee.path[0]) for callee in callees.foreign):
        return []
    return [each for each in program.calls.link(site.scope.module).methods_named(site.name) if not each.owner]
