"""`unguarded-side-effect`: a replayed step sends or charges again, with no idempotency key or receipt."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ax_audit.catalog.lookup import expression, named
from ax_audit.durability.waiting import waits
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import spell, words_of
from ax_audit.program.slices import skips_before, tests_around
from ax_audit.resolve.origins import Frame
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import calls_among, ingredients, labels_among, operands, trail
from ax_audit.rule.warnings.passing import Passing, leads_to
from ax_audit.runs.frameworks.graphs import graph_of
from ax_audit.syntax.facts import Expr, Op, Record

_DEEPEST, _MOST_CALLS = 3, 400
# The calls that lead to a send, from the outermost down to itself.
Path = list[Site]


def unguarded_side_effect(passing: Passing) -> Outcome | None:
    program = passing.program
    for path in _replayed(passing):
        send = path[-1]
        if not _has_stable_key(program, send) and not any(_tests_receipt(passing, site) for site in path):
            warning = passing.warn("unguarded-side-effect", spell(send.scope.module.facts, send.call.callee), send)
            return replace(warning, by_name=warning.by_name or not program.calls.callees(send).foreign)
    return None


def _replayed(passing: Passing) -> Iterator[Path]:
    """The sends that a resume makes again although they had finished."""
    program, run = passing.program, passing.run
    if run.setup:
        yield from _unrecorded(passing, graph_of(run.setup).functions)
    elif passing.outcome.reason == "durable-engine":
        # An engine replays the whole workflow but for its units.
        yield from _sends(program, (site for site in run.scope.sites if site.call.end <= run.end))
        yield from _unrecorded(passing, [unit for site in run.sites for unit in program.calls.runs(site)])
    elif passing.outcome.writes:
        yield from _sends(program, (site for site in run.scope.sites if _always_precedes(site, passing)))
        saves = {
            site
            for write in passing.outcome.writes
            if not any(map(_is_periodic, trail(write)))
            for site in trail(write)
        }
        yield from (path for path in _sends(program, run.sites) if not saves or _is_left_open(passing, path, saves))


def _unrecorded(passing: Passing, units: list[Scope]) -> Iterator[Path]:
    """A node or unit that does nothing slow after it has sent is recorded at once."""
    sends = _sends(passing.program, (site for unit in units for site in unit.sites))
    return (path for path in sends if _is_left_open(passing, path, set()))


def _always_precedes(site: Site, passing: Passing) -> bool:
    start = passing.run.start
    around = site.scope.blocks_around(site.call.block)
    return site.call.end <= start and all(block.end > start or block.kind in ("try", "with") for block in around)


def _is_periodic(site: Site) -> bool:
    """`if index % 10 == 0: save()`."""
    parts = site.scope.parts(*tests_around(site.scope, site.call.block))
    return any(isinstance(part, Op) and part.op == "%" for part in parts)


def _is_left_open(passing: Passing, path: Path, saves: set[Site]) -> bool:
    """Whether a send is followed by a step, a wait or the pass's only save, before anything records it."""
    for site in reversed(path):
        for later in passing.sites_of(site.scope):
            if later.index > site.index and leads_to(site, later):
                if passing.program.steps.at(later) or waits(passing.program, later):
                    return True
                if later in saves:
                    return not _is_receipt(passing.program, later) and not _follows_save(passing, path, saves)
    return False


def _is_receipt(program: Program, save: Site) -> bool:
    """`mark_sent(item)`, or `add("notified", item)`."""
    labels = [save.name, *labels_among(ingredients(program, operands(save), Frame(save.scope)))]
    words = [*labels, *words_of(save.scope.module.facts, operands(save))]
    return any(named("receipts", word) for text in words for word in re.findall(r"\w+", text))


def _follows_save(passing: Passing, path: Path, saves: set[Site]) -> bool:
    """Whether the last step was saved before the send, so that a resume may skip both."""
    for site in reversed(path):
        for earlier in reversed([each for each in passing.sites_of(site.scope) if each.index < site.index]):
            if earlier in saves or passing.program.steps.at(earlier):
                return earlier in saves
    return False


def _sends(program: Program, sites: Iterable[Site]) -> Iterator[Path]:
    paths = [[site] for site in sites]
    entered: set[Scope] = set()
    for path in paths:
        site = path[-1]
        if any(block.kind == "catch" for block in site.scope.blocks_around(site.call.block)):
            continue
        if _is_send(program, site):
            yield path
        elif len(path) <= _DEEPEST and len(paths) < _MOST_CALLS and not program.steps.direct(site):
            functions = [] if _is_unit(program, site) else program.calls.runs(site)[:2]
            paths += [[*path, inner] for each in functions if each not in entered for inner in each.sites]
            entered.update(functions)


def _is_send(program: Program, site: Site) -> bool:
    callees = program.calls.callees(site)
    if callees.has_role("sends") or (callees.is_open and named("sends", site.name)):
        return True
    access = program.stores.access(site)
    if not access or access.kind != "backend" or not access.writes:
        return False
    urls = program.stores.touch(access, Frame(site.scope)).keys
    return any(expression("send-endpoints").search(text_of(url)) for url in urls)


def _is_unit(program: Program, site: Site) -> bool:
    """Whether something may record the call: an engine, or any decorator or directive."""
    callees = program.calls.callees(site)
    is_marked = any(function.facts.decorators or function.facts.directives for function in callees.functions)
    return is_marked or callees.has_role("unit") or any(map(program.calls.is_proxy, callees.foreign))


def _has_stable_key(program: Program, send: Site) -> bool:
    given = ingredients(program, send.arguments, Frame(send.scope))
    is_key = expression("idempotency").search
    fields = [(name, value, send.scope) for name, value in send.call.keywords.items()]
    fields += [(*field, at.scope) for expr, at in given if isinstance(expr, Record) for field in expr.fields.items()]
    if keys := [(value, scope) for name, value, scope in fields if is_key(name)]:
        return not all(_is_made_on_the_spot(program, *key) for key in keys)
    return any(map(is_key, labels_among(given)))


def _is_made_on_the_spot(program: Program, key: Expr, scope: Scope) -> bool:
    return any(program.calls.callees(site).has_role("fresh") for site in scope.sites_in(key))


def _tests_receipt(passing: Passing, site: Site) -> bool:
    """Whether a call depends on a stored fact, other than the test that skips the whole pass."""
    program, scope = passing.program, site.scope
    sites = passing.sites_of(scope)
    steps = [each for each in sites if program.steps.at(each) and each is not site]
    following = next((each for each in steps if each.index > site.index), None)
    tests = list(tests_around(scope, site.call.block, following.call.start if following else -1))
    if not steps or passing.run.setup:
        tests += skips_before(scope, site.call.start, 0, ("return",)) if scope not in passing.inline else ()
    if not tests:
        return False
    asked = ingredients(program, tests, Frame(scope))
    if any(named("receipts", word) for word in words_of(scope.module.facts, tests)):
        return True
    nearby = [each for each in sites if each.call.block == site.call.block and each is not site]
    return any(program.stores.access(each) for each in [*calls_among(asked), *nearby])
