"""The release of a library that a project's manifests and lock files name."""

import re
from collections.abc import Iterator
from fnmatch import filter as like

from ax_audit.resolve.imports.aliases import aliases_in, dependencies
from ax_audit.resolve.imports.manifests import Manifests, ancestors, beside, shared_length, strings, table
from ax_audit.resolve.imports.specifiers import pinned

# As many leading numbers as are certain: `^6.0.1` gives (6,), and `>=2` gives none.
Version = tuple[int, ...]

_BOUND = re.compile(r"(\^|~=?|[<>=!]=?=?)?\s*v?(\d{1,18}(?:\.\d{1,18})*)\S*?(?=[\s,)]|$)")
_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[[^\]]*\])?\s*\(?([<>=~!][^;#\\]*)")
_NUMBER = r"(\d{1,18}(?:\.\d{1,18})*)"
# NAME stands for the package's name.
_PYTHON_LOCKS = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), rf'name = "NAME"\nversion = "{_NUMBER}'),
    "Pipfile.lock": rf'"NAME": \{{[^{{}}]*"version": "=={_NUMBER}',
}
_SCRIPT_LOCKS = {
    "package-lock.json": rf'node_modules/NAME": \{{\s*"version": "{_NUMBER}',
    "pnpm-lock.yaml": rf"\n  '?/?NAME[@/]{_NUMBER}",
    "yarn.lock": rf'\n"?NAME@[^\n]*\n  version:? "?{_NUMBER}',
    "bun.lock": rf'\["NAME@{_NUMBER}',
    "deno.lock": rf'"NAME@{_NUMBER}',
}


def canonical(package: str) -> str:
    """A Python package's name, as its registry compares it."""
    return re.sub(r"[-_.]+", "-", package).lower()


def version_of(manifests: Manifests, importer: str, package: str) -> Version:
    """What the nearest manifest allows, made exact by the nearest lock file. `package` is the registry's name."""
    is_python = importer.endswith((".py", ".ipynb"))
    folders = ancestors(importer)
    read = _python_ranges if is_python else _script_ranges
    declared = _certain(next((each for folder in folders for each in read(manifests, folder, package)), ""))
    name = canonical(package).replace("-", "[-_.]") if is_python else re.escape(package)
    for folder in folders:
        locked = [
            _numbers(found)
            for lock, pattern in (_PYTHON_LOCKS if is_python else _SCRIPT_LOCKS).items()
            for found in re.findall(pattern.replace("NAME", name), manifests.text(beside(folder, lock)).decode())
        ]
        # A workspace's lock file may hold several releases.
        if fitting := [each for each in locked if each[: len(declared)] == declared]:
            return fitting[0][: min(shared_length(fitting[0], each) for each in fitting)]
    return declared


def _script_ranges(manifests: Manifests, folder: str, package: str) -> Iterator[str]:
    yield from map(pinned, aliases_in(manifests, folder)[folder].get(package, ()))
    if package in (wanted := dependencies(manifests, folder)):
        yield wanted[package]


def _python_ranges(manifests: Manifests, folder: str, package: str) -> Iterator[str]:
    manifest = manifests.read(beside(folder, "pyproject.toml"))
    lines = [
        line
        for name in like(manifests.names_in(folder), "requirements*.txt")
        for line in manifests.text(beside(folder, name)).decode().split("\n")
    ]
    lines += strings([table(manifest, "project").get(key) for key in ("dependencies", "optional-dependencies")])
    lines += strings(manifest.get("dependency-groups"))
    for found in filter(None, map(_REQUIREMENT.match, lines)):
        yield from [found[2]] if canonical(found[1]) == canonical(package) else ()
    for name, wanted in table(manifest, "tool", "poetry", "dependencies").items():
        if canonical(name) == canonical(package):
            yield from strings(table(wanted).get("version", wanted))[:1]


def _numbers(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def _certain(wanted: str) -> Version:
    """The numbers that every release in a range starts with."""
    if re.search(r"[|:/]| - ", wanted):
        return ()
    bounds = {sign: _numbers(text) for sign, text in _BOUND.findall(wanted)}
    if exact := next((bounds[sign] for sign in ("", "=", "==", "===") if sign in bounds), None):
        return exact
    if least := bounds.get("^"):
        return least[: next((at + 1 for at, number in enumerate(least) if number), len(least))]
    if "~" in bounds or "~=" in bounds:
        return bounds["~"][:2] if "~" in bounds else bounds["~="][:-1]
    least, most = bounds.get(">=", bounds.get(">", ())), bounds.get("<=", ())
    if limit := bounds.get("<"):
        # Below 2.0.0 is up to 1.x.
        last = max((at for at, number in enumerate(limit) if number), default=0)
        most = (*limit[:last], limit[last] - 1)
    return least[: shared_length(least, most)]
