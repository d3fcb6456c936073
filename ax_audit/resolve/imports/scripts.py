"""Finds the project file that an import names in TypeScript or JavaScript, as tsc, Node, Deno or a bundler would."""

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property, partial
from posixpath import dirname

from ax_audit.catalog.lookup import libraries_of
from ax_audit.resolve.imports.aliases import DENO_CONFIGS, Aliases, aliases_in, dependencies
from ax_audit.resolve.imports.manifests import Manifests, ancestors, beside, nearest_first, strings, table
from ax_audit.resolve.imports.outline import names_taken, offers
from ax_audit.resolve.imports.specifiers import bare, mapped, split
from ax_audit.resolve.imports.tsconfig import Config, Configs

_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte")
_CODE_ENDING = re.compile(r"(?:\.d)?\.(?:[cm]?[jt]s|[jt]sx)$")
_NO_CODE = re.compile(r"\.(?:json\w?|s?[ac]ss|less|svg|png|jpe?g|gif|webp|ico|mdx?|txt|html|ya?ml|sql|wasm|node)$|\?")
_BUILT = re.compile(r"(?:dist|build|lib|out|esm|cjs)/(?:(?:esm?|[cm]js|types|src)/)?")
_PACKAGE_FILES = ("package.json", *DENO_CONFIGS)
# Frameworks set these up in files that they generate, or in config that is code.
_CUSTOMS = {"$lib": ("src/lib",), "@@": ("",), "~~": ("",), **dict.fromkeys("@~#", ("", "src", "app"))}


