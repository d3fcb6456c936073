"""Judges a framework's run by its store: is it durable, is it written at each step, and is it continued from?"""

from posixpath import dirname

from ax_audit.catalog.lookup import named
from ax_audit.durability.checkpoints import Deciders, Entry, Evidence, deciders_of, loop_over, write_at_end, writes_from
from ax_audit.durability.flow import Flow
from ax_audit.durability.graphs import graph_of
from ax_audit.durability.run import Outcome, Run
from ax_audit.durability.setups import Options, Setup, calls_matching
from ax_audit.program.code import Site
from ax_audit.program.expressions import last_name, spell
from ax_audit.program.keys import Template, text_of
from ax_audit.program.kinds import Data, Foreign, Instance, Namespace, Outside, Value, foreign_in, functions_in
from ax_audit.program.manifests import beside, strings, table
from ax_audit.program.origins import Frame
from ax_audit.syntax.facts import Const, Expr, Items, Name


def judge_framework(run: Run, setup: Setup) -> Outcome:
    if _is_hosted(setup):
        return Outcome("framework-store", subject="its host")
    stored = _judge_store(setup)
    if stored.reason == "framework-store":
        return stored
    entries = _hook_entries(setup, setup.runner.step_hooks) + [
        e for site in setup.starts for e in loop_over(setup.program, site)
    ]
    flow = Flow(setup.program, run)
    nodes = graph_of(setup).functions
    entries += [(site, Frame(node)) for node in nodes for site in node.sites]
    deciders = deciders_of(setup.program, run, flow) if nodes else Deciders()
    deciders.history = list(setup.arguments(setup.runner.history))
    evidence = Evidence(setup.program, run, flow, entries, deciders)
    if (resumed := evidence.resumed()) and resumed.reason == "own-checkpoint":
        return resumed
    if stored.reason == "external-store":
        return stored
    for expr, frame in setup.given(*setup.runner.step_hooks):
        if any(isinstance(value, Outside) for value in setup.program.values.of(expr, frame.scope)):
            return Outcome("external-hook", subject=spell(frame.scope.module.facts, expr))
    own = evidence.judge()
    if own.reason.startswith("external") or (stored.reason == "no-checkpoint" and own.reason != "no-checkpoint"):
        return own
    if stored.reason != "no-checkpoint":
        return stored
    ending = _hook_entries(setup, setup.runner.end_hooks)
    for site in setup.starts or [setup.site]:
        if write := write_at_end(setup.program, site.scope, site.call.end, ending, 1):
            return Outcome("saved-only-at-end", write)
    return stored


def _hook_entries(setup: Setup, names: tuple[str, ...]) -> list[Entry]:
    given = [
        origin for name in names for origin in [*setup.options.given.get(name, ()), *setup.host_options.get(name, ())]
    ]
    values = tuple(value for expr, frame in given for value in setup.program.values.of(expr, frame.scope))
    hooks = functions_in(values + setup.program.values.elements(values))
    return [(site, Frame(hook)) for hook in dict.fromkeys(hooks) for site in hook.sites]


def _is_hosted(setup: Setup) -> bool:
    program, host = setup.program, setup.runner.host
    if (cls := setup.site.scope.owner) and any(
        base.known.fits(host.bases) for base in program.calls.classes.library_bases(cls)
    ):
        return True
    for path in program.project.manifests.paths(host.manifest):
        for entry in strings(table(program.project.manifests.read(path), "graphs")):
            file, _, name = entry.rpartition(":") if ":" in entry else (entry, "", "default")
            target = beside(dirname(path), file)
            if target not in program.project.files:
                target = program.project.resolve(beside(dirname(path), "main.py"), file) or ""
            values = program.values.members((Namespace(target),), name)
            values += tuple(each for function in functions_in(values) for each in program.values.returned(function))
            if any(site in setup.made_by for value in foreign_in(values) for site in value.sites):
                return True
    return False


def _judge_store(setup: Setup) -> Outcome:
    store = setup.runner.store
    given = setup.given(*store.options)
    subject = next((spell(frame.scope.module.facts, expr) for expr, frame in given), "")
    found = [_lasts(setup, value) for expr, frame in given for value in store_values(setup, expr, frame)]
    kinds = {kind for kind, _ in found} - {"none", "declared"}
    site = next((site for _, site in found if site), None)
    if setup.holds(store.off_if):
        return Outcome("no-checkpoint")
    if not kinds and any(kind == "declared" for kind, _ in found):
        kinds = {"outside"}
    if store.default == "durable":
        kinds = {"durable"}
    if "outside" in kinds or len(kinds) > 1 or (not kinds and setup.options.is_open and store.options):
        return Outcome("external-store", subject=subject)
    if kinds == {"volatile"} or (not kinds and store.default == "volatile"):
        return Outcome("volatile-store", subject=subject, site=site)
    if not kinds:
        return Outcome("no-checkpoint")
    at_end = setup.holds(store.at_end_if) or (store.writes == "at-end" and not setup.holds(store.each_step_if))
    if at_end and not (store.writes == "each-step" and setup.holds(store.each_step_if)):
        return Outcome("saved-only-at-end", subject=subject, site=site)
    return _judge_resume(setup, subject, site)


