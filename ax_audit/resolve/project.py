"""The project's files and how imports join them. A file is parsed only when its facts are first asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from posixpath import dirname

from ax_audit import resident
from ax_audit.catalog import load_libraries, load_rule
from ax_audit.catalog.lookup import Names, expression, is_model_module, libraries_of, named, names_command
from ax_audit.catalog.patterns import names_in
from ax_audit.catalog.schema import Library
from ax_audit.database import closure, lazy
from ax_audit.flow.code import Module
from ax_audit.model import Settings, SourceFile
from ax_audit.resolve.imports.manifests import Manifests
from ax_audit.resolve.imports.outline import imports_in, words_in
from ax_audit.resolve.imports.resolution import Imports, is_source
from ax_audit.resolve.index import Index
from ax_audit.resolve.routes import Routes
from ax_audit.syntax.loader import Loader

# Patterns that each start with a literal are searched far faster than their union.
_SQL = [
    re.compile(verb + rb"\s")
    for verb in (b"SELECT", b"INSERT", b"UPDATE", b"select", b"insert", rb"update\s+\S+\s+set")
]
_METHOD_CALL = re.compile(rb"[\s)\]!?]*\.\s*#?(\w+)\s*[(<]")


@dataclass(eq=False)
class Group:
    """Files that imports join. No value flows between groups, so one in which nothing can be a step holds no run."""

    files: list["File"] = field(default_factory=list)
    declared: frozenset[str] = frozenset()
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
        if any(
            file.asks_models or any(is_model_module(name) for path in file.foreign for name in path)
            for file in self.files
        ):
            return True
        return any(
            _names_step(each.source.text, self.declared) or names_command(each.source.text) for each in self.files
        )


class File:
    def __init__(self, source: SourceFile, loader: Loader) -> None:
        self.source = source
        self.path = source.path
        self.language = source.language
        self.imports: list[File] = []
        self.importers: list[File] = []
        self.foreign: list[tuple[str, ...]] = []
        self.group = Group([self])
        self._loader = loader

    @lazy
    def libraries(self) -> list[Library]:
        return [library for path in self.foreign for library, _ in libraries_of(self.language, path[:4])]

    @lazy
    def asks_models(self) -> bool:
        """Whether the file has the text of a request to a model."""
        return any(mark.encode() in self.source.text for mark in load_rule().vocabulary["model-request"])

    @lazy
    def has_sql(self) -> bool:
        return any(each.search(self.source.text) for each in _SQL)

    @lazy
    def module(self) -> Module:
        has_mappings = self.group.has_mappings
        return Module(self.path, self.language, self.source.is_test, self._loader.get(self.path), has_mappings)

    def reach(self) -> list["File"]:
        """This file, and those that it imports directly or through others."""
        return closure([self], lambda file: file.imports)


class Project:
    def __init__(self, sources: Sequence[SourceFile], loader: Loader, settings: Settings) -> None:
        ordered = sorted(sources, key=lambda source: source.path)
        self.settings = settings
        self._loader = loader
        self.manifests = Manifests({source.path: source.text for source in ordered})
        self.files = {each.path: File(each, loader) for each in ordered if is_source(each.path)}
        self.imports = Imports(self.files, self.manifests)
        self._indexes: dict[Group | Module, Index] = {}
        for file in self.files.values():
            self._link(file)
        self.routes = Routes({path: file.source.text for path, file in self.files.items() if not file.source.is_test})
        for client, server in self.routes.joined():
            _join(self.files[client].group, self.files[server].group)
        for group in {file.group for file in self.files.values()}:
            group.files.sort(key=lambda file: file.path)
            group.declared = frozenset(re.split(r"[.:/#]", name)[-1] for name in settings.steps)

    def forget(self) -> None:
        """Lets go of every module. One that is asked for again is made anew."""
        self._loader.forget()
        self._indexes.clear()
        for file in self.files.values():
            vars(file).pop("module", None)

    def resolve(self, importer: str, module: str) -> str | None:
        return self.imports.resolve(importer, module)

    def submodule(self, package: str, name: str) -> str | None:
        if package in self.files and not package.endswith("__init__.py"):
            return None
        return self.imports.python.inside(dirname(package) if package in self.files else package, name)

    def group(self, module: Module) -> Group:
        return self.files[module.path].group

    def index(self, module: Module) -> Index:
        """The modules that can affect this one. A test affects only itself."""
        resident.give_way()
        if (found := self._indexes.get(module)) is None:
            if (found := self._indexes.get(group := self.group(module))) is None:
                modules = [file.module for file in group.files if not file.source.is_test]
                found = self._indexes[group] = Index(modules, None)
            found = self._indexes[module] = Index([module], found) if module.is_test else found
        return found

    @lazy
    def stepping(self) -> list[File]:
        return [file for file in self.files.values() if file.group.can_step]

    def _link(self, file: File) -> None:
        for module, names in imports_in(file.language, file.source.text):
            target = self.resolve(file.path, module)
            targets = [target, *(self.submodule(target, name) for name in names)] if target is not None else []
            if file.language == "python":
                # `import a.b.c` gives access to `a` too.
                targets += [self.resolve(file.path, module.partition(".")[0])] if not names and "." in module else []
                file.foreign += [(*module.split("."), name) for name in names or [""] if not module.startswith(".")]
            elif target is None:
                file.foreign.append(self.imports.library_path(file.path, module))
            for path in dict.fromkeys(targets):
                if path in self.files and path != file.path:
                    file.imports.append(self.files[path])
                    self.files[path].importers.append(file)
                    _join(file.group, self.files[path].group)


def _join(one: Group, other: Group) -> None:
    if one is not other:
        small, large = sorted((one, other), key=lambda group: len(group.files))
        large.files += small.files
        for file in small.files:
            file.group = large


@cache
def _hints_at_step(word: bytes) -> bool:
    return expression("step-hints").search(word.decode().lower()) is not None


def _names_step(text: bytes, declared: frozenset[str]) -> bool:
    words = words_in(text)
    if any(name.encode() in words for name in declared):
        return True
    return any(_is_used_as_step(text, word.decode()) for word in words if _hints_at_step(word))


def _is_used_as_step(text: bytes, word: str) -> bool:
    if named("tool-dispatch", word) or named("model-calls", word):
        return True
    if word[:1].isupper() and named("agent-classes", word):
        return re.search(re.escape(word).encode() + rb"\s*[(<.]", text) is not None
    is_agent = named("agents", word)
    return (is_agent or named("models", word)) and any(
        (method := _METHOD_CALL.match(text, found.end()))
        and (named("generates", method[1].decode()) or (is_agent and not named("housekeeping", method[1].decode())))
        for found in re.finditer(re.escape(word.encode()), text)
    )
