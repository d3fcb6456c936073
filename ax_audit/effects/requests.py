"""Which HTTP requests go to a model, by their address or by the shape of their body."""

from ax_audit.catalog.lookup import expression, named
from ax_audit.database import closure, memo
from ax_audit.effects.bodies import Bodies
from ax_audit.effects.keys import Keys, Template, is_given, text_of
from ax_audit.flow.code import Scope, Site
from ax_audit.resolve.calls import Calls, Chain
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Data, Value
from ax_audit.resolve.origins import Frame, frame_along
from ax_audit.syntax.facts import Attr, Const, Defined, Expr, Name, Record, Result, Text


class Requests:
    """A helper that is given its address or its body is no step. Each call that gives it a model's is one."""

    def __init__(self, calls: Calls, keys: Keys) -> None:
        self._calls = calls
        self._keys = keys
        self._addresses = memo(lambda chain: self._addresses_at(chain[-1], frame_along(chain, is_sealed=True)))
        self._bodies = Bodies(calls)
        self._is_model = memo(self._find_is_model)
        self.asking = memo(self._find_asking)

    def asks_model(self, site: Site) -> bool:
        return site in self.asking(self._calls.link(site.scope.module))

    def _find_asking(self, index: Index) -> set[Site]:
        files = [self._calls.project.files[module.path] for module in index.modules]
        if not (asking := [file for file in files if file.mentions.model_request]):
            return set()
        near = {each for file in asking for each in (file, *file.imports)}
        requests = list(filter(self._is_request, self._calls.catalogued(index)))
        sites = (site for file in files if file in near for site in file.module.sites)
        requests += filter(self._may_send, sites)
        seen: set[tuple[Site, Site]] = set()
        # Addresses are costly to work out. Where no file spells a model's, only a body can tell.
        has_address = any(file.mentions.model_address for file in asking)

        def is_model(chain: Chain) -> bool | None:
            return self._is_model(chain) if has_address or _may_be_body(self._bodies.fields(chain)) else None

        def callers(chain: Chain) -> list[Chain]:
            if is_model(chain) is not None:
                return []
            if not (self._is_up_to_caller(chain) if has_address else self._bodies.is_given(chain)):
                return []
            givers = [
                site for site in self._calls.values.givers.get(chain[0].scope, ()) if (site, chain[-1]) not in seen
            ]
            seen.update((site, chain[-1]) for site in givers)
            return [(site, *chain) for site in givers]

        starts: list[Chain] = [(site,) for site in dict.fromkeys(requests)]
        return {chain[0] for chain in closure(starts, callers) if is_model(chain)}

    def _is_request(self, site: Site) -> bool:
        is_sent = site.name not in ("get", "head") and bool(site.arguments)
        is_sent &= site.name != "fetch" or any(map(_may_hold_body, site.arguments[1:]))
        return is_sent and any(
            each.access and each.access.does == "request" for each in self._calls.callees(site).known
        )

    def _may_send(self, site: Site) -> bool:
        """A client that is injected or that the catalogue lacks, or a socket."""
        if not (given := site.arguments):
            return False
        is_named = named("sends-request", site.name) and (site.receiver or site.scope.defines(site.name))
        if not is_named and not any(map(_says_post, given)):
            return False
        if site.name == "fetch" and len(given) > 1 and not any(map(_may_hold_body, given[1:])):
            return False
        callees, file = self._calls.callees(site), self._calls.project.files[site.scope.module.path]
        is_path = type(given[0]) is Const and str(given[0].value).startswith("/")
        is_seen = callees.functions or callees.passed or callees.classes
        # A request that is spelt out whole, for a bridge to another process to send.
        is_whole = type(given[0]) is Record and _says_post(given[0]) and {"url", "body"} <= given[0].fields.keys()
        return (is_whole or not is_seen) and not (is_path and file.mentions.serves_routes)

    def _is_up_to_caller(self, chain: Chain) -> bool:
        addresses = self._addresses(chain)
        is_unknown = all(text_of(each) == "*" for each in addresses)
        return any(map(is_given, addresses)) or (is_unknown and self._bodies.is_given(chain))

    def _addresses_at(self, site: Site, frame: Frame) -> list[Template]:
        # request("POST", url), but post(url, body)
        args = site.call.args[: 1 if site.name in ("post", "put", "patch", "fetch") else 2]
        # connect_sse(client, "POST", url)
        args += site.call.args[2:3] if any(type(each) is Const and _says_post(each) for each in args[1:]) else ()
        records = [(site.call.keywords, site.scope), *_records(self._calls.values.local.all(args[:1], site.scope))]
        given: list[tuple[Expr, Scope]] = [(arg, site.scope) for arg in args if not isinstance(arg, Record)]
        given += ((each[name], home) for each, home in records for name in each if named("addresses", name))
        return [key for address, home in given for key in self._keys.of(address, frame.at(home))]

    def _find_is_model(self, chain: Chain) -> bool | None:
        """None where neither the address nor the body tells."""
        site = chain[0]
        if not _may_be_body(fields := self._bodies.fields(chain)) and _is_other_path(site):
            return False
        urls = list(map(text_of, self._addresses(chain)))
        if len(chain) > 1:
            # A helper may take the address apart, into a host and a path.
            whole = map(text_of, self._addresses_at(site, Frame(site.scope, is_sealed=True)))
            urls += (url for url in whole if " " not in url and expression("model-endpoints").search(url))
        if all(url.strip("*/") == "" for url in urls):
            urls += filter(expression("model-endpoints").search, _joined_parts(site))
        models = [url for url in urls if not expression("other-endpoints").search(url)]
        if any(map(expression("model-endpoints").search, models)):
            return True
        if len(models) < len(urls) or "embed" in site.scope.symbol.lower():
            return False
        is_likely = any(map(expression("likely-model-endpoints").search, urls))
        # A page asks its own server by a bare path. Other code has given its client a base.
        if not is_likely and site.scope.module.language != "python" and any(url.startswith("/") for url in urls):
            return False
        if not is_likely and _is_body(fields) and _ignores_reply(chain[-1]):
            return False
        return True if _is_body(fields) or (is_likely and "model" in fields) else None


