"""Finds and reads config files, and lays the flags over them."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ax_audit.errors import InputError
from ax_audit.options import CONFIG_KEYS, KEYWORDS, Options, checked
from ax_audit.userfiles import read_text, read_yaml, shown

VERSION = 1
PER_PACKAGE = ("tier", "disable", "exclude", "steps", "checkpoints", "resumes", "libraries")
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
        values["per_package"] = tuple(key for key in PER_PACKAGE if key not in flags)
    if "exclude" in flags:
        values.pop("exclude_from", None)
    return Options(**(values | flags))


class Configs:
    """The options for the files of each folder: a scan's own, but for the keys that the nearest config gives."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._by_folder: dict[str, Options] = {}

    def of(self, folder: str) -> Options:
        """`folder` is absolute. Folders under one config get one and the same object."""
        if not self._options.per_package:
            return self._options
        if folder not in self._by_folder:
            values, above = _config_in(folder), os.path.dirname(folder)
            self._by_folder[folder] = self._laid_over(values) if values or above == folder else self.of(above)
        return self._by_folder[folder]

    def _laid_over(self, values: dict[str, Any]) -> Options:
        own = Options(**values)
        keys = (*self._options.per_package, "exclude_from", "config_file")
        return replace(self._options, **{key: getattr(own, key) for key in keys})


def _nearest_config(paths: Sequence[str | Path]) -> dict[str, Any]:
    places = [os.path.realpath(path if os.path.isdir(path) else Path(path).parent) for path in paths]
    try:
        common = Path(os.path.commonpath(places))
    except ValueError:  # no paths, or several drives
        return {}
    return next(filter(None, map(_config_in, (common, *common.parents))), {})


def _config_in(folder: str | Path) -> dict[str, Any]:
    """Empty only where the folder has no config."""
    for name in _NAMES:
        if os.path.isfile(path := os.path.join(folder, name)) and (table := _read(Path(path))) is not None:
            return _values(Path(path), table)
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
    values["config_file"] = folder / path.name
    values["libraries"] = tuple(folder / str(each).replace("\\", "/") for each in values.get("libraries", ()))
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
    return _toml(path) if path.suffix.lower() == ".toml" else read_yaml(path)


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
    except RecursionError:
        raise InputError(f"{shown(path)}: nested too deeply") from None
    tools = document.get("tool")
    if not isinstance(tools, dict):
        return None if is_shared else document
    if "ax_audit" in tools:
        raise InputError(f"{shown(path)}: unknown table [tool.ax_audit]. Did you mean [tool.ax-audit]?")
    return tools.get("ax-audit")
