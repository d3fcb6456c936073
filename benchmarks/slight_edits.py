"""Random small edits of a source, of which those are kept that leave its facts as they were."""

import re
from random import Random

from ax_audit.syntax.lower import lower
from ax_audit.syntax.moves import moves_between

_PYTHON = (
    "# a remark",
    "# ax-audit: {1}",
    "",
    "spare{0} = str({0})",
    "logger.info('so far')",
    "print('so far')",
    "pass",
)
_SCRIPT = (
    "// a remark",
    "// ax-audit: {1}",
    "",
    "const spare{0} = String({0});",
    "logger.info('so far');",
    "console.log('so far');",
)


def slightly_edited(path: str, text: str, random: Random, tries: int) -> str:
    """Some of the edits that are tried do change the program, and it is up to the comparison of facts to see that."""
    original, lines = lower(path, text.encode()), text.split("\n")
    for number in range(tries):
        changed = _changed(lines, _PYTHON if path.endswith(".py") else _SCRIPT, random, number)
        new = "\n".join(changed).encode()
        if changed and moves_between(original, text.encode(), lower(path, new), new):
            lines = changed
    return "\n".join(lines)


def _changed(lines: list[str], statements: tuple[str, ...], random: Random, number: int) -> list[str]:
    heads = [at for at, line in enumerate(lines) if line.endswith((":", "{"))]
    at = random.choice(heads if heads and random.random() < 0.4 else range(len(lines)))
    line, following = lines[at], lines[at + 1 : at + 2]
    indent = re.match(r"\s*", random.choice([line, *following]))[0]
    added = [line, indent + random.choice(statements).format(number, random.choice(lines).strip()), *following]
    others = [
        following,
        [*following, line],
        [" ".join([line, *following])],
        [f"  {line}", *following],
        [line.replace("(", "( ", 1), *following],
        [line.replace("(", "(\n", 1), *following],
        [re.sub(r"(?<== )(.*[^;])", r"(\1)", line), *following],
    ]
    return [*lines[:at], *(added if random.random() < 0.6 else random.choice(others)), *lines[at + 2 :]]
