"""What a file or folder is, going by its name or its text."""

import re
from fnmatch import translate
from functools import cache
from posixpath import basename

from ax_audit.catalog import load_rule

_SCRIPTS = (".js", ".mjs", ".cjs")
NOTEBOOK = ".ipynb"
COMPONENTS = (".vue", ".svelte")
_SOURCES = (".py", ".ts", ".tsx", ".mts", ".cts", ".jsx", *_SCRIPTS, NOTEBOOK, *COMPONENTS)
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_MINIFIED = tuple(f"{mark}min{suffix}" for mark in ".-" for suffix in _SCRIPTS)
_MANIFEST = re.compile(r"(package|langgraph|import_map|[tj]sconfig.*)\.json|deno\.jsonc?|pyproject\.toml")
_VERSION_LIST = re.compile(
    r"(uv|poetry|pdm|Pipfile|yarn|bun|deno)\.lock|package-lock\.json|pnpm-lock\.yaml|pylock\.toml|requirements.*\.txt"
)
# "extends": ["./base", "@acme/config/node.json"]
_NAMES_CONFIG = re.compile(rb'"(?:extends|path|importMap)"\s*:\s*("[^"]*"|\[[^\]]*\])')

FOREIGN_FOLDERS = frozenset(
    {".git", ".hg", ".svn", "node_modules", ".yarn", ".venv", ".tox", ".nox", "site-packages", "__pycache__"}
    | {".ipynb_checkpoints"}
)
JSON = (".json", ".jsonc")
MINIFIED = "bundled or minified"


def is_manifest(name: str) -> bool:
    return _MANIFEST.fullmatch(name) is not None


def is_version_list(name: str) -> bool:
    """A lock file or a list of requirements. It only refines advice, so one that cannot be read is no problem."""
    return _VERSION_LIST.fullmatch(name) is not None


def configs_named(manifest: bytes) -> set[str]:
    """The names of the JSON files that a manifest builds on, which can be any."""
    paths = (path for value in _NAMES_CONFIG.findall(manifest) for path in value.decode().split('"')[1::2])
    return {name if name.endswith(JSON) else f"{name}.json" for name in map(basename, paths)}


def why_not_source(name: str) -> str | None:
    if not name.endswith(_SOURCES):
        return "not Python, TypeScript or JavaScript"
    if name.endswith(_DECLARATIONS):
        return "type declarations only"
    return MINIFIED if name.endswith(_MINIFIED) else None


def is_wanted(name: str) -> bool:
    return why_not_source(name) is None or is_manifest(name) or is_version_list(name)


def is_environment(name: str, children: set[str]) -> bool:
    return "pyvenv.cfg" in children or "conda-meta" in children or (name == "venv" and "__init__.py" not in children)


def is_minified(name: str, text: bytes) -> bool:
    """Long lines that are dense with statements. A long prompt or an inlined image in ordinary code is neither."""
    # A webpack bundle is mostly its dependencies' code, minified or not.
    if name.endswith(_SCRIPTS) and b"// webpackBootstrap" in text[:300]:
        return True
    size = len(text)
    return (
        name.endswith(_SCRIPTS)
        and size > 1000
        and size > 200 * text.count(b"\n")
        and size < 100 * (text.count(b";") + text.count(b"="))
        and size > 10 * text.count(b" ")
    )


@cache
def _test_name() -> re.Pattern[str]:
    return re.compile("|".join(map(translate, load_rule().test_files)))


def is_test(path: str) -> bool:
    """`path` is relative to the project root, so the folders above that never count."""
    *folders, name = path.split("/")
    test_folders = load_rule().test_folders
    return any(folder in test_folders for folder in folders) or _test_name().match(name) is not None