def _judge_resume(setup: Setup, subject: str, site: Site | None) -> Outcome:
    store, program = setup.runner.store, setup.program
    if not store.resume or (setup.runner.host.resumes and setup.hosts):
        return Outcome("framework-store", subject=subject, site=site)
    if setup.holds(store.resume):
        options = [each.option for each in store.resume if each.option and not each.call]
        if (given := setup.given(*options)) and all(_is_only_in_memory(setup, *origin) for origin in given):
            return Outcome("volatile-store", subject=spell(given[0][1].scope.module.facts, given[0][0]))
        return Outcome("framework-store", subject=subject, site=site)
    # Another call may pick the same transcript up, as after a deferred tool call.
    peers = [each for each in calls_matching(program, setup.site, setup.runner.call) if each is not setup.site]
    peers = [each for each in peers if each.scope.module is setup.site.scope.module or _defers(setup)]
    if store.default == "durable" and any(
        Setup(program, each, setup.library, setup.runner).holds(store.resume) for each in peers
    ):
        return Outcome("framework-store", subject=subject, site=site)
    takes_input = any(each.input for each in store.resume)
    inputs = [
        value for each in setup.starts for value in program.values.of(next(iter(each.arguments), None), each.scope)
    ]
    is_open = setup.options.is_open or any(
        isinstance(v, Outside)
        for arg in setup.site.arguments
        for v in program.values.of(arg, setup.site.scope)
        if named("option-bags", last_name(arg))
    )
    if (takes_input and (not setup.starts or any(isinstance(each, Outside) for each in inputs))) or (
        is_open and not takes_input
    ):
        return Outcome("external-store", subject="the call that continues it")
    return Outcome("no-resume", subject=subject, site=site)


def _defers(setup: Setup) -> bool:
    return b"defer" in setup.program.project.files[setup.site.scope.module.path].words and bool(setup.given("hooks"))


def _is_only_in_memory(setup: Setup, expr: Expr, frame: Frame) -> bool:
    """Whether a run's id is only ever learnt from the framework in this process."""
    program = setup.program
    if program.slicer.back_from([(expr, frame)], True).reads:
        return False
    declaring = frame.scope.declaring(expr.id) if isinstance(expr, Name) and expr.id not in frame.scope.params else None
    changes = declaring.module.changes_to(last_name(expr), declaring) if declaring else []
    sources = [(each.values[-1], frame.at(each.scope)) for each in changes if each.how == "whole"] or [(expr, frame)]
    roots = [
        root
        for source in sources
        for root in program.origins.roots(*source)
        if not (isinstance(root[0], Const) and not root[0].value)
    ]
    learnt = (foreign_in(program.values.of(root, at.scope)) for root, at in roots)
    return bool(roots) and all(
        any(library is setup.library for each in values for library, _ in each.known.libraries if each.sites)
        for values in learnt
    )


def store_values(setup: Setup, expr: Expr, frame: Frame) -> tuple[Value | None, ...]:
    """What a store option may hold, or hold a list of, with `None` where nothing is known."""
    values = setup.program.values.of(expr, frame.scope)
    lists = tuple(value for value in values if isinstance(value, Data) and isinstance(value.expr, Items))
    return values + setup.program.values.elements(lists) or (None,)


def _lasts(setup: Setup, value: Value | None) -> tuple[str, Site | None]:
    """`durable`, `volatile`, `outside`, `none`, or `declared` for a type alone; and the call that made the store."""
    program, store = setup.program, setup.runner.store
    match value:
        case Data(expr=Const(value=literal)):
            return "durable" if literal else "none", None
        case Instance():
            methods = [each for cls in program.calls.classes.lineage(value.of) for each in cls.children]
            if any(writes_from(program, [(site, Frame(method)) for method in methods for site in method.sites])):
                return "durable", value.made
            bases = [
                base
                for base in program.calls.classes.library_bases(value.of)
                if not named("base-classes", base.path[-1])
            ]
            if bases:
                return _lasts(setup, bases[0].result(*filter(None, [value.made or setup.site])))
            is_opaque = any(
                program.calls.callees(site).is_open and site.receiver and named("store-writes", site.name)
                for each in methods
                for site in each.sites
            )
            return "declared" if not value.exact else "outside" if is_opaque else "volatile", value.made
        case Foreign():
            site = value.sites[-1] if value.sites else None
            if "wraps" in value.known.roles:
                return "none", None
            if any(
                Foreign(value.language, value.path[:end]).known.fits(store.volatile)
                for end in range(1, len(value.path) + 1)
            ):
                return "volatile", site
            if not site:
                return "declared" if value.known.libraries else "volatile" if any(
                    named("in-memory", name) for name in value.path[-2:]
                ) else "durable", None
            options = Options(program, [site], anything=True)
            if (
                value.known.fits(store.needs_path)
                and len(site.call.args) < 2
                and not options.given.get(store.path_option)
            ):
                return "volatile", site
            if any(
                each.known.fits(store.volatile)
                for inner in options.sites
                for each in program.calls.callees(inner).foreign
            ):
                return "volatile", site
            return "volatile" if any(
                all(":memory:" in text for text in texts) for texts in locations(setup, options)
            ) else "durable", site
        case None | Outside() | Data(expr=Name()):
            return "outside", None
    return "none", None


def locations(setup: Setup, options: Options) -> list[list[str]]:
    """For each argument that went into making a store, the texts that it may spell."""
    return [[text_of(key) for key in keys] for keys in location_keys(setup, options)]


def location_keys(setup: Setup, options: Options) -> list[list[Template]]:
    given = [(arg, Frame(site.scope)) for site in options.sites for arg in site.call.args]
    given += [origin for origins in options.given.values() for origin in origins]
    return [setup.program.keys.of(expr, frame) for expr, frame in given]
