"""What a container holds of the project's own: a store's actions, a component's state, an entry of a cache."""

from collections.abc import Iterator

from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name, place_of
from ax_audit.resolve.kinds import Evaluating, Instance, Part, Value, Values, foreign_in, functions_in
from ax_audit.syntax.facts import Attr, Defined, Index, Name, Record, Result


def contained(site: Site, callees: Values, values: Evaluating) -> Iterator[Value]:
    scope, name, args = site.scope, site.name, site.call.args
    if any(each.path[0].startswith("zustand") for each in foreign_in(callees)):
        yield from _from_store(site, values)
    elif name == "defineStore" and args and type(options := args[-1]) is Record:
        yield from values.of(options.fields.get("actions"), scope)
    elif name in ("ref", "shallowRef") and args and type(args[0]) is Result and scope.defines(name):
        yield Part("value", args[0], scope)
    elif name == "useState":
        yield from _set_later(site, values)
    elif name == "SimpleNamespace":
        yield from (Part(key, value, scope) for key, value in site.call.keywords.items())
    elif site.call.keywords and (factory := site.call.keywords.get("default_factory")):
        for each in values.of(factory, scope):
            if type(each) is Scope:
                yield from (Instance(each),) if each.is_class else values.returned(each)


def just_put(entry: Index, scope: Scope, values: Evaluating) -> Values:
    """`state.agents[key] = Agent()` and then `state.agents[key]`, in one function, whoever's object `state` is."""
    place = place_of(entry)
    changes = (each for each in scope.alterations if each.how == "set" and (each.place, each.members) == place)
    return values.all([each.values[-1] for each in changes if type(each.values[-1]) is Result], scope)


def _from_store(site: Site, values: Evaluating) -> Values:
    """`useStore.getState()`, `useStore((state) => state.send)`, and `get()` in `create((set, get) => ({...}))`."""
    scope, args = site.scope, site.call.args
    if not args and not site.receiver and (home := scope.declaring(site.name)) and site.name in home.params:
        return values.returned(home)
    store = site.receiver if site.name == "getState" else site.call.callee
    state = tuple(value for maker in functions_in(values.of(store, scope)) for value in values.returned(maker))
    if not args or type(args[0]) is not Defined:
        return state
    picked = (each.value for each in scope.module.scopes[args[0].scope].facts.exits)
    return tuple(value for each in picked if type(each) is Attr for value in values.members(state, each.name))


def _set_later(site: Site, values: Evaluating) -> Iterator[Value]:
    """The objects that `setAgent(new Agent())` puts in `[agent, setAgent]`."""
    scope = site.scope
    pairs = ((each, each.value.of) for each in scope.facts.binds if type(each.value) is Index)
    setters = {last_name(each.target) for each, pair in pairs if type(pair) is Result and pair.call == site.index}
    for call in (each for home in scope.family() for each in home.sites if each.name in setters):
        given = values.all([arg for arg in call.call.args if isinstance(arg, (Name, Result))], call.scope)
        yield from (each for each in given if type(each) is Instance)
