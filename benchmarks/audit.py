#!/usr/bin/env python3
"""Say what became of each class of audited verdict (see labels/RUBRIC.md). A good change loses the wrong ones only.

A run is now what the report says on its line, "folded" if a failure names it under `includes`, or else "gone".
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

sys.dont_write_bytecode = True
from fetch import Unavailable, tree  # noqa: E402
from score import scan  # noqa: E402


def state_of(row: dict, findings: list[dict], runs: list[dict]) -> str:
    def is_here(place: dict) -> bool:
        return (place["file"], place["line"]) == (row["file"], row["line"])

    if run := next(filter(is_here, runs), None):
        return run["result"]
    folded = (place for found in findings if found["result"] == "fail" for place in found.get("includes", []))
    return "folded" if any(map(is_here, folded)) else "gone"


def remains(result: str, state: str) -> bool:
    return state == result or (result, state) == ("fail", "folded")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audited", nargs="?", type=Path, default=Path(__file__).parent / "labels" / "audited.jsonl")
    parser.add_argument("--command", default="ax-audit scan . --format json --no-cache")
    parser.add_argument("--only", default="", help="check only sources whose name contains this")
    parser.add_argument("-v", "--verbose", action="store_true", help="list wrong verdicts kept, and right ones lost")
    options = parser.parse_args()

    by_source = defaultdict(list)
    for row in map(json.loads, options.audited.read_text().splitlines()):
        if options.only in row["source"]:
            by_source[row["source"]].append(row)

    states: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    unavailable = 0
    for source, rows in by_source.items():
        try:
            root = tree(source)
        except Unavailable as why:
            unavailable += 1
            print(f"unavailable: {source}: {why}")
            continue
        findings, runs = scan(options.command, root)
        for row in rows:
            result, verdict, state = row["result"], row["verdict"], state_of(row, findings, runs)
            states[result, verdict][state] += 1
            if options.verbose and verdict == ("wrong" if remains(result, state) else "right"):
                print(f"{verdict} {result}, now {state}: {root.name}/{row['file']}:{row['line']}  {row['note']}")

    for (result, verdict), count in sorted(states.items()):
        left = sum(number for state, number in count.items() if remains(result, state))
        details = ", ".join(f"{state} {number}" for state, number in count.most_common())
        print(f"{result}, audited as {verdict}: {left} of {count.total()} remain ({details})")
    sys.exit(bool(unavailable) or not by_source)


if __name__ == "__main__":
    main()
