"""The names that a folder's manifests give to files and packages, outside `tsconfig.json`."""

import re
from collections.abc import Iterator
from posixpath import dirname
from typing import Any

from ax_audit.resolve.imports.manifests import Manifests, beside, strings, table

DENO_CONFIGS = ("deno.json", "deno.jsonc")

_BUNDLER_CONFIG = re.compile(r"(?:.*\.)?(?:vite|svelte|webpack|nuxt|astro|rsbuild|rspack)\.config\.[cm]?[jt]s")
_ALIAS_BLOCK = re.compile(r"\balias\s*:\s*(\{[^{}]*\}|\[[^\[\]]*\])")
# `"@": resolve(__dirname, "src")`, or `{ find: "@", replacement: resolve(__dirname, "src") }`
_ALIAS = re.compile(
    r"""(?:find\s*:\s*["']([^"']+)["']\s*,\s*replacement|[{,]\s*["']?(?!find\b)([\w$@~#/*.-]+)["']?)\s*:"""
    r"""((?:[^,(){}]|\((?:[^()]|\([^()]*\))*\))+)"""
)
_QUOTED = re.compile(r"""["'`]([^"'`]*)["'`]""")
_FOLDER_PROTOCOL = re.compile(r"(?:file|link|portal):(.*)|workspace:(\..*)")

# A target that starts with `./` is a path from the project root. Any other is a package.
Aliases = dict[str, list[str]]


def dependencies(manifests: Manifests, folder: str) -> dict[str, str]:
    manifest = manifests.read(beside(folder, "package.json"))
    kinds = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
    return {name: str(wanted) for kind in kinds for name, wanted in table(manifest, kind).items()}


def aliases_in(manifests: Manifests, folder: str) -> dict[str, Aliases]:
    """The `imports` of package.json, Deno's import map, renamed dependencies, and a bundler's `alias`.

    They come by the folder that they are for, which is another only for an import map's `scopes`.
    """
    scoped: dict[str, Aliases] = {}
    found = _placed(table(manifests.read(beside(folder, "package.json")), "imports"), folder)
    for name, wanted in dependencies(manifests, folder).items():
        if local := _FOLDER_PROTOCOL.fullmatch(wanted):
            found |= _with_subpaths({name: [f"./{beside(folder, local[1] or local[2] or '')}"]})
        elif wanted.startswith("npm:"):
            found |= _with_subpaths({name: [wanted]})
    for path in _import_maps(manifests, folder):
        written = manifests.read(path)
        found |= _with_subpaths(_placed(table(written, "imports"), dirname(path)))
        for scope, imports in table(written, "scopes").items():
            scoped[beside(dirname(path), scope)] = _with_subpaths(_placed(table(imports), dirname(path)))
    for name in filter(_BUNDLER_CONFIG.fullmatch, manifests.names_in(folder)):
        found = _with_subpaths(dict(_bundler_aliases(manifests.text(beside(folder, name)).decode(), folder))) | found
    return scoped | {folder: found | scoped.get(folder, {})}


def _placed(written: dict[str, Any], folder: str) -> Aliases:
    return {
        key: [f"./{beside(folder, target)}" if target.startswith(".") else target for target in strings(targets)]
        for key, targets in written.items()
    }


def _with_subpaths(aliases: Aliases) -> Aliases:
    return {f"{key}/": targets for key, targets in aliases.items() if not key.endswith(("/", "*"))} | aliases


def _import_maps(manifests: Manifests, folder: str) -> Iterator[str]:
    yield beside(folder, "import_map.json")
    for config in (beside(folder, name) for name in DENO_CONFIGS):
        yield from (beside(folder, name) for name in strings(manifests.read(config).get("importMap")))
        yield config


def _bundler_aliases(code: str, folder: str) -> Iterator[tuple[str, list[str]]]:
    """The config is never run, so only a target that is spelled out is found."""
    for block in _ALIAS_BLOCK.findall(re.sub(r"(?m)^\s*//.*", "", code)):
        for sought, key, target in _ALIAS.findall(block):
            if parts := _QUOTED.findall(target):
                yield sought or key, [f"./{beside(folder, '/'.join(parts).lstrip('/'))}"]
