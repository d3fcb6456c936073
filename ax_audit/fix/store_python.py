"""Where a Python file's store module goes, and how the file imports it."""

import re
import sys
from pathlib import Path
from typing import Literal

from ax_audit.fix.outline import Import
from ax_audit.fix.source import Edit
from ax_audit.fix.stores import Module, Stores, Target, template

_RUNS_ITSELF = re.compile(r"(?m)\A#!|^if __name__ ==|^for |^asyncio\.run\(|^main\(\)")


def attach(target: Target, kind: Module, stores: Stores) -> Edit:
    """Find or add the store, and return the edit that imports it."""
    plan, here = target.plan, target.path.parent
    absolute = _absolute_package(target)
    is_relative = any(each.module.startswith(".") for each in plan.imports)
    role = "member" if is_relative or absolute else _role(target)
    top = (absolute or _top_package(target)) if role == "member" else here
    reachable = [folder for folder in target.folders() if folder.is_relative_to(top)]
    store = stores.find(reachable, kind, ".py")
    if store is None:
        text = re.sub(r"(?m)^(    )+", lambda found: plan.style.indent * (len(found[0]) // 4), template(kind, ".py"))
        folder = target.floor if target.floor in reachable else top
        store = stores.add(folder, kind, ".py", text.replace("\n", target.source.newline))

    name = ", ".join(name if name == local else f"{name} as {local}" for name, local in target.imports(kind).items())
    relative = "." * (reachable.index(store.parent) + 1) + store.stem
    if role == "script":
        module = store.stem
    elif absolute and not is_relative:
        module = ".".join(store.with_suffix("").relative_to(absolute.parent).parts)
    elif role == "member":
        module = relative
    else:
        # Nothing shows whether the file is run by its path or imported from a package.
        inside, alone = (f"{plan.style.indent}from {each} import {name}\n" for each in (relative, store.stem))
        return _insertion(target, "", f"if __package__:\n{inside}else:\n{alone}")
    return _insertion(target, module, f"from {module} import {name}\n")


def _absolute_package(target: Target) -> Path | None:
    """The folder that the file's own `import app.llm` shows to be a top-level package."""
    for folder in reversed(target.folders()):
        for each in target.plan.imports:
            first, *rest = each.module.split(".")
            members = [folder.joinpath(*rest)] if rest else [folder / name for name in each.names]
            if first == folder.name and (any(map(_is_module, members)) or (folder / "__init__.py").exists()):
                return folder
    return None


def _is_module(path: Path) -> bool:
    return path.is_dir() or path.with_name(f"{path.name}.py").is_file()


def _role(target: Target) -> Literal["script", "member", "either"]:
    """Whether a file that imports nothing from its own package has its folder on the import path, or is in one."""
    here = target.path.parent
    modules = {each.module.split(".")[0] for each in target.plan.imports} - sys.stdlib_module_names - {target.path.stem}
    imports_neighbour = any(_is_module(here / name) for name in modules)
    if (here / "__init__.py").exists():
        return "either" if imports_neighbour or _RUNS_ITSELF.search(target.source.text) else "member"
    return "script" if imports_neighbour or here == target.root or not here.name.isidentifier() else "either"


def _top_package(target: Target) -> Path:
    here, *above = target.folders()
    for folder in above:
        is_package = all((each / "__init__.py").exists() for each in (here, folder))
        if not is_package or folder == target.root or folder.name == "src":
            break
        here = folder
    return here


def _insertion(target: Target, module: str, lines: str) -> Edit:
    """Among the project's own imports in sorted order, or else in a group of its own below the others."""
    text, leading = target.source.text, target.leading_imports()
    if not leading:
        is_definition = re.match(r"(#.*\n)*(def |async def |class |@)", text[target.plan.top :])
        return Edit(target.plan.top, target.plan.top, lines + ("\n\n" if is_definition else "\n"))
    kin = [each for each in leading if _is_kin(target, each, module)] if module else []
    following = next((each for each in kin if _order(each.module) > _order(module)), None)
    if following:
        return Edit(following.span.start, following.span.start, lines)
    end = text.index("\n", (kin or leading)[-1].span.end) + 1
    return Edit(end, end, lines if kin else f"\n{lines}")


def _is_kin(target: Target, other: Import, module: str) -> bool:
    first = other.module.split(".")[0]
    if "." in module:
        return first == module.split(".")[0] and bool(other.names)
    return bool(first and other.names) and _is_module(target.path.parent / first)


def _order(module: str) -> tuple[int, str]:
    return len(module.lstrip(".")) - len(module), module