class ScriptImports:
    def __init__(self, paths: Collection[str], manifests: Manifests) -> None:
        self._files = {path for path in paths if path.endswith(_ENDINGS)}
        self._manifests = manifests
        self._configs = Configs(manifests, self._config_places)
        self._found: dict[tuple[str, str], str | None] = {}
        self._applying: dict[str, list[Config]] = {}
        self._aliases: dict[str, list[Aliases]] = {}
        self._aliases_in = cache(partial(aliases_in, manifests))

    def resolve(self, importer: str, module: str) -> str | None:
        key = (importer.rpartition("/")[0], module)
        if key not in self._found:
            self._found[key] = next(filter(None, map(self._file, self._candidates(importer, module))), None)
        found = self._found[key]
        return None if found and has_library_name(module) and not self._defines(found, importer, module) else found

    def specifier(self, importer: str, module: str) -> str:
        """What an import map or a renamed dependency makes of a name: `npm:openai@4` of `llm`."""
        target = next(self._aliased(importer, module), module)
        return module if target.startswith("./") else target

    def looks_local(self, importer: str, module: str) -> bool:
        """Whether it names code by a path or an alias, or in a package of the workspace."""
        if _NO_CODE.search(module) or has_library_name(module):
            return False
        if module.startswith("#") or module.partition("/")[0] in (".", "..", *_CUSTOMS):
            return True
        paths = ({key: to for key, to in each.paths.items() if key != "*"} for each in self._configs_for(importer))
        targets = [target for each in paths for target in mapped(each, module)]
        targets += [target for target in self._aliased(importer, module) if target.startswith("./")]
        wanted = (dependencies(self._manifests, folder).get(split(module)[0], "") for folder in ancestors(importer))
        return any("node_modules" not in each for each in targets) or any(it.startswith("workspace:") for it in wanted)

    def _defines(self, found: str, importer: str, module: str) -> bool:
        """Whether the project's file has what the importer takes from it, so that no library is meant."""
        if found == importer or any(found.startswith(f"{home}/".lstrip("/")) for home in self._published(module)):
            return False
        names = names_taken("typescript", self._manifests.text(importer), module)
        return bool(names) and offers("typescript", self._manifests.text(found), module, names)

    def _published(self, module: str) -> Iterator[str]:
        """In a library's own repository, what the catalogue says of it tells more than its source."""
        for folder in self._packages.get(split(module)[0], ()):
            manifest = self._manifests.read(beside(folder, "package.json"))
            yield from [folder] if "version" in manifest and not manifest.get("private") else ()

    def _file(self, path: str) -> str | None:
        if path in self._files:
            return path
        for base in (_CODE_ENDING.sub("", path), beside(path, "index")):
            for ending in _ENDINGS:
                if base + ending in self._files:
                    return base + ending
        return None

    def _candidates(self, importer: str, module: str) -> Iterator[str]:
        if module.startswith("."):
            place = beside(dirname(importer), module)
            yield place
            yield from self._places(place)
            for config in self._configs_for(importer):
                yield from _moved(place, config.merged, config.merged)
            return
        for config in self._configs_for(importer):
            for place in (*mapped(config.paths, module), *(beside(base, module) for base in config.base)):
                yield from self._places(place)
        for target in self._aliased(importer, module):
            yield from self._places(target[2:]) if target.startswith("./") else self._in_package(importer, bare(target))
        yield from self._in_package(importer, module)
        head, _, rest = module.partition("/")
        for folder in ancestors(importer):
            yield from (beside(beside(folder, source), rest) for source in _CUSTOMS.get(head, ()))

    def _configs_for(self, importer: str) -> list[Config]:
        """The nearest first. A bundler may apply one from further up, so those follow."""
        home = importer[: importer.rfind("/") + 1]
        if home not in self._applying:
            self._applying[home] = [
                config
                for folder in ancestors(importer)
                for config in sorted(self._configs.at(folder), key=lambda config: not config.includes(home))
            ]
        return self._applying[home]

    def _aliased(self, importer: str, module: str) -> Iterator[str]:
        home = dirname(importer)
        if home not in self._aliases:
            above = ancestors(importer)
            scoped = (self._aliases_in(folder).get(scope) for folder in above for scope in above)
            self._aliases[home] = list(filter(None, scoped))
        return (target for aliases in self._aliases[home] for target in mapped(aliases, module))

    def _places(self, place: str) -> Iterator[str]:
        """A path itself, the entry of a package there, and the sources that a built file there comes from."""
        for each in (place, *self._entries(place, "")):
            yield each
            yield from self._sources_of(each)

    def _sources_of(self, built: str) -> Iterator[str]:
        for folder in ancestors(built):
            for config in self._configs.at(folder):
                yield from _moved(built, config.built, config.sources)
            if self._manifest(folder):
                inner = f"{built[len(folder) :].lstrip('/')}/"
                if found := _BUILT.match(inner):
                    yield from (beside(folder, source + inner[found.end() :]) for source in ("src/", "source/", ""))
                return

    def _manifest(self, folder: str) -> str | None:
        return next((path for name in _PACKAGE_FILES if (path := beside(folder, name)) in self._manifests), None)

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in (path for name in _PACKAGE_FILES for path in self._manifests.paths(name)):
            folders.setdefault(str(self._manifests.read(path).get("name")), []).append(dirname(path))
        return folders

    def _in_package(self, importer: str, module: str) -> Iterator[str]:
        name, subpath = split(module)
        for folder in nearest_first(self._packages.get(name, []), importer):
            for entry in self._entries(folder, subpath):
                yield from self._sources_of(entry)
                yield entry

    def _config_places(self, config: str, module: str) -> Iterator[str]:
        name, subpath = split(module)
        for folder in nearest_first(self._packages.get(name, []), config):
            yield from self._entries(folder, subpath)

    def _entries(self, folder: str, subpath: str) -> Iterator[str]:
        """Every target counts, whatever its condition: any of them leads to the same source."""
        if not (path := self._manifest(folder)):
            return
        manifest = self._manifests.read(path)
        exports = table(manifest, "exports")
        if not any(key.startswith(".") for key in exports):
            exports = {".": manifest.get("exports")}
        named = list(mapped(exports, f"./{subpath}" if subpath else "."))
        named += [] if subpath else strings([manifest.get(key) for key in ("source", "module", "main", "types")])
        yield from (beside(folder, entry) for entry in (*named, subpath, f"src/{subpath}"))


def _moved(path: str, origins: list[str], targets: list[str]) -> Iterator[str]:
    """Where `path` would be if the folder that holds it, one of `origins`, were one of `targets`."""
    for origin in origins:
        if f"{path}/".startswith(f"{origin}/".lstrip("/")):
            yield from (beside(target, path[len(origin) :].lstrip("/")) for target in targets)


def has_library_name(module: str) -> bool:
    return not module.startswith(".") and bool(libraries_of("typescript", (bare(module),)))
