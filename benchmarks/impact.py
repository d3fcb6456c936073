#!/usr/bin/env python3
"""Check impact and rank against the labels (see labels/RUBRIC.md). Exits 1 if a target is missed.

In a product with more than three findings, a failing main run should rank in the first three. Audited findings that
are worth fixing should be `high`, and the other right ones `low`. Only the runs that the scan fails are counted.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

sys.dont_write_bytecode = True
from audit import AUDITED, failure_holding, rows_of  # noqa: E402
from fetch import tree  # noqa: E402
from score import covers, scan  # noqa: E402

Findings = Callable[[str], list[dict]]


def main_ranks(rows: list[dict], findings: Findings) -> Iterator[tuple[int, str]]:
    for row in rows:
        for site in ({**each, "path": row["path"]} for each in row["sites"]):
            if site.get("main") and site["label"] == "fail" and len(found := findings(row["source"])) > 3:
                ranks = [each["rank"] for each in found if any(covers(site, at) for at in [each, *each["includes"]])]
                if ranks:
                    yield min(ranks), f"of {len(found)}: {tree(row['source']).name}/{row['path']}:{site['lines'][0]}"


def impacts_by_worth(rows: list[dict], findings: Findings) -> dict[str, Counter[str]]:
    impacts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        is_right = row["worth"] and (row["result"], row["verdict"]) == ("fail", "right")
        if is_right and (found := failure_holding(row, findings(row["source"]))):
            impacts[row["worth"]][found["impact"]] += 1
    return impacts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="*", type=Path, help="check only rank, on these in place of the products")
    parser.add_argument("--command", default="ax-audit scan . --format json --no-cache")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the rank of each main run")
    options = parser.parse_args()
    findings = cache(lambda source: scan(options.command, tree(source))[0])

    labels = options.labels or sorted(AUDITED.parent.glob("products-*.jsonl"))
    ranks = list(main_ranks([row for each in labels for row in rows_of(each)], findings))
    for rank, place in ranks if options.verbose else ():
        print(f"rank {rank} {place}")
    leading = sum(rank <= 3 for rank, _ in ranks)
    print(f"main runs in the first three: {leading} of {len(ranks)}")
    is_met = bool(ranks) and leading >= 0.9 * len(ranks)
    if not options.labels:
        impacts = impacts_by_worth(rows_of(AUDITED), findings)
        for worth, counts in sorted(impacts.items()):
            print(f"worth {worth}:", ", ".join(f"{counts[level]} {level}" for level in ("high", "medium", "low")))
        worthy, other = impacts["high"], impacts["low"]
        is_met &= worthy["high"] >= 0.6 * worthy.total() > 0 and worthy["low"] <= 0.15 * worthy.total()
        is_met &= other["low"] >= 0.4 * other.total() > 0 and other["high"] <= 0.3 * other.total()
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
