"""Progress that goes to no store in sight: to code that cannot be seen, or to process memory."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program
from ax_audit.effects.sources import Field
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import last_name, spell
from ax_audit.resolve.blind_spots import missing_import
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.own.deciders import skips
from ax_audit.runs.passes import pass_of
from ax_audit.runs.reasons import Reason
from ax_audit.runs.run import Run


def kept_outside(program: Program, run: Run, sites: list[Site]) -> Outcome | None:
    """A store, a hook or a module that no scanned code supplies, and that is given the run's progress."""
    each = pass_of(program, run)
    for site in sites:
        if not (callees := program.calls.callees(site)).is_open or site in each.steps:
            continue
        if (access := program.stores.access(site)) and access.kind not in ("service", "file"):
            continue
        given = each.reads(*site.arguments)
        gets_progress = each.has_result(*site.arguments) or bool(given & set(each.accumulated))
        subject = spell(site.scope.module.facts, site.call.callee)
        is_store = named("store-objects", last_name(site.receiver)) and named("store-writes", site.name)
        is_unseen = callees.is_outside or callees.is_declared or bool(callees.foreign)
        if is_store and (gets_progress or given & each.items):
            if is_unseen or not program.values.of(site.receiver, site.scope):
                return Outcome(Reason.EXTERNAL_STORE, subject=subject, site=site)
        if gets_progress and callees.is_outside and named("hooks", site.name) and not named("displays", site.name):
            return Outcome(Reason.EXTERNAL_HOOK, subject=subject, site=site)
        if gets_progress and missing_import(program.project, site) and _decides_too(program, run):
            return Outcome(Reason.INCOMPLETE, subject=subject, site=site)
    return None


def _decides_too(program: Program, run: Run) -> bool:
    """Whether a call into a missing module may also be the resume. Without one, the run fails whatever is saved."""
    scope = run.scope
    tests = [branch.test for site in run.steps if site.scope is scope for branch in skips(program, site, run)]
    each = pass_of(program, run)
    places = each.made_from(each.reads(*tests) | (set() if each.has_items else each.step_inputs))
    values = [value for change in scope.own_changes if change.place in places for value in change.values]
    return any(missing_import(program.project, site) for site in scope.sites_in(*tests, *values))


def kept_in_memory(program: Program, run: Run, sites: list[Site]) -> Outcome | None:
    """A save that only fills a lasting map or list, or a map of finished steps that decides what runs."""
    each = pass_of(program, run)
    for site in sites:
        is_save = named("saves", site.name) or (site.receiver and named("saves", f"{site.name}_{_field_name(site)}"))
        if site in each.steps or not (is_save or (site.receiver and each.has_result(*site.arguments))):
            continue
        callees = program.calls.callees(site)
        for function in () if callees.classes else callees.functions:
            for change in _lasting_changes(function):
                if is_save or (len(change.values) > 1 and _is_tested(program, run, change)):
                    return Outcome(Reason.VOLATILE_STORE, subject=change.place.lstrip("."), site=site)
        setters = [site, *(inner for function in callees.functions for inner in function.sites)]
        if is_save and any(map(program.stores.sets_view_state, setters)):
            return Outcome(Reason.VOLATILE_STORE, subject="component state", site=site)
    for change in each.changes:
        is_shared = change.place.startswith(".") or change.scope.declaring(change.place) not in run.scopes()
        if change.members and change.how in ("add", "set") and is_shared:
            is_keyed = len(change.values) > 1 and each.has_result(*change.values)
            is_named = named("checkpoint-objects", change.place.lstrip(".")) and _field_of(change)
            if is_named or (is_keyed and _is_tested(program, run, change)):
                return Outcome(Reason.VOLATILE_STORE, subject=change.place.lstrip("."))
    return None


def _field_name(site: Site) -> str:
    name = last_name(site.receiver)
    home = site.scope.declaring(name)
    return name if not (home and home.parent) or type(site.receiver).__name__ == "Attr" else ""


def _field_of(change: Change) -> Field | None:
    if change.place.startswith("."):
        return Field(change.scope.owner, change.place[1:]) if change.scope.owner else None
    home = change.scope.declaring(change.place)
    return Field(home, change.place) if home and not home.parent else None


def _is_tested(program: Program, run: Run, change: Change) -> bool:
    tests = [branch.test for site in run.steps if site.scope is run.scope for branch in skips(program, site, run)]
    return _field_of(change) in {
        source.what for source in program.dependence.spelt_out(program.dependence.all(tests, run.scope))
    }


def _lasting_changes(function: Scope) -> Iterator[Change]:
    for change in function.own_changes:
        if change.how != "remove" and function.declaring(change.place) is not function:
            yield change
