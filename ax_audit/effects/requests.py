"""Which HTTP requests go to a model, by their address or by the shape of their body."""

from ax_audit.catalog.lookup import expression
from ax_audit.database import closure, memo
from ax_audit.effects.keys import Keys, Template, is_given, text_of
from ax_audit.flow.code import Site
from ax_audit.resolve.calls import Calls, Chain
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Data
from ax_audit.resolve.origins import frame_along
from ax_audit.syntax.facts import Name, Record, Result


class Requests:
    """A helper that is given its address is no step. Each call that gives it a model's address is one."""

    def __init__(self, calls: Calls, keys: Keys) -> None:
        self._calls = calls
        self._keys = keys
        self._addresses = memo(self._find_addresses)
        self._asking = memo(self._find_asking)

    def asks_model(self, site: Site) -> bool:
        return site in self._asking(self._calls.link(site.scope.module))

    def _find_asking(self, index: Index) -> set[Site]:
        files = [self._calls.project.files[module.path] for module in index.modules]
        if not any(file.asks_models for file in files):
            return set()
        requests: list[Chain] = [(site,) for site in self._calls.catalogued(index) if self._is_request(site)]
        seen: set[tuple[Site, Site]] = set()

        def callers(chain: Chain) -> list[Chain]:
            if self._is_model(chain) is not None or not any(map(is_given, self._addresses(chain))):
                return []
            givers = [
                site for site in self._calls.values.givers.get(chain[0].scope, ()) if (site, chain[-1]) not in seen
            ]
            seen.update((site, chain[-1]) for site in givers)
            return [(site, *chain) for site in givers]

        return {chain[0] for chain in closure(requests, callers) if self._is_model(chain)}

    def _is_request(self, site: Site) -> bool:
        is_sent = site.name not in ("get", "head") and bool(site.arguments)
        return is_sent and any(
            each.access and each.access.does == "request" for each in self._calls.callees(site).known
        )

    def _find_addresses(self, chain: Chain) -> list[Template]:
        site, frame = chain[-1], frame_along(chain, is_sealed=True)
        options = [site.call.keywords, *(arg.fields for arg in site.call.args[:1] if isinstance(arg, Record))]
        given = [
            *(arg for arg in site.call.args[:2] if not isinstance(arg, Record)),
            *(each["url"] for each in options if "url" in each),
        ]
        return [key for address in given for key in self._keys.of(address, frame)]

    def _is_model(self, chain: Chain) -> bool | None:
        """None where neither the address nor the body tells."""
        urls = list(map(text_of, self._addresses(chain)))
        models = [url for url in urls if not expression("other-endpoints").search(url)]
        if any(map(expression("model-endpoints").search, models)):
            return True
        if (
            len(models) < len(urls)
            or any(url.startswith("/") for url in urls)
            or "embed" in chain[0].scope.symbol.lower()
        ):
            return False
        site = chain[0]
        fields: set[str] = set()
        for part in site.scope.parts(*site.arguments):
            for value in (
                self._calls.values.local.of(part, site.scope) if isinstance(part, Name | Record | Result) else ()
            ):
                fields.update(value.expr.fields if isinstance(value, Data) and isinstance(value.expr, Record) else ())
        return True if {"model", "messages"} <= fields else None
