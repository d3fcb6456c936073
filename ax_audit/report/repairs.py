"""The worked repairs in `rules/repairs/`. Each is cut from the passing program of the same name in `proof/`."""

import re
from functools import cache
from typing import Literal

import msgspec

from ax_audit.catalog.loading import RULES
from ax_audit.report.sources import Sources, is_python
from ax_audit.report.types import Finding, Run


class Repair(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """It is for the runs of one `framework`, or else for the loops whose source matches `mentions`."""

    title: str
    language: Literal["python", "typescript"]
    tested: str
    code: str
    note: str
    framework: str | None = None
    mentions: str | None = None

    @property
    def heading(self) -> str:
        return f"A worked repair for {self.title}"

    @property
    def remarks(self) -> str:
        """Prose, with names in backticks."""
        return (
            f"{self.note} In place of `march-invoices`, give each job a name that its restart can work out again. "
            f"Tested by a real kill, with {self.tested}."
        )


@cache
def load_repairs() -> dict[str, Repair]:
    paths = sorted(RULES.glob("repairs/*.yaml"))
    return {path.stem: msgspec.yaml.decode(path.read_bytes(), type=Repair) for path in paths}


def repairs_for(run: Run | Finding, sources: Sources) -> list[Repair]:
    """Most often one or none. A framework with two kinds of run has one for each, and the titles tell them apart."""
    saves_half_a_round = run.reason == "dangling-tool-call"
    if run.result != "fail" and not saves_half_a_round:
        return []
    language = "python" if is_python(run) else "typescript"
    repairs = [repair for repair in load_repairs().values() if repair.language == language]
    if run.kind == "framework":
        return [repair for repair in repairs if repair.framework and repair.framework == run.framework]
    if run.kind != "loop":
        return []
    text = "\n".join(sources.line(run, number) or "" for number in range(run.line, run.end_line + 1))
    return [
        repair for repair in repairs if repair.mentions and (saves_half_a_round or re.search(repair.mentions, text))
    ]
