"""Matches the steps, checkpoints and resumes that a project names in its config."""

import re
from collections.abc import Sequence
from functools import cache

from ax_audit.program.calls import Callees
from ax_audit.program.code import Site
from ax_audit.program.expressions import spell

_FILE_ENDING = re.compile(r"(/(__init__|index))?\.(py|[cm]?[jt]sx?)(?=$|[:#])")


@cache
def _names(qualified: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(r"[./:#]", _FILE_ENDING.sub("", qualified))))


def is_declared(declared: Sequence[str], site: Site, callees: Callees) -> bool:
    """Whether a declared name is the end of the callee's qualified name, or of the call as it is written."""
    if not declared:
        return False
    spellings = [f"{function.module.path}:{function.symbol}" for function in callees.functions]
    spellings += [".".join(each.path) for each in callees.foreign]
    spellings.append(spell(site.scope.module.facts, site.call.callee).replace("()", ""))
    return any(_names(spelling)[-len(_names(name)) :] == _names(name) for name in declared for spelling in spellings)
