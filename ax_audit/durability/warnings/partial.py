"""`partial-snapshot`: the position is saved without the results that the loop accumulates."""

from dataclasses import replace

from ax_audit.durability.checkpoints import entries_of, writes_from
from ax_audit.durability.flow import Flow
from ax_audit.durability.run import Outcome, Run
from ax_audit.program.code import Site
from ax_audit.program.origins import Frame
from ax_audit.program.program import Program
from ax_audit.syntax.facts import Attr, Name


def partial_snapshot(program: Program, run: Run, flow: Flow, passed: Outcome) -> Outcome | None:
    if run.kind != "loop" or not passed.write:
        return None
    inline = set(run.scopes())
    for write in writes_from(program, entries_of(program, run)[0]):
        sites = [write.site, *(frame.site for frame in write.frame.chain() if frame.site)]
        site = next((each for each in sites if each.scope in inline), None)
        if write.is_same_store(passed.read or write) and (not site or site in flow.steps or _saves_results(flow, site)):
            return None
    for place, changes in flow.accumulated.items():
        if place.startswith(".") or changes[0].scope.declaring(place) is not run.scope or place in run.scope.params:
            continue
        earlier = [each for each in run.scope.module.changes_to(place, run.scope) if each not in flow.carried[place]]
        given = [(value, Frame(each.scope)) for each in earlier for value in each.values]
        # A skipped item may bring its saved result with it.
        given += [
            (value, Frame(each.scope)) for each in flow.carried[place] if each not in changes for value in each.values
        ]
        is_restored = any(passed.write.is_same_store(read) for read in program.slicer.back_from(given, True).reads)
        if not is_restored and (_is_handed_on(program, run, flow, place) or place in flow.step_inputs):
            return replace(passed, reason="partial-snapshot", subject=place)
    return None


def _saves_results(flow: Flow, site: Site) -> bool:
    # A method may save what its object was given earlier.
    kept = {each for other in flow.handed_over for each in flow.reads(other.receiver)}
    fields = site.receiver is not None and any(place.startswith(".") for place in flow.accumulated)
    return (
        flow.has_result(*site.arguments, site.receiver)
        or bool(flow.reads(site.receiver, *site.arguments) & kept)
        or fields
    )


def _is_handed_on(program: Program, run: Run, flow: Flow, place: str) -> bool:
    """Whether the variable is the run's output: returned, written or printed whole, not only counted."""
    later = [site for site in run.scope.sites if site.call.start >= run.end]
    counted = {inner for site in later if site.name == "len" for inner in site.arguments}
    exprs = [each.value for each in run.scope.facts.exits if each.at > run.end] + [
        arg for site in later for arg in site.arguments
    ]
    counted |= {
        part.of for part in run.scope.parts(*exprs) if isinstance(part, Attr) and part.name in ("length", "size")
    }
    return any(isinstance(part, Name) and part.id == place and part not in counted for part in run.scope.parts(*exprs))
