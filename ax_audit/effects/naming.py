"""Which calls are steps by their names alone, where neither the project nor the catalogue says more."""

from ax_audit.catalog.lookup import expression, is_model_module, named, snake
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import is_this, last_name, place_of, spell
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.kinds import Data, Foreign, Value
from ax_audit.resolve.targets import Callees
from ax_audit.syntax import facts
from ax_audit.syntax.facts import Const, Items, Name, Record, Result


class Naming:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls

    def does(self, site: Site, callees: Callees) -> str | None:
        """`model`, `agent` or `tool`."""
        if (
            named("tool-dispatch", site.name)
            and not site.name[:1].isupper()
            and not _is_command(site)
            and not _holds_library(site, callees)
            and not _only_shows(site, callees)
        ):
            return None if _names_tool(site) else "tool"
        if named("runs-agent", site.name) and not callees.functions and any(map(_is_agent_object, callees.foreign)):
            return "agent"
        if callees.is_open and site.call.form == "call" and not named("plain-methods", site.name):
            return self._by_vocabulary(site, callees)
        return None

    def _by_vocabulary(self, site: Site, callees: Callees) -> str | None:
        if named("model-calls", site.name) and not site.name[:1].isupper():
            return "model"
        if _sends_prompt(site) or (named("request-verbs", site.name) and self._is_model_request(site)):
            return "model"
        if site.receiver is None:
            return None
        # A model client that the catalogue lacks.
        if named("model-verbs", site.name) and any(
            each.was_called and is_model_module(each.path[0]) for each in callees.foreign
        ):
            return "model"
        receiver = _holder(site)
        owners = (name for each in callees.foreign for name in each.path[:-1])
        if _is_asking(site) and any(map(is_model_module, (receiver, *owners))):
            return "model"
        path = spell(site.scope.module.facts, site.call.callee) if named("model-path-ends", site.name) else ""
        if expression("model-paths").search(path) or (
            expression("likely-model-paths").search(path) and "model" in _options_of(site)
        ):
            return "model"
        if named("agents", receiver) and _may_task_agent(site, callees):
            step = None if self._is_own_agent(site) else "agent"
        else:
            step = "model" if named("models", receiver) and named("generates", site.name) else None
        return step if step and not is_this(site.receiver) and self._is_unseen(site) else None

    def _is_model_request(self, site: Site) -> bool:
        """Whatever it is called on, it has a model's options, is given a conversation, or follows `bind_tools`."""
        if expression("request-options").search(" ".join(sorted(map(snake, _options_of(site))))):
            return True
        scope, local = site.scope, self._calls.values.local
        holders = scope.reaching(site.receiver, scope)[0] if type(site.receiver) is Name else ()
        makers = scope.sites_in(site.receiver, *(each.value for each in holders))
        if any(named("fits-model", each.name) for each in makers):
            return True
        return any(map(_is_message, local.items(local.all(site.call.args[:1], scope))))

    def _is_own_agent(self, site: Site) -> bool:
        """In code that uses no model's library, `agent.move()` is the `move` that it defines itself."""
        project, module = self._calls.project, site.scope.module
        has_models = any(each.steps or each.runs for each in project.group(module).libraries)
        methods = project.index(module).methods_named(site.name)
        return not has_models and any(each not in site.scope.enclosing for each in methods)

    def _is_unseen(self, site: Site) -> bool:
        """Whether a receiver may be an object with no body in sight, for which its name stands in."""
        held = [each for each in self._calls.values.of(site.receiver, site.scope) if not _is_none(each)]
        seen = (
            each.known.is_library if type(each) is Foreign else type(each) is Data and not isinstance(each.expr, Record)
            for each in held
        )
        return not held or not all(seen)


def _is_none(value: Value) -> bool:
    return type(value) is Data and type(value.expr) is Const and value.expr.value is None


def _is_agent_object(callee: Foreign) -> bool:
    """An object of a library's class that is named as an agent, and that the catalogue says nothing of."""
    made_from = [name for name in callee.path[1:-1] if name[:1].isupper()]
    is_listed = callee.known.steps or callee.known.starts or callee.known.roles
    return callee.was_called and not is_listed and bool(made_from) and named("agent-classes", made_from[-1])


