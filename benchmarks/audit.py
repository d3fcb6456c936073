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

AUDITED = Path(__file__).parent / "labels" / "audited.jsonl"


def rows_of(labels: Path) -> list[dict]:
    return [json.loads(line) for line in labels.read_text(encoding="utf-8").splitlines()]


def is_at(row: dict, place: dict) -> bool:
    return (place["file"], place["line"]) == (row["file"], row["line"])


def failure_holding(row: dict, findings: list[dict]) -> dict | None:
    """The failure that stands on an audited run's line, or that names it under `includes`."""
    failures = (found for found in findings if found["result"] == "fail")
    return next((each for each in failures if any(is_at(row, at) for at in [each, *each.get("includes", [])])), None)


def state_of(row: dict, findings: list[dict], runs: list[dict]) -> str:
    if run := next((each for each in runs if is_at(row, each)), None):
        return run["result"]
    return "folded" if failure_holding(row, findings) else "gone"


def remains(result: str, state: str) -> bool:
    return state == result or (result, state) == ("fail", "folded")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audited", nargs="?", type=Path, default=AUDITED)
    parser.add_argument("--command", default="ax-audit scan . --format json --no-cache")
    parser.add_argument("--only", default="", help="check only sources whose name contains this")
    parser.add_argument("-v", "--verbose", action="store_true", help="list wrong verdicts kept, and right ones lost")
    options = parser.parse_args()

    by_source = defaultdict(list)
    for row in rows_of(options.audited):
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
