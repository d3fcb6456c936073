"""A variable or a field, named so that it is the same from every function that uses it."""

from msgspec import Struct

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name, places_in
from ax_audit.resolve.kinds import Foreign
from ax_audit.resolve.origins import Frame
from ax_audit.syntax.facts import Const, Expr, Index, Result


class Cell(Struct, frozen=True, gc=False):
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


def set_by(program: Program, site: Site) -> list[Cell]:
    """`items`, for a call of `setItems` after `const [items, setItems] = useState()`, also where it is handed down."""
    is_setter = site.scope.module.language != "python" and program.stores.sets_view_state(site)
    found: list[Cell] = []
    for root, at in program.origins.roots(site.call.callee, Frame(site.scope)) if is_setter else ():
        match root:
            case Index(of=Result() as pair, key=Const(value=1)):
                first = (each for each in at.scope.facts.binds if _is_first_of(each.value, pair))
                found += (Cell(at.scope, last_name(each.target)) for each in first)
    return found


def _is_first_of(value: Expr | None, pair: Result) -> bool:
    match value:
        case Index(of=Result(call=call), key=Const(value=0)):
            return call == pair.call
    return False


def sets_store(program: Program, site: Site) -> bool:
    """`store.setState(...)`, or a call of the first parameter in `create((set, get) => ...)`."""
    if site.receiver or not (home := site.scope.declaring(site.name)):
        return named("sets-state", site.name)
    is_first = home.params.get(site.name) == 0
    return is_first and _is_of_store(program.calls.callees(site).foreign)


def _is_of_store(callees: list[Foreign]) -> bool:
    return bool(callees) and any(named("view-stores", each.path[0]) for each in callees)


def actions_of(program: Program, site: Site) -> list[Scope]:
    """The function behind `useStore.getState().addPage(page)`, which is a member of the store's initial state."""
    callees = program.calls.callees(site)
    if callees.functions or not _is_of_store(callees.foreign):
        return []
    return [each for each in program.calls.link(site.scope.module).methods_named(site.name) if not each.owner]