def _may_task_agent(site: Site, callees: Callees) -> bool:
    """A project's own agent may be given its task by any verb. A library's has the usual ones."""
    is_own = bool(site.call.args) and not callees.foreign
    is_task = is_own or named("agent-verbs", site.name)
    return is_task and site.name[:1].islower() and not named("housekeeping", site.name)


def _is_command(site: Site) -> bool:
    """`run_tool(["git", "status"])` and `run_tool("git status")` start a program."""
    first = site.call.args[0] if site.call.args else None
    first = first.parts[0] if type(first) is facts.Text and first.parts else first
    return type(first) is Items or (type(first) is Const and len(site.call.args) == 1 and " " in str(first.value))


def _names_tool(site: Site) -> bool:
    """`callTool("list_files", ...)` is the program's own request: a model has not chosen it."""
    records = [site.call.keywords, *(each.fields for each in site.call.args[:1] if type(each) is Record)]
    names = [*site.call.args[:1], *(each["name"] for each in records if "name" in each)]
    return snake(site.name) == "call_tool" and any(type(each) is Const and type(each.value) is str for each in names)


def _holds_library(site: Site, callees: Callees) -> bool:
    """Whether a callee is a local variable that holds something of a known library's, so that its name says nothing."""
    home = site.scope.declaring(site.name) if type(site.call.callee) is Name else None
    return bool(home and home.parent and not home.defines(site.name)) and any(each.is_library for each in callees.known)


def _only_shows(site: Site, callees: Callees) -> bool:
    """`printer.tool_call(event)`: named for the thing and not for running it, and it returns nothing, or that thing."""
    returns = ((each.value, function) for function in callees.functions for each in function.facts.exits)
    is_shown = all(_is_built(value, function) for value, function in returns)
    return snake(site.name).startswith("tool") and bool(callees.functions) and is_shown


def _is_built(value: facts.Expr | None, function: Scope) -> bool:
    if type(value) is Result:
        return function.module.sites[value.call].name[:1].isupper()
    return value is None or isinstance(value, (Const, Record))


def _is_asking(site: Site) -> bool:
    return ("prompt" in site.call.keywords or "messages" in site.call.keywords) and named("asking-verbs", site.name)


def _options_of(site: Site) -> set[str]:
    return {*site.call.keywords, *(name for arg in site.call.args if isinstance(arg, Record) for name in arg.fields)}


def _sends_prompt(site: Site) -> bool:
    """`generateText({ model, prompt })` or `client.converse(modelId=..., messages=...)`, from wherever it comes."""
    is_named = named("prompt-calls", site.name) and (site.receiver is not None or site.scope.defines(site.name))
    return is_named and any(named("prompts-sent", option) for option in _options_of(site))


def _is_message(value: Value) -> bool:
    if type(value) is Foreign:
        return value.known.is_library and value.is_object and named("chat-messages", value.path[-1])
    return type(value) is Data and type(value.expr) is Record and {"role", "content"} <= value.expr.fields.keys()


def is_generated_call(site: Site) -> bool:
    """`b.ExtractResume(text)`, on a client that is generated from prompts, and is often not committed."""
    if not site.name[:1].isupper() or not site.receiver or not (placed := place_of(site.receiver)):
        return False
    home = site.scope.declaring(placed[0])
    modules = (
        (each.value.module for each in home.names.get(placed[0], ()) if type(each.value) is facts.Imported)
        if home
        else ()
    )
    return set(placed[1]) <= {"stream"} and any(map(expression("generated-clients").search, modules))


def _holder(site: Site) -> str:
    """The name of what a method is called on: `agent`, also in `agents[0]` and `make_agent()`."""
    holder = site.receiver
    if isinstance(holder, facts.Index):
        return last_name(holder.of).removesuffix("s")
    return site.scope.module.sites[holder.call].name if isinstance(holder, Result) else last_name(holder)
