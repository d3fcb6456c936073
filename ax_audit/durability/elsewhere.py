"""Progress that goes to no store in sight: to an object that a caller supplies, or to process memory."""

from collections.abc import Iterator
from functools import cache

from ax_audit.catalog.lookup import named
from ax_audit.durability.deciders import Deciders
from ax_audit.durability.flow import Flow
from ax_audit.durability.run import Outcome, Run
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import last_name, spell
from ax_audit.program.indexes import Change
from ax_audit.program.program import Program
from ax_audit.program.slices import SHORT_WALK


def kept_outside(program: Program, flow: Flow, sites: list[Site]) -> Outcome | None:
    """A store or a hook that no scanned code supplies, and that is given the run's progress."""
    for site in sites:
        is_store = named("store-objects", last_name(site.receiver)) and named("store-writes", site.name)
        is_hook = named("hooks", site.name) and not named("displays", site.name)
        if not (is_store or is_hook) or not (callees := program.calls.callees(site)).is_open:
            continue
        if (access := program.stores.access(site)) and access.kind not in ("service", "file"):
            continue
        given = flow.reads(*site.arguments)
        gets_progress = flow.has_result(*site.arguments) or bool(given & set(flow.accumulated))
        subject = spell(site.scope.module.facts, site.call.callee)
        is_unseen = callees.is_outside or callees.is_declared or bool(callees.foreign)
        if is_store and (gets_progress or given & flow.items):
            if is_unseen or not program.values.of(site.receiver, site.scope):
                return Outcome("external-store", subject=subject, site=site)
        if is_hook and gets_progress and callees.is_outside:
            return Outcome("external-hook", subject=subject, site=site)
    return None


def kept_in_memory(program: Program, run: Run, flow: Flow, sites: list[Site], deciders: Deciders) -> Outcome | None:
    """A save that only fills a lasting map or list, or a map of finished steps that decides what runs."""

    @cache
    def deciding() -> dict[Change, None]:
        return program.slicer.back_from(deciders.tests + deciders.work, True, SHORT_WALK).changes

    for site in sites:
        is_save = named("saves", site.name) or named("saves", f"{site.name}_{last_name(site.receiver)}")
        if program.steps.at(site) or not (is_save or (site.receiver and flow.has_result(*site.arguments))):
            continue
        callees = program.calls.callees(site)
        for function in () if callees.classes else callees.functions:
            for place, change in _lasting_changes(function):
                if is_save or (len(change.values) > 1 and change in deciding()):
                    return Outcome("volatile-store", subject=place.lstrip("."), site=site)
        setters = [site, *(inner for function in callees.functions for inner in function.sites)]
        if is_save and any(program.stores.sets_view_state(each) for each in setters):
            return Outcome("volatile-store", subject="component state", site=site)
    for place, change in flow.changes:
        if change.depth and change.how in ("add", "set") and flow.outlives_pass(place, change.scope):
            is_shared = place.startswith(".") or change.scope.declaring(place) not in set(run.scopes())
            is_keyed = len(change.values) > 1 and flow.has_result(*change.values)
            if named("checkpoint-objects", place.lstrip(".")) or (is_shared and is_keyed and change in deciding()):
                return Outcome("volatile-store", subject=place.lstrip("."))
    return None


def _lasting_changes(function: Scope) -> Iterator[tuple[str, Change]]:
    for place, changes in function.changes.items():
        for change in changes:
            if change.scope is function and change.how != "remove" and function.declaring(place) is not function:
                yield place, change
