"""Progress that goes to no store in sight: to code that cannot be seen, or to process memory."""

from collections.abc import Iterator

from ax_audit.catalog.lookup import named
from ax_audit.effects.program import Program
from ax_audit.effects.sources import Field
from ax_audit.effects.touches import Touch
from ax_audit.flow.code import Change, Scope, Site
from ax_audit.flow.expressions import last_name, spell
from ax_audit.resolve.blind_spots import missing_import
from ax_audit.resolve.kinds import foreign_in
from ax_audit.rule.guards.shapes import ways_out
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
        if each.has_result(*site.arguments) and _is_unknown_store(program, run, site):
            return Outcome(Reason.EXTERNAL_STORE, subject=spell(site.scope.module.facts, site.call.callee), site=site)
        if (access := program.stores.access(site)) and access.kind not in ("service", "file"):
            continue
        given = each.reads(*site.arguments)
        gets_progress = each.has_result(*site.arguments) or bool(given & set(each.accumulated))
        subject = spell(site.scope.module.facts, site.call.callee)
        is_store = named("store-objects", last_name(site.receiver)) and named("store-writes", site.name)
        is_unseen = callees.is_outside or callees.is_declared or bool(callees.foreign)
        if is_store and (gets_progress or given & each.items):
            values = program.values.of(site.receiver, site.scope)
            # What a library hands out ready-made, such as a web framework's cache, is set up by its configuration.
            if is_unseen or not values or any(not each.was_called for each in foreign_in(values)):
                return Outcome(Reason.EXTERNAL_STORE, subject=subject, site=site)
        if gets_progress and callees.is_outside and named("hooks", site.name) and not named("displays", site.name):
            return Outcome(Reason.EXTERNAL_HOOK, subject=subject, site=site)
        if gets_progress and missing_import(program.project, site) and _decides_too(program, run):
            return Outcome(Reason.INCOMPLETE, subject=subject, site=site)
    return None


def kept_in_workspace(program: Program, run: Run, record: Touch | None) -> Outcome | None:
    """A coding agent that starts afresh on each pass reads its past for itself, if that is in a file or not at hand."""
    each = pass_of(program, run)
    is_on_disk = record is not None and record.access.kind == "file"
    is_open_ended = run.loop and not each.has_items and (run.form == "while" or ways_out(run))
    if not is_open_ended or ((each.feeds_back or each.accumulated) and not is_on_disk):
        return None
    if all(_is_new_session(program, run, program.steps.path(site)) for site in run.steps):
        return Outcome(Reason.EXTERNAL_STORE, subject="what each new session finds in its workspace")
    return None


def _is_new_session(program: Program, run: Run, path: list[Site]) -> bool:
    """An agent's command line, or a client of its SDK that the pass makes for itself."""
    if not (step := program.steps.direct(path[-1])) or step.does != "agent" or step.by_name:
        return False
    if not step.library:
        return True
    called = {function for site in (*run.sites, *path) for function in program.calls.runs(site)}
    made = (site for callee in program.calls.callees(path[-1]).foreign for site in callee.sites[:1])
    is_new = all(site in run.sites or site.scope in called for site in made)
    return is_new and named("coding-agents", step.library.name.replace("-", "_"))


def _is_unknown_store(program: Program, run: Run, site: Site) -> bool:
    """A library that no rule covers is written to, and the same class of it is asked what is left to do."""

    def clients(call: Site) -> set[tuple[str, ...]]:
        unknown = (each for each in program.calls.callees(call).foreign if not each.known.is_library)
        return {each.path[:2] for each in unknown if each.was_called and not named("pure-modules", each.path[0])}

    each = pass_of(program, run)
    is_on_item = each.has_items and each.reads(site.receiver) & each.loop_variables
    if is_on_item or not named("store-writes", site.name) or not (written := clients(site)):
        return False
    return any(named("store-reads", each.name) and written & clients(each) for each in _deciding_calls(program, run))


def _decides_too(program: Program, run: Run) -> bool:
    """Whether a call into a missing module may also be the resume. Without one, the run fails whatever is saved."""
    return any(missing_import(program.project, site) for site in _deciding_calls(program, run))


def _deciding_calls(program: Program, run: Run) -> list[Site]:
    scope = run.scope
    tests = [branch.test for site in run.steps if site.scope is scope for branch in skips(program, site, run)]
    each = pass_of(program, run)
    places = each.made_from(each.reads(*tests) | (set() if each.has_items else each.step_inputs))
    values = [value for change in scope.own_changes if change.place in places for value in change.values]
    return scope.sites_in(*tests, *values)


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
    forks = (branch for site in run.steps if site.scope is run.scope for branch in skips(program, site, run))
    # A later stage of a sequence that goes through the results of an earlier one is not skipped by them.
    tests = [each.test for each in forks if run.form != "sequence" or not each.block or each.block.kind != "for"]
    return _field_of(change) in {
        source.what for source in program.dependence.spelt_out(program.dependence.all(tests, run.scope))
    }


def _lasting_changes(function: Scope) -> Iterator[Change]:
    for change in function.own_changes:
        if change.how != "remove" and function.declaring(change.place) is not function:
            yield change
