"""The project's files and how imports join them. A file is parsed only when its facts are first asked for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import filter as like
from posixpath import dirname

from ax_audit.catalog import load_libraries, load_rule
from ax_audit.catalog.lookup import Names, expression, is_model_module, libraries_of, named
from ax_audit.catalog.patterns import names_in
from ax_audit.catalog.schema import Library
from ax_audit.model import Settings, SourceFile
from ax_audit.program.code import Module
from ax_audit.program.memo import lazy
from ax_audit.program.words import WordIndex
from ax_audit.resolve.imports.manifests import Manifests
from ax_audit.resolve.imports.outline import functions_in_python, imports_in, words_in
from ax_audit.resolve.imports.resolution import Imports, is_source
from ax_audit.syntax.loader import Loader

# Patterns that each start with a literal are searched far faster than their union.
_SQL = [
    re.compile(verb + rb"\s")
    for verb in (b"SELECT", b"INSERT", b"UPDATE", b"select", b"insert", rb"update\s+\S+\s+set")
]
_PACKAGE_FILE = re.compile(r"(^|/)(__init__|index)\.\w+$")
_STAR = [re.compile(each) for each in (rb"port\s+\*", rb"exportStar", rb"exports\s*=\s*require")]
_METHOD_CALL = re.compile(rb"[\s)\]!?]*\.\s*#?(\w+)\s*[(<]")


@dataclass(eq=False)
class Group:
    """Files that imports join. No value flows between groups, so one in which nothing can be a step holds no run."""

    files: list["File"] = field(default_factory=list)
    declared: frozenset[str] = frozenset()
    use_cache: bool = False
    _mentioning: dict[str, list["File"]] = field(default_factory=dict)
    _step_names: dict[str, bool] = field(default_factory=dict)
    _names: dict[str, Names] = field(default_factory=dict)

    @lazy
    def libraries(self) -> list[Library]:
        return list({id(library): library for file in self.files for library in file.libraries}.values())

    @lazy
    def functions(self) -> frozenset[str]:
        return frozenset().union(*(file.functions for file in self.files))

    @lazy
    def words(self) -> list[str]:
        return self._index.words()

    @lazy
    def _index(self) -> WordIndex:
        return WordIndex([file.source for file in self.files], self.use_cache)

    @lazy
    def has_mappings(self) -> bool:
        """Whether a store that is written by subscript is imported."""
        imported = {name for file in self.files for path in file.foreign for name in path}
        patterns = (each for library in self.libraries for access in library.stores for each in access.call)
        return any(names_in(each.partition(".")[0]) & imported for each in patterns if "__setitem__" in each)

    def names_step(self, name: str) -> bool:
        """Whether a call of this name may be a step by the catalogue, the vocabulary or the config."""
        if name not in self._step_names:
            topics = ("tool-dispatch", "model-calls", "generates", "model-methods", "model-verbs")
            self._step_names[name] = (
                self.may("step", name) or name in self.declared or any(named(topic, name) for topic in topics)
            )
        return self._step_names[name]

    def may(self, part: str, name: str) -> bool:
        """Whether a library that the group uses has a `step`, `access` or `unit` of this name."""
        if part not in self._names:
            everywhere = [each for each in load_libraries() if "builtins" in each.modules]
            languages = {file.language for file in self.files}
            self._names[part] = Names(
                part, [each for each in (*self.libraries, *everywhere) if each.language in languages]
            )
        return name in self._names[part]

    def mentioning(self, name: str) -> list["File"]:
        if name not in self._mentioning:
            self._mentioning[name] = [self.files[each] for each in self._index.having(name.lstrip("#").encode())]
        return self._mentioning[name]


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
    def words(self) -> frozenset[bytes]:
        return words_in(self.source.text)

    @lazy
    def libraries(self) -> list[Library]:
        return [library for path in self.foreign for library, _ in libraries_of(self.language, path[:4])]

    @lazy
    def functions(self) -> frozenset[str]:
        if self.language == "python":
            return functions_in_python(self.source.text)
        return frozenset(scope.name for scope in self._loader.get(self.path).scopes)

    @lazy
    def asks_models(self) -> bool:
        """Whether the file has the text of a request to a model."""
        return any(mark.encode() in self.source.text for mark in load_rule().vocabulary["model-request"])

    @lazy
    def passes_names_on(self) -> bool:
        """Whether it may export a name that it never spells."""
        return _PACKAGE_FILE.search(self.path) is not None or any(each.search(self.source.text) for each in _STAR)

    @lazy
    def has_sql(self) -> bool:
        return any(each.search(self.source.text) for each in _SQL)

    @lazy
    def module(self) -> Module:
        has_mappings = self.group.has_mappings
        return Module(self.path, self.language, self.source.is_test, self._loader.get(self.path), has_mappings)

    @lazy
    def reach(self) -> set["File"]:
        """This file, and those that it imports directly or through others."""
        found, waiting = {self}, [self]
        while waiting:
            fresh = [file for file in waiting.pop().imports if file not in found]
            found.update(fresh)
            waiting += fresh
        return found


class Project:
    def __init__(self, sources: Sequence[SourceFile], loader: Loader, settings: Settings) -> None:
        ordered = sorted(sources, key=lambda source: source.path)
        self.settings = settings
        self._loader = loader
        self.manifests = Manifests({source.path: source.text for source in ordered})
        self.files = {each.path: File(each, loader) for each in ordered if is_source(each.path)}
        self.imports = Imports(self.files, self.manifests)
        for file in self.files.values():
            self._link(file)
        self._can_step: dict[Group, bool] = {}
        for group in {file.group for file in self.files.values()}:
            group.files.sort(key=lambda file: file.path)
            group.use_cache = settings.cache
            group.declared = frozenset(re.split(r"[.:/#]", name)[-1] for name in settings.steps)

    def forget(self) -> None:
        """Lets go of every module. One that is asked for again is made anew."""
        self._loader.forget()
        for file in self.files.values():
            vars(file).pop("module", None)

    def resolve(self, importer: str, module: str) -> str | None:
        return self.imports.resolve(importer, module)

    def submodule(self, package: str, name: str) -> str | None:
        if package in self.files and not package.endswith("__init__.py"):
            return None
        return self.imports.python.inside(dirname(package) if package in self.files else package, name)

    def mentioning(self, name: str, asker: Module, defined: bool = False) -> Iterator[Module]:
        """The modules that may use (or define) `name` and can affect `asker`. A test affects only itself."""
        for file in self.files[asker.path].group.mentioning(name):
            if defined and name not in file.functions:
                continue
            if not file.source.is_test or file.path == asker.path:
                yield file.module

    def using(self, name: str, home: Module) -> list[Module]:
        """The modules that may import a top-level name of `home`, directly or through others that pass it on."""
        start = self.files[home.path]
        mentioning = set(start.group.mentioning(name))
        reached, waiting = {start}, [start]
        while waiting:
            fresh = {each for each in waiting.pop().importers if each in mentioning or each.passes_names_on} - reached
            reached |= fresh
            waiting += fresh
        kept = (file for file in reached if file in mentioning and (not file.source.is_test or file is start))
        return [file.module for file in sorted(kept, key=lambda file: file.path)]

    def mentions(self, name: str, asker: Module) -> int:
        return len(self.files[asker.path].group.mentioning(name))

    def defines(self, name: str, asker: Module) -> bool:
        """Whether any function that can affect `asker` has this name."""
        return name in self.files[asker.path].group.functions

    def modules_beside(self, asker: Module) -> Iterator[Module]:
        files = self.files[asker.path].group.files
        return (file.module for file in files if not file.source.is_test or file.path == asker.path)

    def words_like(self, wildcard: str, asker: Module) -> list[str]:
        return like(self.files[asker.path].group.words, wildcard)

    @lazy
    def stepping(self) -> list[File]:
        return [file for file in self.files.values() if self.can_step(file.group)]

    def importers(self, module: Module) -> list[File]:
        return [file for file in dict.fromkeys(self.files[module.path].importers) if not file.source.is_test]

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

    def can_step(self, group: Group) -> bool:
        """Whether a byte search finds anything in the group that could be a step."""
        if group not in self._can_step:
            self._can_step[group] = self._search_for_step(group)
        return self._can_step[group]

    def _search_for_step(self, group: Group) -> bool:
        if any(each.steps or each.runs or each.reconnects or each.engine for each in group.libraries):
            return True
        if any(
            file.asks_models or any(is_model_module(name) for path in file.foreign for name in path)
            for file in group.files
        ):
            return True
        return any(_names_step(group, word) for word in group.words)


def _join(one: Group, other: Group) -> None:
    if one is not other:
        small, large = sorted((one, other), key=lambda group: len(group.files))
        large.files += small.files
        for file in small.files:
            file.group = large


def _names_step(group: Group, word: str) -> bool:
    if word in group.declared:
        return True
    if not expression("step-hints").search(word.lower()):
        return False
    if named("tool-dispatch", word) or named("model-calls", word):
        return True
    if word[:1].isupper() and named("agent-classes", word):
        made = re.compile(re.escape(word).encode() + rb"\s*[(<.]")
        return any(made.search(file.source.text) for file in group.mentioning(word))
    is_agent = named("agents", word)
    if not is_agent and not named("models", word):
        return False
    return any(
        (method := _METHOD_CALL.match(file.source.text, found.end()))
        and (named("generates", method[1].decode()) or (is_agent and not named("housekeeping", method[1].decode())))
        for file in group.mentioning(word)
        for found in re.finditer(re.escape(word.encode()), file.source.text)
    )
