"""Makes docs/libraries.md, the table of supported libraries, from rules/.

Usage: python docs/libraries.py
"""

from pathlib import Path

from ax_audit.catalog import load_libraries
from ax_audit.catalog.schema import Library

PAGE = Path(__file__).with_name("libraries.md")
LANGUAGES = {"python": "Python", "typescript": "TypeScript and JavaScript"}
INTRODUCTION = """\
# Supported libraries

`python docs/libraries.py` makes this page from `rules/libraries/`. To support another library, see
[Adding a library](adding-a-library.md).

The name is what a finding shows as its `framework`. The last column has the releases that the facts were read from.
For a store or a helper, that covers the names of its calls only. A package that the column does not name is described
from general knowledge.
"""
# A library is listed under the first heading whose field it fills.
GROUPS = {
    "Frameworks and clients with a loop of their own": "runs",
    "Durable engines": "engine",
    "Model clients": "steps",
    "Stores": "stores",
    "Others": "name",
}


def group(library: Library) -> str:
    return next(heading for heading, field in GROUPS.items() if getattr(library, field))


def recognised(library: Library) -> str:
    parts = {
        "steps": library.steps,
        "runs": library.runs,
        "recorded units": library.engine,
        "reconnects": library.reconnects,
        "reads and writes": library.stores,
        "agents' commands": library.commands or library.spawns,
        "fan-outs": library.fan_outs,
        "waits for a person": library.waits,
        "queues": library.queues,
        "sends": library.sends,
        "fresh ids": library.fresh or library.new_ids,
        "temporary paths": library.temporary,
        "deadlines": library.deadlines,
        "wrappers": library.wraps,
    }
    return ", ".join(name for name, facts in parts.items() if facts)


def row(library: Library) -> str:
    cells = [library.title, f"`{library.name}`", recognised(library), library.checked or "not checked"]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def render() -> str:
    libraries = sorted(load_libraries(), key=lambda library: library.title.casefold())
    lines = [INTRODUCTION]
    for language, title in LANGUAGES.items():
        lines += [f"## {title}", ""]
        for heading in GROUPS:
            if rows := [row(each) for each in libraries if each.language == language and group(each) == heading]:
                header = ["| Library | Name | What is recognised | Checked against |", "|---|---|---|---|"]
                lines += [f"### {heading}", "", *header, *rows, ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
