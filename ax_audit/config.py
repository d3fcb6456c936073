"""Finds and reads the config file, and lays the flags over it."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ax_audit.errors import InputError
from ax_audit.options import CONFIG_KEYS, KEYWORDS, Options, checked
from ax_audit.userfiles import read_text, shown

VERSION = 1
_NAMES = (".ax-audit.yaml", ".ax-audit.yml", "pyproject.toml")
# `[tool.ax-audit]`, `tool."ax-audit".tier = ...`, or `ax-audit = {...}` and `ax-audit.tier = ...` under `[tool]`
_OUR_TABLE = re.compile(r"""tool\s*\.\s*["']?ax[-_]audit|^\s*["']?ax-audit["']?\s*(\.|=\s*\{)""", re.MULTILINE)


def load_options(paths: Sequence[str], given: Mapping[str, object]) -> Options:
    """The options for a scan of `paths`. `given` is named like the flags, with None for one that was left out."""
    flags = checked(given, KEYWORDS, "options")
    if config := flags.pop("config", None):
        if (table := _read(config)) is None:
            raise InputError(f"{shown(config)}: there is no [tool.ax-audit] table")
        values = _values(config, table)
    else:
        values = _nearest_config([flags.get("stdin_filename", ".") if path == "-" else path for path in paths])
    if "exclude" in flags:
        values.pop("exclude_from", None)
    return Options(**(values | flags))


def _nearest_config(paths: Sequence[str | Path]) -> dict[str, Any]:
    places = [os.path.realpath(path if os.path.isdir(path) else Path(path).parent) for path in paths]
    try:
        common = Path(os.path.commonpath(places))
    except ValueError:  # no paths, or several drives
        return {}
    for folder in (common, *common.parents):
        for name in _NAMES:
            if os.path.isfile(folder / name) and (table := _read(folder / name)) is not None:
                return _values(folder / name, table)
    return {}


def _values(path: Path, table: object) -> dict[str, Any]:
    where = shown(path)
    if not isinstance(table, dict):
        raise InputError(f"{where}: expected keys with values, such as `exclude` or `fail-on`")
    if (version := table.get("version", VERSION)) not in (VERSION, str(VERSION)):
        raise InputError(f"{where}: `version` is {version!r}, and this ax-audit reads version {VERSION}")
    values = checked(table, {**CONFIG_KEYS, "version": str}, where)
    values.pop("version", None)
    folder = values["exclude_from"] = Path(os.path.realpath(path.parent))
    for key in values.keys() & {"baseline", "output"}:
        values[key] = folder / str(values[key]).replace("\\", "/")
    # A scan of someone else's project must not let its config overwrite the user's files.
    if "output" in values:
        output = Path(os.path.realpath(values["output"]))
        if not output.is_relative_to(folder) or ".git" in output.relative_to(folder).parts:
            raise InputError(f"{where}: `output` must be in this file's folder or below it; --output can go anywhere")
    return values


def _read(path: Path) -> object:
    """What the file holds for ax-audit, or None for a pyproject.toml that holds nothing."""
    try:
        return _toml(path) if path.suffix.lower() == ".toml" else _yaml(path)
    except RecursionError:
        raise InputError(f"{shown(path)}: nested too deeply") from None


def _toml(path: Path) -> object:
    text = read_text(path)
    is_shared = path.name == "pyproject.toml"
    if is_shared and not _OUR_TABLE.search(text):  # then its mistakes are no concern of ours
        return None
    import tomllib

    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{shown(path)}: not valid TOML: {error}") from None
    tools = document.get("tool")
    if not isinstance(tools, dict):
        return None if is_shared else document
    if "ax_audit" in tools:
        raise InputError(f"{shown(path)}: unknown table [tool.ax_audit]. Did you mean [tool.ax-audit]?")
    return tools.get("ax-audit")


def _yaml(path: Path) -> object:
    import yaml

    text = read_text(path)
    try:
        node = yaml.compose(text, yaml.SafeLoader)
        document = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = ". Put quotes around a pattern that starts with `*`." if "alias" in str(error) else ""
        raise InputError(f"{shown(path)}{line}: not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{shown(path)}: not valid YAML: {str(error).splitlines()[0]}") from None
    # YAML's loader would silently keep the last of two equal keys.
    seen = set()
    for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
        if key.value in seen:
            raise InputError(f"{shown(path)}:{key.start_mark.line + 1}: `{key.value}` is given twice")
        seen.add(key.value)
    return {} if document is None else document
