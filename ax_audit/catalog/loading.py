"""Reads the YAML files of `rules/` into their schema."""

from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from ax_audit.cache import remembered
from ax_audit.catalog.schema import Library, Rule

_PACKAGE = Path(__file__).parent.parent
# The wheel has the rules inside the package; a checkout has them beside it.
RULES = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent / "rules"

_Topics = dict[str, tuple[str, ...]]
_Entry = TypeVar("_Entry", Library, Rule, _Topics)
_libraries: list[Library] = []
# Those of the team whose code is being analysed. `own.using` sets them.
OWN_LIBRARIES: list[Library] = []


class RulesError(Exception):
    """A file in `rules/` does not fit the schema."""


def read_entry(path: Path, schema: type[_Entry]) -> _Entry:
    import yaml

    try:
        return msgspec.convert(yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)), schema)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise RulesError(f"{path}: {error}") from error


@cache
def load_rule() -> Rule:
    rule = read_entry(RULES / "context-no-checkpoint-resume.yaml", Rule)
    for path in sorted(RULES.glob("vocabulary/*.yaml")):
        rule.vocabulary.update(read_entry(path, _Topics))
    return rule


def load_libraries(use_cache: bool = False) -> list[Library]:
    """Read once in a process. The user's cache spares the next process the parsing of the YAML.

    A team's own libraries come first, and replace those of the same name and language.
    """
    if not _libraries:
        paths = sorted(RULES.glob("libraries/*.yaml"))

        def read() -> list[Library]:
            return [read_entry(path, Library) for path in paths]

        key = [path.read_bytes() for path in (_PACKAGE / "catalog" / "schema.py", *paths)]
        _libraries[:] = remembered(key, list[Library], read) if use_cache else read()
    if not OWN_LIBRARIES:
        return _libraries
    replaced = {(library.language, library.name) for library in OWN_LIBRARIES}
    return OWN_LIBRARIES + [library for library in _libraries if (library.language, library.name) not in replaced]
