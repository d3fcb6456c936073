#!/usr/bin/env python3
"""Check impact and rank against the labels (see labels/RUBRIC.md). Exits 1 if a target is missed.

In a product with more than three findings, a failing main run should rank in the first three. Audited findings that
are worth fixing should be `high`, and the other right ones `low`. Only the runs that the scan fails are counted.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

sys.dont_write_bytecode = True
from fetch import tree  # noqa: E402
from score import covers, scan  # noqa: E402

LABELS = Path(__file__).parent / "labels"


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (LABELS / name).read_text(encoding="utf-8").splitlines()]


def places_of(finding: dict) -> list[dict]:
    return [finding, *finding.get("includes", [])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="ax-audit scan . --format json --no-cache")
    command = parser.parse_args().command

    @cache
    def findings(source: str) -> list[dict]:
        return scan(command, tree(source))[0]

    leads = []
    for row in rows("products-python.jsonl") + rows("products-typescript.jsonl"):
        for site in ({**each, "path": row["path"]} for each in row["sites"]):
            if site.get("main") and site["label"] == "fail" and len(found := findings(row["source"])) > 3:
                ranks = [each["rank"] for each in found if any(covers(site, place) for place in places_of(each))]
                leads += [min(ranks) <= 3] if ranks else []
    impacts: dict[str, Counter] = defaultdict(Counter)
    for row in rows("audited.jsonl"):
        if row["worth"] and (row["result"], row["verdict"]) == ("fail", "right"):
            for each in findings(row["source"]):
                if (row["file"], row["line"]) in ((place["file"], place["line"]) for place in places_of(each)):
                    impacts[row["worth"]][each["impact"]] += 1
                    break
    print(f"main runs in the first three: {sum(leads)} of {len(leads)}")
    for worth, counts in sorted(impacts.items()):
        print(f"worth {worth}:", ", ".join(f"{counts[level]} {level}" for level in ("high", "medium", "low")))
    high, low = (
        {level: each[level] / each.total() for level in ("high", "low")} for each in map(impacts.get, ("high", "low"))
    )
    is_met = high["high"] >= 0.6 and high["low"] <= 0.15 and low["low"] >= 0.4 and low["high"] <= 0.3
    return 0 if is_met and sum(leads) >= 0.9 * len(leads) else 1


if __name__ == "__main__":
    sys.exit(main())
