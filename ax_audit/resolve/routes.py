"""Requests to the project's own routes. A path joins a client to its handler, where no import does.

Only requests that send something count, since a model is given its work in a body. Routes and paths are found in the
files' bytes, so that the files which they join are known before any is parsed.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from ax_audit.catalog.lookup import expression, named
from ax_audit.flow.code import Module, Scope, Site
from ax_audit.flow.expressions import labels_of
from ax_audit.resolve.imports.manifests import shared_length
from ax_audit.resolve.kinds import Data, Evaluating, Namespace, functions_in
from ax_audit.resolve.peers import peer_marks, peers_in
from ax_audit.syntax.facts import Const, Expr, Op, Text

_ANY = "*"
_DECLARED = re.compile(rb"""\.(?:post|put|patch|route|api_route|add_api_route)\(\s*["'`](/[^"'`\s]*)["'`]""")
_MENTIONED = re.compile(rb"""/(?<=["'`}\d]/)[\w\-][\w\-./${}]*""")
_PREFIX = re.compile(rb"""(?:prefix\s*[=:]|\.(?:use|route|mount|basePath)\()\s*["'`](/[\w\-/]*)""")
_OWN_HOST = re.compile(r"\*|https?://(localhost|127\.0\.0\.1|\*)[:\d*]*")
_EXPORTS = ("POST", "PUT", "PATCH", "action", "default")


class Route(NamedTuple):
    """`declared` is the path as a call spells it. A route that its file's place makes has none."""

    file: str
    parts: tuple[str, ...]
    declared: str = ""


class Routes:
    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self._texts = texts
        self.peers = peers_in(texts)
        self._by_name: dict[str, list[Route]] = {}
        for route in (each for path, text in texts.items() for each in _routes_in(path, text)):
            if names := [part for part in route.parts if part != _ANY]:
                self._by_name.setdefault(names[-1], []).append(route)
        prefixes = (found for text in texts.values() for found in _PREFIX.findall(text)) if self._by_name else ()
        self._prefixes = {part for prefix in prefixes for part in _parts(prefix.decode())}

    @property
    def traits(self) -> object:
        """All that an answer takes from the other files."""
        return self._by_name, sorted(self._prefixes), self.peers

    def joined(self) -> Iterator[tuple[str, str]]:
        """Each file that spells a route's path or a channel's name, with the file that answers."""
        yield from ((file, peer) for file, names in self.peers.items() for peers in names.values() for peer in peers)
        for file, text in self._texts.items() if self._by_name else ():
            for path in set(_MENTIONED.findall(text)):
                yield from ((file, route.file) for route in self._serving(file, path.decode()))

    def asked_by(self, site: Site, values: Evaluating) -> list[Route]:
        """The routes that a call sends to: `fetch("/api/hint", {method: "POST"})`, `api.post("/hint", body)`."""
        if not self._by_name or not site.call.args or named("plain-methods", site.name) or not _sends(site):
            return []
        if functions_in(values.all(site.call.args[-1:], site.scope)) or decorated_by(site):
            return []
        paths = (_path_of(url) for url in _spelt(site.call.args[0], site.scope, values))
        return [route for path in paths if path for route in self._serving(site.scope.module.path, path)]

    def _serving(self, client: str, path: str) -> list[Route]:
        """The routes that fit a path best; in a repository of several apps, the nearest."""
        parts = _parts(path)
        ranks = {
            route: (len(route.parts) - route.parts.count(_ANY), shared_length(client.split("/"), route.file.split("/")))
            for name in parts
            for route in self._by_name.get(name, ())
            if self._fits(route, parts)
        }
        best = [route for route, rank in ranks.items() if rank == max(ranks.values())]
        # Routers that each have a `/create` are told apart by their prefixes, which their files are usually named for.
        named_so = [route for route in best if any(part in route.file for part in parts[: -len(route.parts)][-1:])]
        return best if len(best) == 1 else named_so

    def _fits(self, route: Route, parts: tuple[str, ...]) -> bool:
        before, own = parts[: -len(route.parts)], parts[-len(route.parts) :]
        is_mounted = not before or (bool(route.declared) and self._prefixes >= set(before) - {_ANY})
        is_same = len(own) == len(route.parts) and all(a in (b, _ANY) for a, b in zip(route.parts, own, strict=True))
        return is_mounted and is_same


def route_marks(path: str, text: bytes) -> object:
    """All that `Routes` takes from one file."""
    return [*_routes_in(path, text)], set(_PREFIX.findall(text)), set(_MENTIONED.findall(text)), peer_marks(path, text)


def handlers_of(route: Route, module: Module, values: Evaluating) -> list[Scope]:
    if not route.declared:
        return [each for name in _EXPORTS for each in _exported(name, module, values)]
    found: list[Scope] = []
    for site in module.sites:
        if isinstance(first := next(iter(site.call.args), None), Const) and first.value == route.declared:
            if site.name != "get":
                found += decorated_by(site) or functions_in(values.all(site.call.args[1:], site.scope))
    return found


def _exported(name: str, module: Module, values: Evaluating) -> list[Scope]:
    """In `const { action } = route(options, handler)`, it is `handler`: every route shares what `route` returns."""
    top = module.top
    made = [site for bind in top.names.get(name, ()) for site in top.sites_in(bind.value)[:1]]
    given = [each for site in made for each in functions_in(values.all(site.arguments, top))]
    return given or functions_in(values.members((Namespace(module.path),), name))


def _routes_in(path: str, text: bytes) -> Iterator[Route]:
    if placed := expression("route-files").search(path):
        folders = re.sub(r"\([^/]*\)|\bindex$", "", next(filter(None, placed.groups()), ""))
        yield Route(path, _parts(folders.replace("...", "").replace(".", "/")))
    for declared in dict.fromkeys(_DECLARED.findall(text)):
        # `axios.post("/hint", body)` reads the same, and is no route.
        if serves_routes(text):
            yield Route(path, _parts(spelt := declared.decode(errors="replace")), spelt)


def serves_routes(text: bytes) -> bool:
    return re.search(expression("route-servers").pattern.encode(), text) is not None


def _parts(path: str) -> tuple[str, ...]:
    """`{id}`, `:id`, `[id]`, `<id>` and `$id` are all any one part."""
    parts = filter(None, path.partition("?")[0].split("/"))
    return tuple(_ANY if part[0] in "{:[<$*" else part.removesuffix(_ANY) for part in parts)


def _path_of(url: str) -> str:
    """The path of an address that may be on the project's own server."""
    path = url[found.end() :] if (found := _OWN_HOST.match(url)) else url
    return path if path.startswith("/") else ""


def _sends(site: Site) -> bool:
    if (is_named := named("sends-body", site.name)) or not (options := site.arguments[1:]):
        return is_named
    labels = labels_of(site.scope.module.facts, options)
    return any(label in ("POST", "PUT", "PATCH") for label in labels)


def decorated_by(site: Site) -> list[Scope]:
    later = (each for each in site.scope.children if each.facts.decorators and each.body.start >= site.call.start)
    return [each for each in islice(later, 1) if site in site.scope.sites_in(*each.facts.decorators)]


def _spelt(expr: Expr, scope: Scope, values: Evaluating, outer: tuple[Expr, ...] = ()) -> list[str]:
    """The texts that an expression may be, with `*` for what is not known."""
    if isinstance(expr, Const):
        return [str(expr.value)]
    if expr in outer:
        return []
    if isinstance(expr, Text) or (isinstance(expr, Op) and expr.op == "+"):
        parts = expr.parts if isinstance(expr, Text) else expr.operands
        spelt = (_spelt(part, scope, values, (*outer, expr)) for part in parts)
        return ["".join(each[0] if len(each) == 1 else _ANY for each in spelt)]
    held = (each for each in values.of(expr, scope) if isinstance(each, Data) and isinstance(each.expr, (Const, Text)))
    return [text for each in held for text in _spelt(each.expr, each.scope, values, (*outer, expr))]
