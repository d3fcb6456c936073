"""The members of a view's persisted store that a call sets or picks, and those that the store keeps."""

from ax_audit.catalog.lookup import named
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.kinds import Foreign
from ax_audit.syntax.facts import Attr, Defined, Expr, Record


def is_view_store(callee: Foreign | None) -> bool:
    return callee is not None and named("view-stores", callee.path[0].partition("/")[0])


def members_given(site: Site) -> set[str]:
    """`pages`, for `set({ pages })`, `set((state) => ({ pages }))` and `useStore((state) => state.pages)`."""
    return _members(next(iter(site.call.args), None), site.scope)


def is_left_out(site: Site, callee: Foreign) -> bool:
    """Whether the store's `partialize` keeps none of the members that a call sets."""
    home = site.scope.declaring(site.name) or site.scope
    makers = (*callee.sites, *home.module.sites_given.get(home.index, ()))
    options = ((arg, made.scope) for made in makers for arg in made.call.args if type(arg) is Record)
    kept = {member for each, scope in options for member in _members(each.fields.get("partialize"), scope)}
    return bool(kept) and bool(given := members_given(site)) and given.isdisjoint(kept)


def _members(expr: Expr | None, scope: Scope) -> set[str]:
    """None, unless all can be seen."""
    if type(expr) is Defined:
        values = [each.value for each in scope.module.scopes[expr.scope].facts.exits]
        if len(values) == 1 and type(values[0]) is Attr:
            return {_outermost(values[0])}
    else:
        values = [expr]
    records = [each for each in values if type(each) is Record and not each.rest]
    return {name for each in records for name in each.fields} if len(records) == len(values) else set()


def _outermost(member: Attr) -> str:
    return _outermost(member.of) if type(member.of) is Attr else member.name