def _records(values: tuple[Value, ...]) -> list[tuple[dict[str, Expr], Scope]]:
    return [(each.expr.fields, each.scope) for each in values if type(each) is Data and type(each.expr) is Record]


def _is_body(fields: set[str]) -> bool:
    """A log of a model call has the fields of its request too, and also says how it went."""
    is_request = expression("model-bodies").search(" ".join(sorted(fields))) is not None
    return is_request and not any(named("call-reports", name) for name in fields)


def _may_be_body(fields: set[str]) -> bool:
    return "model" in fields or _is_body(fields)


def _joined_parts(site: Site) -> list[str]:
    """The paths that a helper of the project is given to make the address from: `join("/chat/completions", base)`."""
    scope, first = site.scope, site.call.args[0] if site.call.args else None
    written = [each.value for each in scope.names.get(first.id, ())] if type(first) is Name else [first]
    given = (arg for each in written if type(each) is Result for arg in scope.module.sites[each.call].call.args)
    texts = (str(each.value) for each in scope.parts(*given) if type(each) is Const)
    return [f"*{text}" for text in texts if " " not in text]


def _is_other_path(site: Site) -> bool:
    """`/api/projects/${id}`. Most requests are so, and working their addresses out would cost the most."""
    first = site.call.args[0] if site.call.args else None
    first = first.fields.get("url") if type(first) is Record else first
    parts = first.parts if type(first) is Text else (first,)
    path = "".join(str(each.value) if type(each) is Const else "*" for each in parts)
    return path[:1] == "/" and path[1:2] != "*" and not expression("model-endpoints").search(f"*{path}")


def _says_post(arg: Expr) -> bool:
    """With a `custom_id`, it is a line of a batch file, which the provider works off later."""
    method = arg.fields.get("method") if type(arg) is Record and "custom_id" not in arg.fields else arg
    return type(method) is Const and method.value in ("POST", "post")


def _may_hold_body(options: Expr) -> bool:
    return type(options) is not Record or "body" in options.fields or bool(options.rest)


def _ignores_reply(site: Site) -> bool:
    """A logger looks at no more than the status."""
    scope, targets = site.scope, site.targets
    if Defined in map(type, site.arguments) or any(type(each) is not Name for each in targets):
        return False
    names = {each.id for each in targets if type(each) is Name}

    def is_reply(expr: Expr) -> bool:
        return (type(expr) is Name and expr.id in names) or (type(expr) is Result and expr.call == site.index)

    family = scope.family()
    uses = [each.value for home in family for each in home.facts.binds]
    uses += (each.value for home in family for each in home.facts.exits)
    uses += (each for home in family for call in home.sites for each in (call.call.callee, *call.arguments))
    parts = set(scope.parts(*uses))
    statuses = {each.of for each in parts if type(each) is Attr and named("reply-statuses", each.name)}
    kept = {each.value for each in scope.facts.binds if each.target in targets}
    return all(each in statuses or each in kept for each in parts if is_reply(each))
