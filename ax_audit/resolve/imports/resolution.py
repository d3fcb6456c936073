"""Finds the project file that an import names."""

import sys
from collections.abc import Collection, Iterator
from functools import cached_property
from posixpath import basename, dirname, splitext

from ax_audit.catalog.lookup import libraries_of
from ax_audit.resolve.imports.manifests import Manifests, ancestors, beside, strings, table

_SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_BUILD_FOLDERS = ("dist", "build", "lib", "out")


def _shared_depth(one: str, other: str) -> int:
    depth = 0
    for mine, theirs in zip(one.split("/"), other.split("/"), strict=False):
        if mine != theirs:
            break
        depth += 1
    return depth


class PythonImports:
    """A result is a file, or a folder for a package that has no `__init__.py`."""

    def __init__(self, paths: Collection[str]) -> None:
        self._files = {path for path in paths if path.endswith(".py")}
        self._folders = {folder for path in self._files for folder in ancestors(path)}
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
        key = (importer.rpartition("/")[0], module)
        if key not in self._found:
            self._found[key] = self._search(importer, module)
        return None if self._found[key] == importer else self._found[key]

    def _search(self, importer: str, module: str) -> str | None:
        above = ancestors(importer)
        if level := len(module) - len(module.lstrip(".")):
            return self.inside(above[level - 1], module[level:]) if level <= len(above) else None
        names = tuple(module.split("."))
        roots = self._roots.get(names[0], [])
        is_standard = names[0] in sys.stdlib_module_names
        if not roots or (is_standard and len(names) == 1):
            return None
        # `import openai` in a package that has its own `openai.py` means the library.
        is_library = bool(libraries_of("python", names[:4]))
        plain = [root for root in roots if f"{root}/__init__.py".lstrip("/") not in self._files]
        near = [root for root in above if root in plain]
        if not is_standard and (not is_library or len(names) > 1):
            near += [root for root in above if root in roots]
        if not is_standard and not is_library:
            near += sorted(plain, key=lambda root: -_shared_depth(root, importer))
        for root in near:
            found = self.inside(root, module)
            if found is not None and not (is_library and found in self._folders):
                return found
        return None


class ScriptImports:
    def __init__(self, paths: Collection[str], manifests: Manifests) -> None:
        self._files = {path for path in paths if path.endswith(_SCRIPT_ENDINGS)}
        self._manifests = manifests
        self._found: dict[tuple[str, str], str | None] = {}
        self._aliases: dict[str, list[tuple[str, str]]] = {}

    def resolve(self, importer: str, module: str) -> str | None:
        key = (importer.rpartition("/")[0], module)
        if key not in self._found:
            self._found[key] = next(filter(None, map(self._file, self._candidates(importer, module))), None)
        return self._found[key]

    def _file(self, path: str) -> str | None:
        if path in self._files:
            return path
        stem, ending = splitext(path)
        for base in (stem if ending in _SCRIPT_ENDINGS else path, beside(path, "index")):
            for ending in _SCRIPT_ENDINGS:
                if base + ending in self._files:
                    return base + ending
        return None

    def _candidates(self, importer: str, module: str) -> Iterator[str]:
        above = ancestors(importer)
        if module.startswith("."):
            yield beside(above[0], module)
            yield from self._entries(beside(above[0], module), "")
            return
        is_library = bool(libraries_of("typescript", (module.removeprefix("node:"),)))
        for folder in above:
            for alias, target in self._aliases_in(folder):
                before, star, after = alias.partition("*")
                if alias == module or (star and module.startswith(before) and module.endswith(after)):
                    if not is_library:
                        yield target.replace("*", module[len(before) : len(module) - len(after)])
        parts = module.split("/")
        length = 2 if module.startswith("@") else 1
        if not is_library:
            packages = self._packages.get("/".join(parts[:length]), [])
            for folder in sorted(packages, key=lambda folder: -_shared_depth(folder, importer)):
                yield from self._entries(folder, "/".join(parts[length:]))
        # Bundlers set these up in config files that are code.
        if parts[0] in ("@", "~", "#"):
            yield from (beside(folder, f"{source}{module[2:]}") for folder in above for source in ("", "src/"))

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in self._manifests.paths("package.json"):
            folders.setdefault(str(self._manifests.read(path).get("name")), []).append(dirname(path))
        return folders

    def _entries(self, folder: str, subpath: str) -> Iterator[str]:
        """A package's entry points, and the sources that its built ones come from."""
        manifest = self._manifests.read(beside(folder, "package.json"))
        exports = table(manifest, "exports")
        if subpath:
            named = strings(exports.get(f"./{subpath}"))
            for alias, targets in exports.items():
                if alias.endswith("*") and f"./{subpath}".startswith(alias[:-1]):
                    named += [target.replace("*", f"./{subpath}"[len(alias) - 1 :]) for target in strings(targets)]
        else:
            named = strings([exports.get(".", manifest.get("exports")), manifest.get("module"), manifest.get("main")])
        for entry in [*named, subpath, f"src/{subpath}"]:
            top, _, rest = entry.removeprefix("./").partition("/")
            if top in _BUILD_FOLDERS:
                yield beside(folder, f"src/{rest}")
            yield beside(folder, entry)

    def _aliases_in(self, folder: str) -> list[tuple[str, str]]:
        if folder not in self._aliases:
            found = [
                (alias, beside(folder, target))
                for alias, targets in table(self._manifests.read(beside(folder, "package.json")), "imports").items()
                for target in strings(targets)
            ]
            for name in ("tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json"):
                found += self._config_aliases(beside(folder, name))
            self._aliases[folder] = sorted(found, key=lambda alias: -len(alias[0].partition("*")[0]))
        return self._aliases[folder]

    def _config_aliases(self, path: str) -> list[tuple[str, str]]:
        chain = [path] if path in self._manifests else []
        for config in chain:
            for parent in reversed(strings(self._manifests.read(config).get("extends"))):
                package, _, inner = parent.rpartition("/")
                folders = [dirname(config)] if parent.startswith(".") else self._packages.get(package, [])
                for folder in folders:
                    base = beside(folder, parent if parent.startswith(".") else inner).removesuffix(".json") + ".json"
                    if base not in chain:
                        chain.append(base)
        options = [(dirname(config), table(self._manifests.read(config), "compilerOptions")) for config in chain]
        bases = [beside(folder, url) for folder, given in options for url in strings(given.get("baseUrl"))][:1]
        folder, paths = next(((at, table(given, "paths")) for at, given in options if "paths" in given), ("", {}))
        return [
            (alias, beside(bases[0] if bases else folder, target))
            for alias, targets in paths.items()
            for target in strings(targets)
        ] + [("*", beside(base, "*")) for base in bases]
