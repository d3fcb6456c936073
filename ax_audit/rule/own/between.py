"""The calls that lie on a path from one of a run's steps to the next, and those that only follow its last."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name, places_in, words_of
from ax_audit.flow.graph import Loop
from ax_audit.runs.run import Run


def between(program: Program, run: Run) -> list[Site]:
    """The run's own calls, those that take each of its results as it comes, and those of a loop over what it yields."""
    return [*(site for site in run.sites if _is_between(run, site)), *collecting(run), *_consumers(program, run)]


def _is_between(run: Run, site: Site) -> bool:
    paths, node = run.scope.paths, site.node
    steps = [step.node for step in run.steps if step.scope is run.scope]
    if run.form == "fan-out":
        return True
    if site in run.steps:
        # A step on the way out of a loop saves only at its end.
        return not run.loop or site.scope is not run.scope or paths.may_lead_to(node, run.last_node)
    follows = any(paths.leads_to(step, node) for step in steps)
    if run.form == "sequence":
        return follows and any(paths.leads_to(node, step) for step in steps)
    again = [each.node for each in run.again] if run.form == "recursion" else [run.last_node]
    return (follows or paths.leads_to(run.first_node, node)) and any(paths.leads_to(node, each) for each in again)


def _inside(scope: Scope, loops: list[Loop]) -> Iterator[Site]:
    for site in scope.sites if loops else ():
        if any(
            scope.paths.leads_to(loop.head, site.node) and scope.paths.leads_to(site.node, loop.latch) for loop in loops
        ):
            yield site


def collecting(run: Run) -> Iterator[Site]:
    """The body of a loop that takes each of a fan-out's results as it comes."""
    scope = run.scope
    if run.kind != "loop":
        return
    holders = {change.place for change in scope.own_changes if run.holds(change.at)}
    # jobs = list(map(start, items))
    if after := min((it for it in scope.own_changes if it.at > run.end), key=lambda it: it.at, default=None):
        holders |= {after.place} if set(run.sites) & set(scope.sites_in(*after.values)) else set()
    starts_jobs = any(named("submits", site.name) for site in run.sites) and not run.gathers()

    def collects(loop: Loop) -> bool:
        awaited = scope.sites_in(loop.block.test) + [
            site for site in scope.sites if loop.block.kind == "while" and loop.holds(site.node)
        ]
        is_taken = any(site in run.steps or named("completions", site.name) for site in awaited)
        return is_taken or (starts_jobs and bool(holders & places_in(scope.module.facts, [loop.block.test])))

    later = (
        loop for loop in scope.graph.loops.values() if loop.block.end > run.start and not loop.holds(run.first_node)
    )
    yield from _inside(scope, list(filter(collects, later)))


def _consumers(program: Program, run: Run) -> Iterator[Site]:
    """What a generator's callers do with each thing that the run yields, also through others that pass it on."""
    if not any(each.how == "yield" and run.holds(each.at) for each in run.scope.facts.exits):
        return
    generators = [run.scope]
    for generator in generators:
        for site in program.calls.callers(generator):
            yield from loop_over(site, is_lazy=True)
            generators += [site.scope] if site.scope.is_generator and site.scope not in generators else []


def loop_over(source: Site, is_lazy: bool = False) -> Iterator[Site]:
    """The calls in the loops, in its own function, that iterate over a call's result. A generator's `is_lazy`."""
    scope, file = source.scope, source.scope.module.facts
    names = {last_name(bind.target) for bind in scope.facts.binds if source in scope.sites_in(bind.value)}
    loops = [
        loop
        for block, loop in scope.graph.loops.items()
        if block.kind == "for" and block.end > source.call.start
        if source in scope.sites_in(block.test)
        or ((block.is_async or is_lazy) and names & set(words_of(file, [block.test])))
    ]
    return _inside(scope, loops)


def after(scope: Scope, steps: list[Site], on_the_way: list[Site]) -> list[Site]:
    """The calls of a function that can follow its steps, and are not on the way to another."""
    first, excluded = min(site.node for site in steps), {*on_the_way, *steps}
    return [
        site
        for site in scope.sites
        if site.node > first and site not in excluded and scope.paths.may_lead_to(0, site.node)
    ]


def on_exit(program: Program, site: Site) -> list[Scope]:
    """The exit and signal handlers that a function sets, and the context managers around one of its calls."""
    scope = site.scope
    managers = scope.sites_in(*(block.test for block in scope.blocks_around(site.call.block) if block.kind == "with"))
    functions = [function for each in managers for function in program.calls.callees(each).functions]
    functions += [each for made in functions if made.owner for each in made.owner.children if "exit__" in each.name]
    return functions + _exit_handlers(program, scope)


@remembered
def _exit_handlers(program: Program, scope: Scope) -> list[Scope]:
    return [
        function
        for site in scope.sites
        if named("exit-hooks", site.name)
        if any(named("exits", word) for word in words_of(scope.module.facts, [site.receiver, *site.call.args[:1]]))
        for function in program.calls.given(site)
    ]
