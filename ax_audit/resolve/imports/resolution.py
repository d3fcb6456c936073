"""What an import names, in either language: a file of the project, a library, or something that is missing."""

import re
from collections.abc import Collection
from posixpath import dirname

from ax_audit.resolve.imports.manifests import Manifests, beside
from ax_audit.resolve.imports.python import PythonImports
from ax_audit.resolve.imports.scripts import ScriptImports
from ax_audit.resolve.imports.specifiers import bare

__all__ = ["Imports", "PythonImports", "ScriptImports"]
_MODULE = re.compile(r"[\w-]*(/(index|__init__))?\.\w+")


class Imports:
    def __init__(self, paths: Collection[str], manifests: Manifests) -> None:
        self._paths = paths
        self.python = PythonImports(paths, manifests)
        self._scripts = ScriptImports(paths, manifests)

    def _rules_for(self, importer: str) -> PythonImports | ScriptImports:
        return self.python if importer.endswith((".py", ".ipynb")) else self._scripts

    def resolve(self, importer: str, module: str) -> str | None:
        return self._rules_for(importer).resolve(importer, module)

    def starting_with(self, importer: str, start: str) -> list[str]:
        """The modules of one folder that a name may be, of which only the start is known: `providers.`, `./stages/`."""
        if (rules := self._rules_for(importer)) is self.python:
            package, dot, stem = start.rpartition(".")
            found = rules.resolve(importer, package if package.strip(".") else package + dot) if dot else None
            folder = None if found is None else found.removesuffix("__init__.py").rstrip("/")
        else:
            written, _, stem = start.rpartition("/")
            folder = beside(dirname(importer), written) if start.startswith(".") else None
        if folder is None:
            return []
        head = f"{folder}/{stem}".lstrip("/")
        inside = (path for path in self._paths if path.startswith(head) and path != importer)
        return [path for path in inside if _MODULE.fullmatch(path, len(head)) and self._rules_for(path) is rules]

    def library_path(self, importer: str, module: str) -> tuple[str, ...]:
        """How the catalogue spells a module: `("google", "genai")`, or `("openai",)` for `npm:openai@4`."""
        if self._rules_for(importer) is self.python:
            return tuple(module.split("."))
        return (bare(self._scripts.specifier(importer, module)),)

    def is_missing(self, importer: str, module: str) -> bool:
        """Whether an import looks local and does not resolve."""
        return self.resolve(importer, module) is None and self._rules_for(importer).looks_local(importer, module)
