"""Reads what a script writes between the quotes of an import, and the patterns that map it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ax_audit.resolve.imports.manifests import strings

_PACKAGE = r"(?P<name>(?:@[\w.-]+/)?[\w.-]+)(?:@(?P<version>[^/?&]*))?"
_REGISTRY = re.compile(
    r"(?:(?:npm|jsr):/?|https?://(?:(?:cdn\.)?esm\.sh/(?:v\d+/|stable/)?(?:jsr/)?\*?|esm\.run/|unpkg\.com/"
    rf"|cdn\.skypack\.dev/|cdn\.jsdelivr\.net/npm/|[\w.]*jspm\.\w+/(?:npm:)?|deno\.land/x/)){_PACKAGE}(?P<rest>[^?&]*)"
)
# https://deno.land/std@0.224.0/fs/mod.ts
_DENO_STANDARD = re.compile(r"https?://deno\.land/std(?:@[^/]*)?/(\w+)")
_ENTRY_FILE = re.compile(r"/(?:\+esm|(?:mod|index)\.m?[jt]s)?$")


def bare(module: str) -> str:
    """`openai/resources` for `npm:openai@4/resources` and for its URL, and `fs` for `node:fs`."""
    if found := _REGISTRY.match(module):
        return found["name"] + _ENTRY_FILE.sub("", found["rest"])
    if found := _DENO_STANDARD.match(module):
        return f"@std/{found[1]}"
    return module.removeprefix("node:")


def pinned(module: str) -> str:
    """The `4` of `npm:openai@4`."""
    found = _REGISTRY.match(module)
    return (found and found["version"]) or ""


def split(module: str) -> tuple[str, str]:
    """A package's name, and the path within it."""
    parts = module.split("/")
    length = 2 if module.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def mapped(patterns: Mapping[str, Any], module: str) -> Iterator[str]:
    """The targets of each key that fits, the most exact first. A `*` stands for any text, and so does a last slash."""
    fitting = (key for key in patterns if module.startswith(key.partition("*")[0]))
    for key in sorted(fitting, key=lambda key: (key != module, -len(key.partition("*")[0]), -len(key))):
        before, star, after = key.partition("*")
        if key == module:
            yield from strings(patterns[key])
        elif star and module[len(before) :].endswith(after):
            middle = module[len(before) : len(module) - len(after)]
            yield from (target.replace("*", middle) for target in strings(patterns[key]))
        elif key.endswith("/") and not star:
            yield from (f"{target.removesuffix('/')}/{module[len(key) :]}" for target in strings(patterns[key]))
