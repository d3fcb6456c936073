"""`partial-snapshot`: the position is saved without the results that the loop accumulates."""

from ax_audit.catalog.lookup import named
from ax_audit.durability.writes import is_log
from ax_audit.effects.stores import Touch
from ax_audit.flow.code import Site
from ax_audit.flow.expressions import place_of
from ax_audit.program.indexes import Change
from ax_audit.resolve.origins import Frame
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import calls_among, chain_arguments, ingredients, operands
from ax_audit.rule.warnings.passing import Passing
from ax_audit.syntax.facts import Attr, Const, Expr, Index, Items, Record, Result


def partial_snapshot(passing: Passing) -> Outcome | None:
    if passing.run.kind != "loop" or not passing.outcome.write:
        return None
    for place in passing.flow.accumulated:
        is_needed = place in passing.flow.step_inputs or _is_output(passing, place)
        if is_needed and _starts_over(passing, place) and not _has_saved_parts(passing, place):
            this = "self" if passing.run.scope.module.language == "python" else "this"
            return passing.warn("partial-snapshot", this + place if place.startswith(".") else place)
    return None


def _is_output(passing: Passing, place: str) -> bool:
    """Whether a variable is returned, written or printed after the run, and not only counted."""
    run = passing.run
    later = [site for site in run.scope.sites if site.call.start >= run.end]
    exprs = [each.value for each in run.scope.facts.exits if each.at > run.end]
    exprs += [bind.value for bind in run.scope.facts.binds if bind.at > run.end]
    parts = list(run.scope.parts(*exprs, *(arg for site in later for arg in operands(site))))
    counted = {arg for site in later if named("sizes", site.name) for arg in site.arguments}
    counted |= {part.of for part in parts if isinstance(part, Attr) and named("sizes", part.name)}
    return any(place_of(part) == (place, 0) and part not in counted for part in parts)


def _starts_over(passing: Passing, place: str) -> bool:
    """Whether every start gives a variable a value that holds nothing of an earlier run."""
    others = [each for each in _changes(passing, place) if each not in passing.flow.accumulated[place]]
    if not others or _is_filled_by_call(passing, place):
        return False
    if all(_is_blank(value, each) for each in others for value in each.values):
        return True
    if place.startswith(".") or place not in passing.flow.step_inputs:
        return False
    # A transcript may start from the task's text.
    given = [(value, Frame(each.scope)) for each in others for value in each.values]
    seeds = [origin for value, frame in given for origin in ingredients(passing.program, [value], frame)]
    is_literal = all(isinstance(value, Items | Record | Const) for value, _ in given)
    return is_literal and not calls_among(seeds) and not passing.program.slicer.back_from(given, True).reads


def _changes(passing: Passing, place: str) -> list[Change]:
    """Everything that alters a variable or field, or nothing where its first value comes from outside."""
    scope = passing.run.scope
    if place.startswith("."):
        changes = scope.module.changes
        is_set_elsewhere = any(each.member == place[1:] for others in changes.values() for each in others)
        return [] if is_set_elsewhere else [each for each in changes[place] if each.scope.owner is scope.owner]
    declaring = scope.declaring(place)
    return scope.module.changes_to(place, declaring) if declaring and place not in declaring.params else []


def _is_blank(value: Expr, change: Change) -> bool:
    match value:
        case Items():
            return not value.items
        case Record():
            return not value.rest and all(_is_blank(field, change) for field in value.fields.values())
        case Result():
            site = change.scope.module.sites[value.call]
            return named("containers", site.name) and all(
                (placed := place_of(arg)) and named("containers", placed[0]) for arg in site.arguments
            )
    return isinstance(value, Const)


def _is_filled_by_call(passing: Passing, place: str) -> bool:
    """`load_into(results)` before the run, or `self.restore()`, which may set any field."""
    run = passing.run
    earlier = (
        site
        for site in run.scope.sites
        if site.call.end <= run.start or (run.holds(site.call.start) and site.name.startswith(("restore", "load")))
    )
    return any(
        any(place_of(arg) == (place, 0) for arg in site.arguments) or (place[0] == "." and named("loads", site.name))
        for site in earlier
    )


def _has_saved_parts(passing: Passing, place: str) -> bool:
    """Whether each pass stores its own result. Saving the whole variable is no help: a resume overwrites that."""
    return any(_saves_result(passing, write, place) for write in passing.writes if _may_hold_results(passing, write))


def _may_hold_results(passing: Passing, write: Touch) -> bool:
    read = passing.outcome.read
    return not is_log(write) or bool(read and write.is_same_store(read))


def _saves_result(passing: Passing, write: Touch, place: str) -> bool:
    flow, site = passing.flow, passing.written_at(write)
    if not site:
        return True
    if site in flow.steps:
        data = [(expr, write.frame) for expr in operands(write.site)]
        return bool(passing.program.slicer.back_from(data, False).steps)
    # A method may save what its object was handed earlier.
    kept = {each for other in flow.handed_over for each in flow.reads(other.receiver)} - {place}
    given = chain_arguments(site) if site is write.site else operands(site)
    used = flow.reads(*given)
    if place in used and not _takes_part(site, place):
        return bool(used & kept)
    return flow.has_result(*given) or bool(used & kept)


def _takes_part(site: Site, place: str) -> bool:
    """`results[item]` or `results.get(item)`, rather than all of `results`."""
    parts = list(site.scope.parts(*chain_arguments(site)))
    holders = [part.of for part in parts if isinstance(part, Index | Attr)]
    return any(place_of(holder) == (place, 0) for holder in holders)
