"""Matches the steps, checkpoints and resumes that a project names in its config."""

import re
from collections.abc import Sequence
from functools import cache

from ax_audit.flow.code import Module, Site
from ax_audit.flow.expressions import spell
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.targets import Callees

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


def unmatched(declared: list[str], calls: Calls, modules: list[Module]) -> list[str]:
    """The declared names that no call of these modules matches."""
    ends = {_names(name)[-1:] for name in declared}
    sites = [site for module in modules for site in module.sites if (site.name,) in ends] if declared else []
    return [name for name in declared if not any(is_declared([name], site, calls.callees(site)) for site in sites)]
