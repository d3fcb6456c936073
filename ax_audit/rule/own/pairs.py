"""The pairs of one of a run's writes and a read of it, behind what a step is decided by."""

from collections import defaultdict
from typing import NamedTuple

from ax_audit.catalog.lookup import named
from ax_audit.database import lazy, memo
from ax_audit.effects.dependence import THIS
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.sources import Source
from ax_audit.effects.touches import Touch
from ax_audit.effects.writes import Write
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import places_in
from ax_audit.resolve.calls import Chain
from ax_audit.resolve.kinds import Parameter
from ax_audit.rule.guards.shapes import on_every_pass
from ax_audit.rule.own.cells import cell_of
from ax_audit.rule.own.contents import (
    holds_result,
    is_around,
    is_deep,
    is_fresh,
    is_result,
    is_settings,
    is_upkeep,
    sources_of,
    stepping,
    units,
)
from ax_audit.rule.own.deciders import (
    Decider,
    Role,
    Uses,
    deciders,
    history,
    is_one_off,
)
from ax_audit.rule.own.key_matching import same_key
from ax_audit.rule.own.pairing import changes, is_same_store, may_share_store, tables_of
from ax_audit.rule.own.records import has_result, is_model_chosen, marks_event
from ax_audit.rule.own.resets import is_refilled, is_reset
from ax_audit.rule.own.watchers import states_set, watchers
from ax_audit.runs.passes import pass_of
from ax_audit.runs.run import Run
from ax_audit.syntax.facts import Name


class Pair(NamedTuple):
    write: Touch
    read: Touch


