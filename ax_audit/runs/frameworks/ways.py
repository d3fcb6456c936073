"""The ways into a shared wrapper or factory that takes a run's steps, hooks or store from its callers."""

from collections.abc import Iterator

from ax_audit.database import closure
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.index import Index
from ax_audit.runs.frameworks.conditions import setup_at
from ax_audit.runs.frameworks.setups import Setup


def takes_steps(setup: Setup) -> bool:
    """Whether the callers bring what makes it several steps, such as the tools. Each one's run is then its own."""
    return bool(_next_out(setup, *(each.option for each in setup.runner.when)))


def passes_options_on(setup: Setup) -> bool:
    """Whether a wrapper hands its callers' options on whole, so that even one caller's run is its own."""
    names = [each.option for each in setup.runner.when if each.option in setup.options.suppliers]
    return any(all(at.scope is not setup.site.scope for _, at in setup.options.origins(name)) for name in names)


def _next_out(setup: Setup, *options: str) -> Scope | None:
    """The function around the set-up's place, or its class's constructor, whose callers give one of these options."""
    scope, entered = setup.place.scope, [function for function, _ in setup.callers]
    classes = setup.program.calls.classes.lineage(scope.owner) if scope.owner else []
    for function in setup.supplied(*options):
        is_constructor = function in classes or (function.name == "__init__" and function.parent in classes)
        if function not in entered and (function in scope.enclosing or is_constructor):
            return function
    return None


@remembered
def ways_into(program: Program, root: Setup) -> dict[Setup, list[Setup]]:
    """For a set-up and each way into it, the ways that are one call longer. Each call is climbed once."""
    runner = root.runner
    deciding = [each.option for each in (*runner.when, *runner.unless)]
    deciding += (*runner.store.options, *runner.step_hooks, *runner.end_hooks)
    climbed: set[Site] = set()
    found: dict[Setup, list[Setup]] = {}

    def longer(setup: Setup) -> list[Setup]:
        function = _next_out(setup, *deciding)
        givers = program.values.givers.get(function, ()) if function else ()
        calls = sorted((site for site in givers if site not in climbed), key=lambda site: site.order)
        climbed.update(calls)
        found[setup] = [setup.called_by(function, site) for site in calls if function and site.scope is not function]
        # An object that one caller only builds, to draw it or to read its state, is no run.
        found[setup] = [way for way in found[setup] if way.starts or not setup.starts]
        return found[setup]

    closure([root], longer)
    return found


def reached_from(program: Program, site: Site) -> list[Site]:
    """The set-ups that a call of a wrapper or factory is a way into."""
    callees = program.calls.callees(site)
    is_own = callees.functions or callees.passed or callees.classes or program.calls.handed(site)
    return _by_place(program, program.calls.link(site.scope.module)).get(site, []) if is_own else []


@remembered
def _by_place(program: Program, index: Index) -> dict[Site, list[Site]]:
    found: dict[Site, list[Site]] = {}
    for root in _setups_in(program, index):
        for way in ways_into(program, root):
            found.setdefault(way.place, []).append(root.site)
    return found


def _setups_in(program: Program, index: Index) -> Iterator[Setup]:
    builders = (
        site
        for site in program.calls.catalogued(index)
        if any(each.builds for each in program.calls.callees(site).known)
    )
    return filter(None, (setup_at(program, site) for site in builders if site.scope.parent))
