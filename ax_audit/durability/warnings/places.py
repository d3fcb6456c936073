"""Warnings about where a checkpoint is kept: under a fresh key, in the temporary folder, or in one file."""

from collections.abc import Iterator
from dataclasses import replace

from ax_audit.catalog.lookup import expression, named
from ax_audit.durability.flow import Flow
from ax_audit.durability.frameworks import location_keys
from ax_audit.durability.run import Outcome, Run
from ax_audit.durability.setups import Options
from ax_audit.program.code import Scope, Site
from ax_audit.program.expressions import place_of, places_in, spell
from ax_audit.program.keys import Hole, Template, role_in, text_of
from ax_audit.program.program import Program
from ax_audit.program.stores import Touch
from ax_audit.syntax.facts import Expr


def _key_sets(program: Program, run: Run, passed: Outcome) -> Iterator[list[Template]]:
    """For each thing that says where the checkpoint is, the templates that it may spell."""
    if passed.write and passed.read:
        yield list(passed.read.keys or passed.write.keys)
        yield program.stores.location(passed.write.access)
    elif run.setup and passed.site:
        yield from location_keys(run.setup, Options(program, [passed.site], anything=True))


def temp_dir_store(program: Program, run: Run, flow: Flow, passed: Outcome) -> Outcome | None:
    for keys in _key_sets(program, run, passed):
        if keys and all(
            role_in(key) == "temporary" or expression("temporary-paths").match(text_of(key)) for key in keys
        ):
            return replace(passed, reason="temp-dir-store")
    return None


def unstable_run_id(program: Program, run: Run, flow: Flow, passed: Outcome) -> Outcome | None:
    key_sets = list(_key_sets(program, run, passed))
    if run.setup and passed.reason == "framework-store":
        given = run.setup.given(*run.setup.runner.store.id)
        key_sets.append([key for expr, frame in given for key in program.keys.of(expr, frame)])
    elif passed.read and passed.read.access.kind in ("table", "named"):
        site, frame = passed.read.site, passed.read.frame
        key_sets += [program.keys.of(arg, frame) for arg in site.arguments]
    for keys in key_sets:
        sources = [next(_fresh_calls(key), None) for key in keys]
        if sources and all(source and not _is_handed_out(program, source) for source in sources) and sources[0]:
            subject = f"{spell(sources[0].scope.module.facts, sources[0].call.callee)}()"
            return replace(passed, reason="unstable-run-id", subject=subject, site=sources[0])
    return None


def _fresh_calls(source: object) -> Iterator[Site]:
    if isinstance(source, Hole):
        yield from (
            [source.source]
            if source.role == "fresh" and isinstance(source.source, Site)
            else _fresh_calls(source.source)
        )
    elif isinstance(source, tuple):
        yield from (site for part in source for site in _fresh_calls(part))


def _is_handed_out(program: Program, made: Site, hops: int = 2) -> bool:
    """Whether a fresh value is shown, returned to the outside or stored, so that someone can give it back."""
    scope, facts = made.scope, made.scope.module.facts
    holders: set[str] = set()
    for bind in scope.facts.binds:
        is_copy = not any(
            program.calls.callees(site).functions or program.steps.direct(site)
            for site in scope.sites_in(bind.value)
            if site is not made
        )
        is_read = any(program.stores.access(site) for site in scope.sites_in(bind.value))
        if made in scope.sites_in(bind.value) or (is_copy and not is_read and places_in(facts, [bind.value]) & holders):
            holders.update(placed[0] for placed in [place_of(bind.target)] if placed)

    def holds(expr: Expr | None, user: Scope) -> bool:
        # The result of a call that was given the value is not the value.
        inner = [site for site in user.sites_in(expr) if program.steps.at(site) or program.stores.access(site)]
        hidden = places_in(facts, (arg for site in inner for arg in site.arguments))
        return bool(places_in(facts, [expr]) & holders - hidden) or (made in user.sites_in(expr) and not inner)

    users = list(
        scope.owner.family() if scope.owner and any(each.startswith(".") for each in holders) else scope.family()
    )
    for site in (site for user in users for site in user.sites):
        access = program.stores.access(site)
        data = [arg for arg in site.arguments if not access or arg not in access.key]
        if (
            named("hands-out", site.name)
            or (access and access.writes and site.scope is scope and access.kind != "named")
        ) and any(holds(arg, site.scope) for arg in data):
            return True
    if not any(holds(each.value, scope) for each in scope.facts.exits if each.how != "raise"):
        return False
    callers = program.calls.direct_callers(scope)
    return not callers or not hops or any(_is_handed_out(program, site, hops - 1) for site in callers)


def torn_write(program: Program, run: Run, flow: Flow, passed: Outcome) -> Outcome | None:
    write, read = passed.write, passed.read
    if not write or not read or not all(each.access.replaces for each in passed.writes):
        return None
    is_one_file = (
        bool(write.keys)
        and not any(role_in(key) == "item" for key in write.keys)
        and not _is_per_item(run, flow, passed)
    )
    parsed = [each for each in passed.reads if named("content-reads", each.site.name) and _is_parsed(each)]
    if is_one_file and parsed:
        return replace(passed, reason="torn-write", read=parsed[0])
    return None


def _is_per_item(run: Run, flow: Flow, passed: Outcome) -> bool:
    """A store that is read anew for each item, or each stage, is not the run's one state file."""
    assert passed.read and passed.write
    site = passed.read.site_in(run.scope)
    in_run = site is not None and run.holds(site.call.start) and run.form != "sequence"
    keyed = passed.write.frame.scope in run.scopes() and bool(flow.reads(*passed.write.access.key) & flow.items)
    return keyed or (in_run and bool(site and flow.reads(*site.arguments) & flow.items))


def _is_parsed(read: Touch) -> bool:
    scopes = [frame.scope for frame in read.frame.chain()][:2]
    return any(
        named("parsers", site.name) and site.call.end >= (read.site.call.start if scope is read.site.scope else 0)
        for scope in scopes
        for site in scope.sites
    )
