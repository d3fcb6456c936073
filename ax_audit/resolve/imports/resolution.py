"""What an import names, in either language: a file of the project, a library, or something that is missing."""

from collections.abc import Collection

from ax_audit.resolve.imports.manifests import Manifests
from ax_audit.resolve.imports.python import PythonImports
from ax_audit.resolve.imports.scripts import ScriptImports
from ax_audit.resolve.imports.specifiers import bare

__all__ = ["Imports", "PythonImports", "ScriptImports", "is_source"]


def is_source(path: str) -> bool:
    """Whether a file that discovery gives is code, and no manifest or lock file."""
    return not path.endswith((".json", ".jsonc", ".toml", ".txt", ".lock", ".yaml"))


class Imports:
    def __init__(self, paths: Collection[str], manifests: Manifests) -> None:
        self.python = PythonImports(paths, manifests)
        self._scripts = ScriptImports(paths, manifests)

    def _rules_for(self, importer: str) -> PythonImports | ScriptImports:
        return self.python if importer.endswith((".py", ".ipynb")) else self._scripts

    def resolve(self, importer: str, module: str) -> str | None:
        return self._rules_for(importer).resolve(importer, module)

    def library_path(self, importer: str, module: str) -> tuple[str, ...]:
        """How the catalogue spells a module: `("google", "genai")`, or `("openai",)` for `npm:openai@4`."""
        if self._rules_for(importer) is self.python:
            return tuple(module.split("."))
        return (bare(self._scripts.specifier(importer, module)),)

    def is_missing(self, importer: str, module: str) -> bool:
        """Whether an import looks local and does not resolve."""
        return self.resolve(importer, module) is None and self._rules_for(importer).looks_local(importer, module)
