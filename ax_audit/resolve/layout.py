"""Which files each file imports. That is kept between scans, so that only an edited file is read for it again."""

from collections.abc import Mapping
from posixpath import dirname
from typing import Any

from msgspec import Struct

from ax_audit.cache import Store, key_for
from ax_audit.model import SourceFile, Texts, counts_as_manifest, is_source
from ax_audit.resolve.imports.manifests import Manifests
from ax_audit.resolve.imports.outline import imports_in
from ax_audit.resolve.imports.resolution import Imports
from ax_audit.resolve.reads import Question


class Outline(Struct, array_like=True, gc=False):
    """`foreign` has the imports that may be a library's. `hints_at_step` is None until it is first needed."""

    digest: str
    imports: list[str]
    foreign: list[tuple[str, ...]]
    names_ax_audit: bool
    hints_at_step: bool | None = None


class _Entry(Struct):
    """`consulted` has the digests of the sources whose text has decided what another file's import means."""

    outlines: dict[str, Outline] = {}
    consulted: dict[str, str] = {}


class Layout:
    """`basis` is a digest of the code, rules and settings in use."""

    def __init__(self, files: Mapping[str, SourceFile], store: Store, basis: str) -> None:
        self._files, self._store = files, store
        self._texts = Texts(files.values())
        self.sources = dict.fromkeys(filter(is_source, files))
        self.manifests = Manifests(self._texts)
        self.imports = Imports(self.sources, self.manifests)
        self._subjects = {"files": self.sources, "manifests": self.manifests, "imports": self.imports, "layout": self}
        self._answers: dict[Question, Any] = {}
        manifests = [file.digest for path, file in files.items() if counts_as_manifest(path)]
        self._key = key_for("layout", basis, list(files), manifests)
        entry = store.get(self._key, _Entry) or _Entry()
        self._entry = entry if all(files[path].digest == was for path, was in entry.consulted.items()) else _Entry()

    @property
    def digest(self) -> str:
        """While this stays the same, so does each answer that has been given, but for an edit to its own importer."""
        return key_for(self._key, sorted(self._entry.consulted.items()))

    @property
    def consulted(self) -> tuple[str, ...]:
        return tuple(sorted(self._entry.consulted))

    def answer(self, question: Question) -> Any:
        if question not in self._answers:
            subject, method, *arguments = question
            self._answers[question] = getattr(self._subjects[subject], method)(*arguments)
            self._note_consulted(arguments[0] if subject == "imports" else "")
        return self._answers[question]

    def submodule(self, package: str, name: str) -> str | None:
        if package in self.sources and not package.endswith("__init__.py"):
            return None
        return self.imports.python.inside(dirname(package) if package in self.sources else package, name)

    def outline(self, source: SourceFile) -> Outline:
        found = self._entry.outlines.get(source.path)
        if found is None or found.digest != source.digest:
            found = self._entry.outlines[source.path] = self._outline(source)
            self._note_consulted(source.path)
        return found

    def keep(self) -> None:
        self._store.put(self._key, self._entry)

    def _outline(self, source: SourceFile) -> Outline:
        importer, resolve = source.path, self.imports.resolve
        found = Outline(source.digest, [], [], b"ax-audit" in source.text)
        for module, names in imports_in(source.language, source.text):
            target = resolve(importer, module)
            targets = [target, *(self.submodule(target, name) for name in names)] if target is not None else []
            if module.endswith("*"):
                targets = [*self.imports.starting_with(importer, module[:-1])]
            elif source.language == "python":
                # `import a.b.c` gives access to `a` too.
                targets += [resolve(importer, module.partition(".")[0])] if not names and "." in module else []
                found.foreign += [(*module.split("."), name) for name in names or [""] if not module.startswith(".")]
            elif target is None:
                found.foreign.append(self.imports.library_path(importer, module))
            found.imports += (path for path in dict.fromkeys(targets) if path in self.sources and path != importer)
        return found

    def _note_consulted(self, importer: str) -> None:
        while self._texts.read:
            if (path := self._texts.read.pop()) != importer and path in self.sources:
                self._entry.consulted[path] = self._files[path].digest
