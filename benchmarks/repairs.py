#!/usr/bin/env python3
"""Score a scanner on real repairs (see labels/RUBRIC.md).

It should fail a run before its maintainers' commit, and pass it after.
"""

import argparse
import json
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from fetch import tree  # noqa: E402
from score import scan, verdict_on  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--command", default="ax-audit scan . --format json --no-cache")
    parser.add_argument(
        "--share", type=float, default=0, help="exit 1 if fewer pairs than this are right on both sides"
    )
    options = parser.parse_args()

    verdicts = []
    for pair in map(json.loads, options.pairs.read_text().splitlines()):
        got = tuple(
            verdict_on({**side["places"][0], "also": side["places"]}, *scan(options.command, tree(side["source"])))
            for side in (pair["before"], pair["after"])
        )
        verdicts.append(got)
        if got != ("fail", "pass"):
            print(f"{got[0]} then {got[1]}: {tree(pair['after']['source']).name}  {pair['note']}")
    before, after = zip(*verdicts, strict=True)
    right = verdicts.count(("fail", "pass"))
    print(
        f"right on both sides {right}/{len(verdicts)}; failed before {before.count('fail')}, "
        f"passed after {after.count('pass')}, still failed after {after.count('fail')}"
    )
    sys.exit(right < options.share * len(verdicts))


if __name__ == "__main__":
    main()
