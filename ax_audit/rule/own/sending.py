"""Through which HTTP library a model call is sent, and so whether a hook on that library sees it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ax_audit.catalog.clients import Client, client_of
from ax_audit.database import closure
from ax_audit.effects.keys import text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.imports.versions import version_of
from ax_audit.resolve.kinds import Foreign, foreign_in, functions_in
from ax_audit.resolve.origins import Frame
from ax_audit.syntax.facts import Record


class Sending(NamedTuple):
    """One way in which a model call may be sent: `through` one of these libraries, or else `why` through none.

    `made` is the constructor that takes hold of the global `fetch`, if there is one.
    """

    through: tuple[str, ...] = ()
    made: Site | None = None
    why: str = ""
    is_opaque: bool = False


def transport_of(value: Foreign) -> str:
    """The name by which `rules/clients.yaml` knows an HTTP library."""
    return value.path[-1] if value.path[0] == "builtins" else value.path[0]


@remembered
def sendings(program: Program, step: Site) -> list[Sending]:
    own = _clients(program, [step])
    is_refused = bool(own) and not any(client.through for _, client in own)
    found = own if is_refused else _clients(program, program.links.behind(step))
    if not found:
        return _plain_requests(program, step) or [_unknown(program, step)]
    sites: dict[Client, list[Site]] = {}
    for site, client in [each for each in found if not each[1].delegates] or found:
        sites.setdefault(client, []).append(site)
    # Of a client that holds `fetch`, only the constructor tells.
    made = _constructors(found) or (_made_near(program, step) if any(each.captures for each in sites) else [])
    return [
        *(_sending(program, client, [site], site) for site, client in made),
        *(_sending(program, client, its, None) for client, its in sites.items() if not (made and client.captures)),
    ]


def _constructors(found: list[tuple[Site, Client]]) -> list[tuple[Site, Client]]:
    return [(site, it) for site, it in found if site.call.form == "new" and it.captures and not it.delegates]


def _clients(program: Program, sites: Iterable[Site]) -> list[tuple[Site, Client]]:
    callees = (
        (site, each)
        for site in sites
        for each in (*program.calls.callees(site).foreign, *program.calls.handed_foreign(site))
    )
    found = ((site, client_of(callee.language, callee.path)) for site, callee in callees)
    return list(dict.fromkeys((site, client) for site, client in found if client))


def _made_near(program: Program, step: Site) -> list[tuple[Site, Client]]:
    """Where a step's own client is not found, it may be any that its file leads to."""
    files = (each for each in program.project.files[step.scope.module.path].reach() if each.libraries)
    calls = (site for file in files for site in file.module.sites if site.call.form == "new")
    return _constructors(_clients(program, calls))


def _sending(program: Program, client: Client, sites: list[Site], made: Site | None) -> Sending:
    if not client.through:
        return Sending(why="the call does not use a protocol that is replayed")
    if client.unless and (models := _models(program, sites)) and all(re.match(client.unless, each) for each in models):
        return Sending(why=f"the model {models[0]} does not use a protocol that is replayed")
    own = [each for site in sites for each in _own_fetches(program, site)]
    if own and "fetch" not in own:
        return Sending(why=f"its client is given a `fetch` from {own[0]}")
    for package, release in client.since.items() if not own else ():
        known = version_of(program.project.manifests, sites[0].scope.module.path, package)
        if known < tuple(map(int, release.split(".")))[: len(known)]:
            return Sending(why=f"{package} uses the global `fetch` only from {release} on, or where it is given it")
    return Sending(client.through, made)


def _models(program: Program, sites: list[Site]) -> list[str]:
    given = ((site, site.call.keywords.get("model") or next(iter(site.call.args), None)) for site in sites)
    texts = (text_of(key) for site, each in given if each for key in program.keys.of(each, Frame(site.scope)))
    return [each for each in texts if re.fullmatch(r"[\w-]+[/:]\S+", each)]


def _own_fetches(program: Program, site: Site) -> Iterator[str]:
    """The HTTP libraries behind the `fetch` that a client is given."""
    for part in site.scope.parts(*site.arguments):
        if type(part) is Record and "fetch" in part.fields:
            values = program.values.all(list(site.scope.parts(part.fields["fetch"])), site.scope)
            yield from (transport_of(each) for each in foreign_in(values) if _is_request(each))
            yield from _requests_in(program, [each for it in functions_in(values) for each in it.family()])


def _is_request(callee: Foreign) -> bool:
    known = callee.member("default").known if len(callee.path) == 1 else callee.known
    return known.access is not None and known.access.does == "request"


def _requests_in(program: Program, functions: Iterable[Scope]) -> list[str]:
    reached = closure(functions, lambda scope: (each for site in scope.sites for each in program.calls.runs(site)))
    callees = (each for scope in reached for site in scope.sites for each in program.calls.callees(site).foreign)
    return [transport_of(each) for each in callees if _is_request(each)]


def _plain_requests(program: Program, step: Site) -> list[Sending]:
    """A step that is no library's is a request of the project's own, made there or in a helper."""
    direct, callees = program.steps.direct(step), program.calls.callees(step)
    if not direct or direct.library or direct.by_name or direct.does != "model":
        return []
    own = [transport_of(each) for each in callees.foreign if _is_request(each)]
    return [Sending((each,)) for each in dict.fromkeys(own or _requests_in(program, callees.functions))]


def _unknown(program: Program, step: Site) -> Sending:
    direct = program.steps.direct(step)
    if direct and direct.library:
        return Sending(why=f"{direct.library.title} is not among the clients that replay")
    return Sending(why=f"nothing shows how `{step.name}` reaches a model", is_opaque=True)
