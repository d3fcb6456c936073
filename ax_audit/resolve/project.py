"""The project's files and how imports join them. A file is parsed only when its facts are first asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ax_audit import resident
from ax_audit.cache import Store, key_for
from ax_audit.catalog import load_libraries
from ax_audit.catalog.basis import basis_of
from ax_audit.catalog.lookup import Names, is_model_module, libraries_of
from ax_audit.catalog.patterns import names_in
from ax_audit.catalog.schema import Library
from ax_audit.database import Table, closure, lazy
from ax_audit.flow.code import Module
from ax_audit.model import Settings, SourceFile
from ax_audit.resolve.index import Index
from ax_audit.resolve.layout import Layout, Outline
from ax_audit.resolve.mentions import Mentions
from ax_audit.resolve.reads import Files, Question, Reads, Watched
from ax_audit.resolve.routes import Routes
from ax_audit.syntax.loader import Loader


@dataclass(eq=False)
class Group:
    """Files that imports join. No value flows between groups, so one in which nothing can be a step holds no run."""

    files: list["File"] = field(default_factory=list)
    _names: dict[str, Names] = field(default_factory=dict)

    @lazy
    def libraries(self) -> list[Library]:
        return list({id(library): library for file in self.files for library in file.libraries}.values())

    @lazy
    def has_mappings(self) -> bool:
        """Whether a store that is written by subscript is imported."""
        imported = {name for file in self.files for path in file.foreign for name in path}
        patterns = (each for library in self.libraries for access in library.stores for each in access.call)
        return any(names_in(each.partition(".")[0]) & imported for each in patterns if "__setitem__" in each)

    def may(self, part: str, name: str) -> bool:
        """Whether a library that the group uses has a `step`, `access` or `unit` of this name."""
        if part not in self._names:
            everywhere = [each for each in load_libraries() if "builtins" in each.modules]
            languages = {file.language for file in self.files}
            self._names[part] = Names(
                part, [each for each in (*self.libraries, *everywhere) if each.language in languages]
            )
        return name in self._names[part]

    @lazy
    def can_step(self) -> bool:
        """Whether a byte search finds anything that could be a step."""
        if any(each.steps or each.runs or each.reconnects or each.engine for each in self.libraries):
            return True
        if any(is_model_module(name) for file in self.files for path in file.foreign for name in path):
            return True
        return any(file.hints_at_step for file in self.files)

    @lazy
    def core(self) -> list["File"]:
        """The files that can affect others: all but the tests that only tests import."""
        reached = closure((file for file in self.files if not file.source.is_test), lambda file: file.imports)
        return sorted(reached, key=lambda file: file.path)

    @property
    def traits(self) -> object:
        """All that the group takes from its other tests. Kept results hold only while this stays the same."""
        libraries = [(library.language, library.name) for library in self.libraries]
        return libraries, self.has_mappings, sorted({file.language for file in self.files}), self.can_step


class File:
    def __init__(self, source: SourceFile, outline: Outline, project: "Project") -> None:
        self.source = source
        self.outline = outline
        self.path = source.path
        self.language = source.language
        self.imports: list[File] = []
        self.importers: list[File] = []
        self.foreign = outline.foreign
        self.group = Group([self])
        self._project = project

    @lazy
    def libraries(self) -> list[Library]:
        return [library for path in self.foreign for library, _ in libraries_of(self.language, path[:4])]

    @lazy
    def mentions(self) -> Mentions:
        settings, version = self._project.settings, (id(self.source), self._project.basis)
        return resident.kept(("mentions", self.path), lambda: Mentions(self.source, settings.steps), version)

    @property
    def hints_at_step(self) -> bool:
        if self.outline.hints_at_step is None:
            self.outline.hints_at_step = self.mentions.step
        return self.outline.hints_at_step

    def line_at(self, offset: int) -> int:
        """For where a name or a call starts."""
        return self.source.text.count(b"\n", 0, offset) + 1

    @lazy
    def module(self) -> Module:
        return self._project.open(self)

    def reach(self) -> list["File"]:
        """This file, and those that it imports directly or through others."""
        return closure([self], lambda file: file.imports)


class Project:
    """Whatever is read through `files`, `manifests`, `imports` and the methods here is noted in `reads`."""

    def __init__(
        self, sources: Sequence[SourceFile], loader: Loader, settings: Settings, store: Store | None = None
    ) -> None:
        ordered = {source.path: source for source in sorted(sources, key=lambda source: source.path)}
        self.settings, self.basis, self.reads = settings, basis_of(settings), Reads()
        self._loader, store = loader, store or Store(on_disk=False)
        self.layout = Layout(ordered, store, self.basis)
        self.manifests = Watched.of("manifests", self.layout.manifests, self._ask)
        self.imports = Watched.of("imports", self.layout.imports, self._ask)
        self._files = files = {
            path: File(ordered[path], self.layout.outline(ordered[path]), self) for path in self.layout.sources
        }
        self.files = Files(files, self.reads)
        self._opened: list[File] = []
        self._indexes: dict[Group | Module, Index] = {}
        self._starred = Table(self._find_starred)
        self.starred: Callable[[Module], list[Module]] = self._starred.__getitem__
        for file in files.values():
            for other in map(files.__getitem__, file.outline.imports):
                file.imports.append(other)
                other.importers.append(file)
                _join(file.group, other.group)
        self.routes_digest, joined = self._by_routes(store)
        for client, server in joined:
            _join(files[client].group, files[server].group)
        self.groups = list(dict.fromkeys(file.group for file in files.values()))
        for group in self.groups:
            group.files.sort(key=lambda file: file.path)

    def forget(self) -> None:
        """Lets go of every module, and of what was read. A module that is asked for again is made anew."""
        self._loader.forget()
        self._indexes.clear()
        self._starred.clear()
        self.reads.clear()
        while self._opened:
            vars(self._opened.pop()).pop("module", None)

    def resolve(self, importer: str, module: str) -> str | None:
        return self.imports.resolve(importer, module)

    def submodule(self, package: str, name: str) -> str | None:
        found: str | None = self._ask(("layout", "submodule", package, name))
        return found

    def _find_starred(self, module: Module) -> list[Module]:
        """The modules from which one takes every name."""
        files = (self.files.get(self.resolve(module.path, star) or "") for star in module.facts.stars)
        return [file.module for file in files if file]

    def has_indexed(self, group: Group) -> bool:
        return group in self._indexes

    def group(self, module: Module) -> Group:
        return self._files[module.path].group

    def index(self, module: Module) -> Index:
        """The modules that can affect this one. A test affects only itself."""
        if resident.current:
            resident.give_way()
        if (found := self._indexes.get(module)) is None:
            if (found := self._indexes.get(group := self.group(module))) is None:
                modules = [file.module for file in group.files if not file.source.is_test]
                found = self._indexes[group] = Index(modules, None)
            found = self._indexes[module] = Index([module], found) if module.is_test else found
        return found

    @property
    def stepping(self) -> list[File]:
        return [file for file in self.files.values() if file.group.can_step]

    @lazy
    def routes(self) -> Routes:
        return Routes({path: file.source.text for path, file in self._files.items() if not file.source.is_test})

    def _by_routes(self, store: Store) -> tuple[str, list[tuple[str, str]]]:
        """A digest of the routes, and the files that they join."""

        def key() -> str:
            sources = (file.source for file in self._files.values() if not file.source.is_test)
            return key_for("routes", self.basis, [(source.path, source.digest) for source in sources])

        if (found := store.get(key(), tuple[str, list[tuple[str, str]]])) is None:
            found = key_for(self.routes.traits), sorted(set(self.routes.joined()))
            # The key is worked out again, since reading a file may have changed its digest.
            store.put(key(), found)
        return found

    def _ask(self, question: Question) -> Any:
        self.reads.questions.add(question)
        # What an import means may depend on its importer's text.
        if question[0] == "imports" and question[2] in self._files:
            self.reads.paths.add(question[2])
        return self.layout.answer(question)

    def open(self, file: File) -> Module:
        """For `File.module`. A module and its graphs rest on one file, so a server keeps them from scan to scan."""
        path, is_test, has_mappings = file.path, file.source.is_test, file.group.has_mappings

        def make() -> Module:
            return Module(path, file.language, is_test, self._loader.get(path), has_mappings)

        version = (self._loader.version(path), is_test, has_mappings)
        module = resident.kept(("module", path), make, version)
        self.reads.paths.add(path)
        self._opened.append(file)
        return module


def _join(one: Group, other: Group) -> None:
    if one is not other:
        small, large = sorted((one, other), key=lambda group: len(group.files))
        large.files += small.files
        for file in small.files:
            file.group = large