class Pairs:
    """`writes` are those made between one step and the next. `stops` has the functions at which a search gave up, and
    `reached` the reads of the run's stores that one came to.
    """

    def __init__(self, program: Program, run: Run, writes: list[Write]) -> None:
        self._program = program
        self._run = run
        self._pass = pass_of(program, run)
        self.writes = writes
        # Reloading context does not help a loop that starts its list of items over.
        self.is_conversation = run.kind == "loop" and not self._pass.has_items
        self.writers = {run.scope, *(site.scope for write in writes for site in write.touch.sites)}
        self.stops: list[Scope] = []
        self.read_back: set[Touch] = set()
        self.reached: set[Site] = set()
        self.paired: set[Site] = set()
        self._own_homes = _homes(program, (*(site.scope for site in run.steps), run.scope))
        self.of = memo(self._find_pairs)
        self.made_by = memo(lambda site: {each.touch for each in program.writes.under([site])})
        self.beside = memo(self._find_beside)
        self._is_checkpoint = memo(self._find_is_checkpoint)

    def deciding(self, uses: Uses, chain: Chain = ()) -> list[Pair]:
        """State passes through the objects of the run and of the store, and not through those of some other store."""
        program, scope = self._program, chain[-1].scope if chain else self._run.scope
        if not self.writes or not any(uses.values()):
            return []
        is_inner, given = self.is_inner(chain), uses
        # A test inside a step is spared by that step's own writes, or by those of a function on the way to it.
        is_apart = scope not in self.writers and not any(site.scope in self._store_homes for site in chain)
        if is_inner and is_apart and Role.HISTORY not in uses:
            return []
        if not any(self._may_pair(at, role, chain) for role in uses for at in range(len(self.writes))):
            return []
        if len(chain) > 1:
            uses = {role: self._seen_from_run(sources, chain) for role, sources in uses.items()}
        near = self._own_homes | program.suppliers.homes([scope] if scope in self.writers else [])
        stops = self.stops if not is_inner or Role.HISTORY in uses else None
        within = memo(lambda homes: dict.fromkeys(deciders(program, uses, near | homes, self._reach, is_inner, stops)))
        owners = list(self._store_homes) if Role.HISTORY in uses else [scope if is_inner else None]
        stores = frozenset[Scope]().union(*(self._store_homes.get(each, ()) for each in owners))
        found = [
            pair
            for each in within(stores)
            for pair in self.of(each)
            if each in within(self._homes_of(pair.write) & stores) and self.may_keep(pair.write, each.role, chain)
        ]
        if found and is_inner and self._pass.has_items and is_one_off(program, given, chain):
            return []
        self.read_back.update(pair.write for pair in found)
        self.paired.update(pair.read.site for pair in found if self.is_conversation)
        return found

    def _may_pair(self, at: int, role: Role, chain: Chain) -> bool:
        """What can be said before the search for a read, which costs far more."""
        write = self.writes[at].touch
        return self.may_keep(write, role, chain) and (write.access.moves or self._is_checkpoint(at, role))

    def is_inner(self, chain: Chain) -> bool:
        return len(chain) > 1 and not self.is_written_in(chain[-1])

    def may_keep(self, write: Touch, role: Role, chain: Chain) -> bool:
        """Whether a write can spare the step that a chain of calls ends in."""
        if self.is_inner(chain) and (is_fresh(write) or self._is_handed_on(write, chain, role)):
            return False
        return role is not Role.HISTORY or not chain or self._is_on_the_way(write, chain)

    def is_written_in(self, site: Site) -> bool:
        """Whether a call stands in the run, though perhaps in a callback: `with_span(lambda: ...)`."""
        return site.scope is not self._run.scope and site.scope in self._run.scopes()

    def _is_handed_on(self, write: Touch, chain: Chain, role: Role) -> bool:
        """What an earlier stage wrote is a later one's input, and a test inside that one is not what spares it."""
        forks = ((writer, step) for writer, step in zip(write.sites, chain[:-1], strict=False) if writer is not step)
        if not (fork := next(forks, None)) or fork[0].scope is not fork[1].scope:
            return False
        (writer, step), run = fork, self._run
        if run.form == "sequence" and step is chain[0]:
            is_stage = any(each.node <= writer.node for each in run.steps)
        else:
            is_input = write.access.kind == "table" and not has_result(self._program, run, write)
            is_work = self._program.steps.at(writer) or is_input
            is_stage = role is not Role.HISTORY and is_work and step is not chain[0]
        return is_stage and not step.scope.paths.may_lead_to(step.node, writer.node) and write not in self.made_by(step)

    def _is_on_the_way(self, write: Touch, chain: Chain) -> bool:
        """A conversation is saved on the way to its step or beside that, and not deep inside some other step."""
        program = self._program
        way = units((*self._run.steps[:1], *chain, *program.steps.path(chain[-1])))
        return bool(self._run.setup) or len(set(units(stepping(program, write))).difference(way)) < 2

    def _seen_from_run(self, sources: list[Source], chain: Chain) -> list[Source]:
        """What other callers give a function on the way is none of this run's."""
        inside = {site.scope for site in chain[1:] if len(self._program.values.givers.get(site.scope, ())) > 1}
        found = self._program.suppliers.along(sources, chain)
        return [each for each in found if not (isinstance(each.what, Parameter) and each.what.function in inside)]

    @lazy
    def _store_homes(self) -> dict[Scope | None, frozenset[Scope]]:
        """The homes of the writes that each function inside a step makes, and under `None` of the run's own."""
        found: defaultdict[Scope | None, set[Scope]] = defaultdict(set)
        for write, _ in self.writes:
            way = stepping(self._program, write)
            for scope in [*(site.scope for site in way[-1:]), *[None] * (not is_deep(way))]:
                found[scope] |= self._homes_of(write)
        return {scope: frozenset(homes) for scope, homes in found.items()}

    def _homes_of(self, write: Touch) -> frozenset[Scope]:
        """The objects on the way to a write, and the classes of its module, which are what a store saves and loads."""
        last = max(map(write.sites.index, stepping(self._program, write)), default=0)
        return _homes(self._program, tuple(site.scope for site in write.sites[last:]))

    def _reach(self, read: Touch) -> bool:
        if is_wanted := bool(self.beside(read)):
            self.reached.add(read.site)
        return is_wanted

    def _find_beside(self, read: Touch) -> list[int]:
        """The places among the writes of those that go to a read's store."""
        alike = self._alike.get(read.access.kind, {}).values()
        found = (ats for ats in alike if may_share_store(self._program, self.writes[ats[0]].touch, read))
        return sorted(at for ats in found for at in ats)

    @lazy
    def _alike(self) -> dict[str, dict[object, list[int]]]:
        """Many ways may lead to one write."""
        found: dict[str, dict[object, list[int]]] = {}
        for at, (write, _) in enumerate(self.writes):
            found.setdefault(write.access.kind, {}).setdefault((write, tables_of(self._program, write)), []).append(at)
        return found

    def _find_pairs(self, decider: Decider) -> list[Pair]:
        found = []
        for at in self.beside(decider.read) if not is_settings(decider.read) else ():
            write = self.writes[at].touch
            if self._is_taken_off(write, decider.read):
                found.append(Pair(write, decider.read))
            elif not is_refilled(write, decider.read) and (
                changes(self._program, write, decider) or self._moves_list_on(write, decider)
            ):
                if self._is_checkpoint(at, decider.role) and not self._is_loaders_own(write, decider.read):
                    found += [Pair(write, decider.read)] if not self._is_input(write, decider.read) else []
        if not found or is_reset(self._program, self._run, decider.read):
            return []
        if (decider.role is Role.HISTORY or self._follows_step(decider.read)) and is_model_chosen(
            self._program, decider.read
        ):
            return []
        return found

    def _find_is_checkpoint(self, at: int, role: Role) -> bool:
        """Whether a write holds a step's result, or else the run's progress. Another feature's cache holds neither."""
        write, in_tool = self.writes[at]
        if is_settings(write) or (in_tool and write.access.kind == "service"):
            return False
        # What a tool stores can take an item off a list, but spares a conversation none of its turns.
        if in_tool and (role is Role.HISTORY or self.is_conversation or self._run.setup):
            return False
        if self.is_conversation and marks_event(self._program, self._run, write):
            return False
        if _is_agents_edit(self._program, write):
            return False
        # Far from the run, a write's place between two steps says nothing.
        return self._is_progress(write, in_tool, role) and (
            not self._program.writes.is_remote(write) or holds_result(self._program, write)
        )

    def _is_progress(self, write: Touch, in_tool: bool, role: Role) -> bool:
        if role is Role.HISTORY:
            return has_result(self._program, self._run, write) or self._saves_view(write)
        if write.sites[0].scope in watchers(self._program, self._run):
            return True
        steps, site = self._program.steps, next(reversed(stepping(self._program, write)), None)
        is_inside_step = site is None or (site in steps.taken_in(site.scope) and site is not write.site)
        # A request that follows no step is a question, such as a search, or a provider that stands in for a model.
        if write.access.kind == "backend" and write.keys and write.site.scope not in self._run.scopes():
            earlier = steps.taken_in(site.scope) if site and not is_inside_step else []
            follows = any(step.scope.paths.leads_to(step.node, site.node) for step in earlier if site)
            return follows and (site in self._run.sites or any(map(is_result, sources_of(self._program, write))))
        if site is None or in_tool or is_inside_step:
            return holds_result(self._program, write)
        is_own = site.scope in self._run.scopes()
        if not is_own and is_upkeep(self._program, write, site):
            return False
        given = (each.what for each in self._program.dependence.all(site.operands, site.scope))
        is_for_item = any(isinstance(each, Parameter) and each.name != THIS for each in given)
        taken, is_commit = steps.taken_in(site.scope), named("commits", write.site.name)
        if any(site.scope.paths.leads_to(at.node, site.node) or (is_commit and is_around(site, at)) for at in taken):
            return True
        # What is written before the step, and is given nothing of the run's, is a default or a login.
        if is_own or site.in_loop:
            return bool(places_in(site.scope.module.facts, site.operands)) or holds_result(self._program, write)
        return (is_for_item and self._pass.has_items) or holds_result(self._program, write)

    def _saves_view(self, write: Touch) -> bool:
        """Whether an effect is seen to store a view's state that each pass sets."""
        program, site = self._program, write.sites[0]
        given = {cell_of(program, site.scope, at) for at in places_in(site.scope.module.facts, site.arguments)}
        return site.scope in watchers(program, self._run) and not given.isdisjoint(states_set(program, self._run))

    def _follows_step(self, read: Touch) -> bool:
        run, site = self._run, read.sites[0]
        return site in run.sites and site not in run.steps and all(step.index < site.index for step in run.steps)

    def _is_loaders_own(self, write: Touch, read: Touch) -> bool:
        """What a helper's call for a file writes there by the way, such as when it was last opened, is no progress."""
        shared = [site for site in read.sites[:-1] if site in write.sites and not self._program.steps.at(site)]
        return bool(shared) and write.access.kind == "file" and shared[0].scope not in self._run.scopes()

    def _is_input(self, write: Touch, read: Touch) -> bool:
        """A file that each pass reads and then rewrites was there before, so its existence marks nothing as done."""
        if not self._pass.has_items or write.access.kind != "file" or named("content-reads", read.site.name):
            return False
        inputs = (each.read for site in self._run.steps for each in history(self._program, site))
        return any(
            each.keys == write.keys
            and named("content-reads", each.site.name)
            and each.sites[0] in self._run.sites
            and each.sites[0] not in self._run.steps
            and on_every_pass(self._run, each.sites[0])
            for each in inputs
        )

    def _moves_list_on(self, write: Touch, decider: Decider) -> bool:
        """What the work list is made from is stored anew: the list without the item, or the item as a cursor."""
        each, read = self._pass, decider.read
        is_whole = write.access.replaces or write.access.moves or write.access.kind == "key"
        if decider.role is not Role.WORK or not is_whole or not named("content-reads", read.site.name):
            return False
        shortened = {change.place for change in each.changes if change.how == "remove"}
        sites = (site for site in self._run.sites if site in write.sites or write.access.moves)
        given = each.reads(*(arg for site in sites if site not in each.steps for arg in site.arguments))
        is_moved = not given.isdisjoint(shortened) or bool(given & each.items and not given & each.results)
        return is_moved and is_same_store(self._program, write, read)

    def _is_taken_off(self, write: Touch, read: Touch) -> bool:
        """Each finished file is moved out of the folder that was listed, or from where it was looked for."""
        if not (write.access.moves and read.access.kind == "file" and write.site in self._run.sites):
            return False
        each, moved = self._pass, (write.site.receiver, *write.site.call.args[:1])
        if any(isinstance(expr, Name) and expr.id in each.loop_variables for expr in moved):
            return True
        sources = [expr for expr in moved if expr and each.reads(expr) & each.items]
        keys = [key for expr in sources[:1] for key in self._program.keys.of(expr, write.frame)]
        return any(same_key(self._program, key, other) for key in keys for other in read.keys)


def _is_agents_edit(program: Program, write: Touch) -> bool:
    """A file of which the model chooses the whole path is any file of the workspace, and marks nothing as done."""
    is_unnamed = write.access.kind == "file" and not any(char.isalpha() for key in write.keys for char in text_of(key))
    return is_unnamed and len(stepping(program, write)) > 1 and is_model_chosen(program, write)


@remembered
def _homes(program: Program, scopes: tuple[Scope, ...]) -> frozenset[Scope]:
    return program.suppliers.homes([*scopes, *(each for each in scopes[-1].module.top.children if each.is_class)])
