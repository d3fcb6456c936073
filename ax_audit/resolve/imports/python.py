"""Finds the project file that a Python import names. No scan knows `sys.path`, so the likeliest roots come first."""

import sys
from collections.abc import Collection, Iterator
from posixpath import basename, dirname

from ax_audit.catalog.lookup import libraries_of
from ax_audit.resolve.imports.manifests import Manifests, ancestors, beside, nearest_first, table
from ax_audit.resolve.imports.outline import names_taken, offers, takes_whole
from ax_audit.resolve.imports.versions import canonical

_PROJECT_FILES = ("pyproject.toml", "setup.py")


class PythonImports:
    """A result is a file, or a folder for a package that has no `__init__.py`."""

    def __init__(self, paths: Collection[str], manifests: Manifests | None = None) -> None:
        self._files = {path for path in paths if path.endswith(".py")}
        self._folders = {folder for path in self._files for folder in ancestors(path)}
        self._manifests = manifests or Manifests({})
        self._roots: dict[str, list[str]] = {}
        for path in sorted(self._files | self._folders):
            self._roots.setdefault(basename(path).removesuffix(".py"), []).append(dirname(path))
        self._found: dict[tuple[str, str], str | None] = {}

    def inside(self, folder: str, dotted: str) -> str | None:
        path = "/".join(filter(None, [folder, *dotted.split(".")]))
        for candidate in (f"{path}/__init__.py".lstrip("/"), f"{path}.py"):
            if candidate in self._files:
                return candidate
        return path if path in self._folders else None

    def resolve(self, importer: str, module: str) -> str | None:
        """A package may import from itself, as `from . import x` does in an `__init__.py`."""
        key = (importer if has_library_name(module) else importer.rpartition("/")[0], module)
        if key not in self._found:
            self._found[key] = self._search(importer, module)
        is_own_name = self._found[key] == importer and not importer.endswith("__init__.py")
        return None if is_own_name else self._found[key]

    def looks_local(self, importer: str, module: str) -> bool:
        """Whether it is relative, or starts with a top-level package of the project and no library's name."""
        top = module.partition(".")[0]
        if not top:
            return True
        package = None if has_library_name(module) or self._search(importer, module) else self.resolve(importer, top)
        if package is None or not package.endswith("__init__.py"):
            return False
        return not self._is_package(dirname(dirname(package)))

    def _search(self, importer: str, module: str) -> str | None:
        above = ancestors(importer)
        if level := len(module) - len(module.lstrip(".")):
            return self.inside(above[level - 1], module[level:]) if level <= len(above) else None
        if module.partition(".")[0] not in self._roots:
            return None
        is_taken = has_library_name(module)
        for root in self._likely_roots(importer, module, is_taken):
            found = self.inside(root, module)
            # `agents.writer`, found as a file from a root on the path, is no library's.
            is_plain = not is_taken or ("." in module and found in self._files and not self._is_package(root))
            if found is not None and (is_plain or self._defines(found, importer, module)):
                return self._package_within(found, module) or found
        return None

    def _likely_roots(self, importer: str, module: str, is_taken: bool) -> Iterator[str]:
        top, dot, _ = module.partition(".")
        roots = self._roots[top]
        near = [root for root in ancestors(importer) if root in roots]
        yield from (root for root in near if not self._is_package(root))
        if top in sys.stdlib_module_names:
            return
        # A script in a package has its folder on the path. But there, `openai` beside an `openai.py` is the library.
        yield from near if dot or not is_taken else ()
        far = nearest_first([root for root in roots if root not in near], importer)
        if is_taken:
            yield from (root for root in far if self._holds_own_sources(root, module))
        else:
            yield from (root for root in far if not self._is_package(root))
            yield from far if dot else ()

    def _is_package(self, folder: str) -> bool:
        return beside(folder, "__init__.py") in self._files

    def _holds_own_sources(self, root: str, module: str) -> bool:
        """Whether an install puts `root` on the path, for a project that is not the catalogued library itself."""
        home = dirname(root) if basename(root) == "src" else root
        if home and not any(beside(home, name) in self._manifests for name in _PROJECT_FILES):
            return False
        manifest = self._manifests.read(beside(home, "pyproject.toml"))
        name = canonical(str((table(manifest, "project") or table(manifest, "tool", "poetry")).get("name")))
        libraries = libraries_of("python", tuple(module.split("."))[:4])
        releases = (canonical(word) for library, _ in libraries for word in library.checked.split())
        return not any(name == release or name.startswith(f"{release}-") for release in releases)

    def _package_within(self, found: str, module: str) -> str | None:
        """`tools/src/tools/__init__.py` for the folder `tools`: a real package comes before a namespace."""
        inner = (beside(found, f"{root}{module}/__init__.py") for root in ("src/", ""))
        return next((path for path in inner if path in self._files), None) if found in self._folders else None

    def _defines(self, found: str, importer: str, module: str) -> bool:
        """Whether the project's module has what the importer takes from it, so that no library is meant."""
        text = self._manifests.text(importer)
        names = names_taken("python", text, module)
        folder = found.removesuffix("/__init__.py")
        if any(self.inside(folder, name.decode()) for name in names):
            return True
        if found not in self._files or found == importer:
            return False
        if not names:
            return module not in sys.stdlib_module_names and takes_whole(text, module)
        return offers("python", self._manifests.text(found), module, names)


def has_library_name(module: str) -> bool:
    """Whether the standard library or a catalogued one has this name too."""
    names = tuple(module.split("."))
    return names[0] in sys.stdlib_module_names or bool(libraries_of("python", names[:4]))
