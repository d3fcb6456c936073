"""Where the store module of TypeScript and JavaScript files goes, in which dialect, and how they import it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ax_audit.database import closure
from ax_audit.fix.outline import Unfit
from ax_audit.fix.source import Edit
from ax_audit.fix.stores import Module, Stores, Target, read_text, template
from ax_audit.resolve.project import File

_NODE = re.compile(
    r"""(?m)^(?!import type).*(\bfrom |\bimport |\brequire\()["'](node:|"""
    r"""(fs|path|os|child_process|readline|http|net|server-only|express|dotenv|commander|vscode|bullmq)["'/])"""
    r"""|\A#!|^["']use server["']|\bprocess\.(argv|exit|cwd)\b"""
)
_NO_FILES = re.compile(r"""(?m)^\s*["']use (client|workflow)["']|\bruntime\s*=\s*["']edge["']""")
_EDGE = re.compile(r"""\bruntime\s*[=:]\s*["']edge["']""")
_SANDBOXES = ("@temporalio/workflow", "cloudflare:", "react-native", "./_generated/server")
_FRONT_END = re.compile(r'"(react-dom|react-native|expo|vue|svelte|solid-js|preact|@angular/core|wrangler)"\s*:')
_SERVER_FOLDERS = {"api", "server", "backend", "scripts", "bin", "cli", "trigger", "inngest"}


def check_runtime(target: Target, file: File | None = None) -> None:
    """Raises `Unfit` where the store's `node:fs` may be missing. `file` tells what imports the target."""
    text, modules = target.source.text, [each.module for each in target.plan.imports]
    cause = "may have no file system"
    if _NO_FILES.search(text) or any(module.startswith(_SANDBOXES) for module in modules):
        raise Unfit(cause, "the file runs in a browser, an edge runtime or a workflow sandbox")
    if file and ("Deno" in target.plan.globals or _nearest(target, "deno.json")):
        raise Unfit(cause, "the file runs on Deno, where the store may lack its permissions")
    if _NODE.search(text):
        return
    users = closure([file], lambda each: [] if _shows_node(each) else each.importers)[1:] if file else []
    users = [each for each in users if not each.source.is_test]
    if edge := next((each for each in users if _EDGE.search(each.source.text.decode())), None):
        raise Unfit(cause, f"{edge.path} imports the file into an edge runtime")
    if used := target.plan.globals & {"window", "document", "localStorage", "sessionStorage", "indexedDB"}:
        raise Unfit(cause, f"the file uses `{min(used)}`, so it runs in a browser")
    manifest = _nearest(target, "package.json")
    front_end = _FRONT_END.search(read_text(manifest)) if manifest else None
    if manifest and front_end:
        on_server = _SERVER_FOLDERS & {*target.path.relative_to(manifest.parent).parts, *target.path.name.split(".")}
        has_secret = '"next"' in read_text(manifest) and re.search(r"process\.env\.(?!NEXT_PUBLIC_|NODE_ENV)", text)
        if not (on_server or has_secret or _are_servers(users)):
            raise Unfit(cause, f"its package uses {front_end[1]}, and nothing shows that this file runs on Node")
    elif "react" in modules and "ink" not in modules:
        raise Unfit(cause, "the file uses React, and nothing shows that it runs on Node")


def _shows_node(file: File) -> bool:
    text = file.source.text.decode()
    is_route = re.search(r"/(route|\+server|.*\.server)\.[jt]s$|/pages/api/", f"/{file.path}")
    return bool(is_route or _NODE.search(text))


def _are_servers(users: list[File]) -> bool:
    """Whether some of the files that import one run on Node, and no page or component is among the others."""
    others = [each for each in users if not _shows_node(each)]
    is_shown = any(
        each.path.endswith((".tsx", ".jsx", ".vue", ".svelte")) or _NO_FILES.search(each.source.text.decode())
        for each in others
    )
    return len(others) < len(users) and not is_shown


def attach(targets: Sequence[Target], kind: Module, stores: Stores) -> Iterator[tuple[Target, Edit]]:
    """Find or add one store for each package and dialect, and give the edit that imports it into each file."""
    groups = defaultdict(list)
    for target in targets:
        groups[_boundary(target), _suffix(target), _is_commonjs(target)].append(target)
    for (boundary, suffix, is_commonjs), group in groups.items():
        folders = {folder: None for each in group for folder in each.folders() if folder.is_relative_to(boundary)}
        store = stores.find([*folders, *_subfolders_with_store(boundary, kind, suffix)], kind, suffix)
        if store is None or ("module.exports" in (stores.added.get(store) or read_text(store))) != is_commonjs:
            folder = Path(os.path.commonpath([each.path.parent for each in group]))
            store = stores.add(folder, kind, suffix, _store_text(group[0], kind, suffix, is_commonjs))
        for target in group:
            yield target, _import(target, target.imports(kind), store, is_commonjs)


def _subfolders_with_store(boundary: Path, kind: Module, suffix: str) -> Iterator[Path]:
    for folder, children, names in os.walk(boundary):
        if Path(folder) != boundary and "package.json" in names:
            children.clear()
            continue
        children[:] = sorted(
            name for name in children if name[0] != "." and name not in ("node_modules", "dist", "build")
        )
        if kind.stem.replace("_", "-") + suffix in names:
            yield Path(folder)


def _nearest(target: Target, name: str) -> Path | None:
    return next((folder / name for folder in target.folders() if (folder / name).is_file()), None)


def _boundary(target: Target) -> Path:
    """The package, or its top folder such as `src` where a build or a release may take only that."""
    manifest, config = _nearest(target, "package.json"), _nearest(target, "tsconfig.json")
    base = max(
        (each.parent for each in (manifest, config) if each), key=lambda each: len(each.parts), default=target.root
    )
    settings = "".join(read_text(each) for each in (manifest, config) if each)
    first, *rest = target.path.relative_to(base).parts if target.path.is_relative_to(base) else ("",)
    return base / first if rest and re.search(r'"(rootDir|include|files)"\s*:', settings) else base


def _is_module_package(target: Target) -> bool:
    manifest = _nearest(target, "package.json")
    return bool(manifest and re.search(r'"type"\s*:\s*"module"', read_text(manifest)))


def _suffix(target: Target) -> str:
    return target.path.suffix.removesuffix("x")


def _is_commonjs(target: Target) -> bool:
    """TypeScript is written with `import` whatever it compiles to."""
    if _suffix(target) != ".js":
        return target.path.suffix == ".cjs"
    is_module = re.search(r"""(?m)^(import\b\s*[\w{*"']|export\s)""", target.source.text)
    return not is_module and not _is_module_package(target)


def _import_suffix(target: Target, suffix: str) -> str:
    """As the file's own relative imports do it, or else as its package needs."""
    compiled = suffix.replace("t", "j")
    endings = {Path(each.module).suffix for each in target.plan.imports if each.module.startswith(".")}
    if endings & {".ts", ".mts", ".cts", ".tsx"}:
        return suffix
    if suffix not in (".ts", ".js") or endings & {".js", ".mjs", ".cjs", ".jsx"}:
        return compiled
    if "" in endings or _is_commonjs(target):
        return ""
    config = _nearest(target, "tsconfig.json")
    settings = read_text(config).lower() if config and suffix == ".ts" else ""
    if re.search(r'(?m)^[^/\n]*"(allowimportingtsextensions|rewriterelativeimportextensions)"\s*:\s*true', settings):
        return suffix
    is_bundled = re.search(r'"moduleresolution"\s*:\s*"bundler"', settings)
    return "" if is_bundled or (settings and not _is_module_package(target)) else compiled


def _import(target: Target, names: dict[str, str], store: Path, is_commonjs: bool) -> Edit:
    plan, text = target.plan, target.source.text
    path = Path(os.path.relpath(store.with_suffix(""), target.path.parent)).as_posix()
    module = plan.style.string((path if path.startswith("../") else f"./{path}") + _import_suffix(target, store.suffix))
    alias = ": " if is_commonjs else " as "
    taken = ", ".join(name if name == local else name + alias + local for name, local in names.items())
    line = f"const {{ {taken} }} = require({module})" if is_commonjs else f"import {{ {taken} }} from {module}"
    line = (
        line if names else f"require({module})" if is_commonjs else f"import {module}"
    ) + f"{plan.style.semicolon}\n"
    ends = [each.span.end for each in target.leading_imports() if re.match(r"[ \t]*(//.*)?\n", text[each.span.end :])]
    if ends:
        end = text.index("\n", ends[-1]) + 1
        return Edit(end, end, line)
    # A documentation comment stays with the declaration below it.
    opening = text.rfind("/**", 0, plan.top) if text[: plan.top].endswith("*/\n") else -1
    top = plan.top if opening < 0 else opening
    return Edit(top, top, f"{line}\n")


def _store_text(target: Target, kind: Module, suffix: str, is_commonjs: bool) -> str:
    text, style = template(kind, ".ts"), target.plan.style
    if "j" in suffix:
        text = _without_types(text)
    if is_commonjs:
        text = re.sub(r"(?m)^import (\{.*\}) from (.*);$", r"const \1 = require(\2);", text)
        exports = ", ".join(re.findall(r"(?m)^export (?:async )?\w+ (\w+)", text))
        text = re.sub(r"(?m)^export ", "", text) + f"\nmodule.exports = {{ {exports} }};\n"
    text = re.sub(r"(?m)^(  )+", lambda found: style.indent * (len(found[0]) // 2), text)
    text = re.sub(r"(?m);$", style.semicolon, text.replace('"', style.quote))
    return text.replace("\n", target.source.newline)


def _without_types(text: str) -> str:
    """The JavaScript in the template, which keeps to the few forms of type syntax that are cut here."""
    from ax_audit.fix.read_script import parse
    from ax_audit.fix.source import apply

    cuts, pending = [], [parse(text, ".ts")]
    while pending:
        node = pending.pop()
        if (
            node.type in ("type_annotation", "type_parameters", "?")
            and node.parent
            and node.parent.type != "ternary_expression"
        ):
            cuts.append(Edit(node.start_byte, node.end_byte, ""))
        elif node.type == "as_expression":
            cuts.append(Edit(node.children[0].end_byte, node.end_byte, ""))
            pending.append(node.children[0])
        else:
            pending += node.children
    return re.sub(r"(?m)^(type .*\n)+\n|^/// .*\n|private (readonly )?", "", apply(text, cuts))
