"""Find where the client of a finding's step is made, and where a framework's run is started.

Both go by imports and names, not by values. A client that is given a transport in vain is none the worse for it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from posixpath import dirname
from typing import NamedTuple

from ax_audit.catalog import load_libraries
from ax_audit.catalog.patterns import last_names
from ax_audit.discovery import Project
from ax_audit.fix.clients import Client, load_clients
from ax_audit.model import Hop
from ax_audit.resolve.imports.manifests import Manifests
from ax_audit.resolve.imports.outline import imports_in
from ax_audit.resolve.imports.resolution import Imports
from ax_audit.syntax.facts import Attr, Call, Expr, FileFacts, Imported, Name, Result
from ax_audit.syntax.lower import lower

_REACH = 4  # imports from a step to its client
_DEPTH = 12  # names and attributes from a call to its import; `class A(A)` has no end


class Spot(NamedTuple):
    """`file` is relative to the project's root."""

    file: str
    line: int
    column: int


class Making(NamedTuple):
    """A call that makes a client. Where `is_import`, it is the import of `name` that gives one."""

    spot: Spot
    client: Client
    name: str
    is_import: bool = False


class Locator:
    def __init__(self, project: Project) -> None:
        self.files = {file.path: file for file in project.files}
        texts = {path: file.text for path, file in self.files.items()}
        self.manifests = Manifests(texts)
        self._imports = Imports([*filter(is_patchable, texts)], self.manifests)
        self.facts: Callable[[str], FileFacts] = cache(lambda path: lower(path, texts[path]))
        self.imported: Callable[[str], list[str]] = cache(self._imported)
        self.makings: Callable[[str], list[Making]] = cache(lambda path: list(self._makings(path)))

    def clients(self, library: str | None, is_framework: bool, hops: Sequence[Hop]) -> list[Making]:
        """The clients that could send the last hop's step, or another provider's in its place. `hops` lead to it."""
        step, way = hops[-1], list(dict.fromkeys(hop.file for hop in hops))
        lines = self._text(step.file).split("\n")[step.line - 1 : step.line + 2]

        def serves(each: Making) -> bool:
            if library in each.client.serves:
                return any(re.search(each.client.serves[library], self._text(f)) for f in [each.spot.file, *way])
            is_open = (is_framework or library is None) and not each.client.settings
            return is_open and bool(re.search(each.client.step, "".join(map(str.strip, lines))))

        found = self._nearest(way, step.file, serves)
        places = [(step.file, step.line), *(each.spot[:2] for each in found)] if found else []
        others = [
            each
            for path in dict.fromkeys(path for place in places for path in [place[0], *self._twins(*place)])
            for each in self.makings(path)
            if each.client.options and (serves(each) or re.search(each.client.step, self._text(path)))
        ]
        return list(dict.fromkeys(found + others))

    def _nearest(self, way: list[str], step: str, serves: Callable[[Making], bool]) -> list[Making]:
        """A client is made on the way, or imported at some remove, or else handed in by a file that imports these."""
        for start, reach in ((way, 0), ([step], _REACH), (way, _REACH), (self.importers(way), _REACH)):
            level, seen = start, set(start)
            for _ in range(reach + 1):
                if found := [each for path in level for each in self.makings(path) if serves(each)]:
                    return found
                level = sorted({each for path in level for each in self.imported(path)} - seen)
                seen.update(level)
        return []

    def _twins(self, file: str, line: int) -> list[str]:
        """The files beside this one that have a method like the one at `line`: one for each provider, as a rule."""
        facts = self.facts(file)
        holders = [facts.scopes[facts.blocks[c.block].scope] for c in facts.calls if line in (c.line, c.name_line)]
        methods = {each.name for each in holders if each.parent >= 0 and facts.scopes[each.parent].kind == "class"}
        methods -= {"__init__"}
        beside = [path for path in self.files if dirname(path) == dirname(file) and is_patchable(path)]
        return [
            path
            for path in (beside if methods else [])
            if not self.files[path].is_test and self.makings(path)
            if not methods.isdisjoint(scope.name for scope in self.facts(path).scopes)
        ]

    def _text(self, path: str) -> str:
        return self.files[path].text.decode()

    def starts(self, library: str | None, run: Spot) -> list[Spot]:
        """The calls that start the framework's run that is set up, or started, at `run`."""
        language, facts = self.files[run.file].language, self.facts(run.file)
        runners = [
            each for lib in load_libraries() if (lib.language, lib.name) == (language, library) for each in lib.runs
        ]
        verbs = last_names(pattern for runner in runners for pattern in runner.start or runner.call)[0]
        here = [n for n, call in enumerate(facts.calls) if (call.line, call.column) == run[1:]]
        # In a chain of methods, a finding stands on the line of the one that matters.
        here = here or [n for n, call in enumerate(facts.calls) if call.name_line == run.line]
        if own := [facts.calls[n] for n in here if _last_name(facts.calls[n].callee) in verbs]:
            return [Spot(run.file, own[0].line, own[0].column)]
        # `graph = builder.compile()`, or `graph = build()` where `build` holds the run.
        holders = _bound_to(facts, here)
        maker = facts.scopes[facts.blocks[facts.calls[here[0]].block].scope] if here else None
        found = []
        for path in [run.file, *self.importers([run.file])]:
            other = self.facts(path)
            made = [n for n, call in enumerate(other.calls) if maker and _last_name(call.callee) == maker.name != ""]
            names = holders | _bound_to(other, made)
            found += [
                Spot(path, call.line, call.column)
                for call in other.calls
                if isinstance(call.callee, Attr) and call.callee.name in verbs
                if _last_name(call.callee.of) in names
                or (isinstance(call.callee.of, Result) and call.callee.of.call in made)
            ]
        return found

    def importers(self, paths: list[str]) -> list[str]:
        return sorted({each for path in paths for each in self._importers.get(path, ())} - set(paths))

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, file in self.files.items():
            for target in () if file.is_test or not is_patchable(path) else self.imported(path):
                found.setdefault(target, []).append(path)
        return found

    def _imported(self, path: str) -> list[str]:
        found = (self._imports.resolve(path, module) for module in self._modules(path))
        return [each for each in dict.fromkeys(found) if each and each in self.files]

    def _modules(self, path: str) -> Iterator[str]:
        for module, names in imports_in(self.files[path].language, self.files[path].text):
            yield module
            yield from (f"{module.removesuffix('.')}.{name}" for name in names)

    def _makings(self, path: str) -> Iterator[Making]:
        file = self.files[path]
        clients = [each for each in load_clients() if each.language == file.language]
        if not any(client.has_module(module) for module in self._modules(path) for client in clients):
            return
        facts = self.facts(path)
        binds = [bind for scope in facts.scopes for bind in scope.binds if isinstance(bind.target, Name)]
        imports = {_last_name(bind.target): bind for bind in binds if _origin(bind.value, {}, file.language)}
        values = {name: bind.value for name, bind in imports.items()}
        # A subclass with no constructor of its own takes the same options.
        for index, scope in enumerate(facts.scopes):
            if scope.bases and not any((each.name, each.parent) == ("__init__", index) for each in facts.scopes):
                values |= {scope.name: scope.bases[0]} if _origin(scope.bases[0], values, file.language) else {}
        for call in facts.calls:
            module, name = _origin(call.callee, values, file.language) or ("", "")
            if client := next((each for each in clients if each.is_made_by(module, name)), None):
                spot = (
                    Spot(path, imports[_root(call)].line, 0) if client.settings else Spot(path, call.line, call.column)
                )
                yield Making(spot, client, name, is_import=bool(client.settings))
        for bind in imports.values():
            module, name = _origin(bind.value, {}, file.language) or ("", "")
            for client in clients:
                if client.has_module(module) and name in client.instances:
                    yield Making(Spot(path, bind.line, 0), client, name, is_import=True)


def is_patchable(path: str) -> bool:
    return path.endswith((".py", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"))


def _origin(value: Expr | None, imports: dict[str, Expr | None], language: str) -> tuple[str, str] | None:
    """The module and the name of an imported thing."""
    names: list[str] = []
    for _ in range(_DEPTH):
        if not isinstance(value, Attr | Name):
            break
        names = [value.name, *names] if isinstance(value, Attr) else names
        value = value.of if isinstance(value, Attr) else imports.get(value.id)
    if not isinstance(value, Imported):
        return None
    *inner, last = [*filter(None, [value.name]), *names] or ["default"]
    return ".".join([value.module, *inner]) if language == "python" else value.module, last


def _root(call: Call) -> str:
    value = call.callee
    while isinstance(value, Attr):
        value = value.of
    return _last_name(value)


def _last_name(value: Expr) -> str:
    return value.name if isinstance(value, Attr) else value.id if isinstance(value, Name) else ""


def _bound_to(facts: FileFacts, calls: list[int]) -> set[str]:
    binds = (bind for scope in facts.scopes for bind in scope.binds)
    return {_last_name(b.target) for b in binds if isinstance(b.value, Result) and b.value.call in calls} - {""}
