"""Stores that hold nothing of an earlier run when they are read, because each start wipes or refills them."""

from collections.abc import Iterator

from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import places_in
from ax_audit.rule.own.contents import sources_of
from ax_audit.rule.own.deciders import Decider, Role
from ax_audit.rule.own.key_matching import same_place
from ax_audit.rule.own.pairing import changes
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Const


def is_refilled(write: Touch, read: Touch) -> bool:
    """A file that is always filled just before it is read holds nothing of an earlier run."""
    for reader in read.sites if write.access.replaces else ():
        if (writer := write.site_in(reader.scope)) and writer is not reader:
            return reader.scope.paths.dominates(writer.node, reader.node)
    return False


def is_reset(program: Program, run: Run, read: Touch) -> bool:
    """Whether a read comes after a reset in the run's function, or else in each caller of the one that reads."""
    reader = read.site_in(run.scope)
    until = min(run.first_node, reader.node) if reader else 0
    earlier = [site for site in run.scope.sites if site.node < until and run.scope.paths.dominates(site.node, until)]
    if any(_resets(program, write, read) for write in _sure_writes(program, earlier)):
        return True
    callers = program.calls.callers((reader or read.sites[0]).scope) if _names(read) else []
    return bool(callers) and all(
        any(_resets(program, write, read) for write in _written_before(program, site)) for site in callers
    )


@remembered
def _written_before(program: Program, call: Site) -> list[Touch]:
    paths = call.scope.paths
    earlier = [site for site in call.scope.sites if site.node < call.node and paths.dominates(site.node, call.node)]
    return list(_sure_writes(program, earlier))


def _sure_writes(program: Program, sites: list[Site]) -> Iterator[Touch]:
    for write, _ in program.writes.under(sites):
        ways = (site for site in write.sites[1:] if site is not write.site or not _picks_format(site))
        if all(site.scope.paths.dominates(site.node, site.scope.graph.end) for site in ways):
            yield write


def _picks_format(site: Site) -> bool:
    """`if format == "json":`, in a helper that writes whichever way the test goes."""
    scope = site.scope
    tests = [branch.test for branch, _ in scope.paths.deciding(site.node)]
    is_by_argument = not scope.sites_in(*tests) and places_in(scope.module.facts, tests) <= scope.params.keys()
    return is_by_argument and sum(each.name == site.name for each in scope.sites) > 1


def _names(touch: Touch) -> set[str]:
    """What a file may be called, if that is known in full."""
    names = {text_of(key).rpartition("/")[2] for key in touch.keys if touch.access.kind == "file"}
    return set() if any("*" in each for each in names) else names


def _resets(program: Program, write: Touch, read: Touch) -> bool:
    """`DELETE FROM results`, `write_text("")`, or the same file made anew from what no store gave."""
    statement = write.access.statement
    is_total = statement.removes if statement else write.access.replaces
    if not is_total or not changes(program, write, Decider(read, (), Role.TEST)):
        return False
    content = [arg for arg in write.site.call.args if arg not in write.access.key][:1]
    if statement or all(isinstance(each, Const) for each in content):
        return True
    if not _names(read) or _names(read) != _names(write):
        return False
    sources = program.suppliers.settled(
        sources_of(program, write), program.suppliers.homes([site.scope for site in write.sites])
    )
    return not any(type(each.what) is Touch and same_place(program, write, each.what) for each in sources)
