#!/usr/bin/env python3
"""Score a scanner against label files (see labels/RUBRIC.md). Each source is scanned whole, with default settings.

A `fail` finding is right when it is the first on a `fail` site, unscored inside an `either` site or an
unlisted file, and wrong anywhere else in a listed file: a second finding on one run is wrong too.
A `fail` site that a finding names under `includes` is "folded": it counts toward recall, not precision.
A source listed with the path "*" has no agent in it: every finding there is wrong, warnings included.
"Checkpoints seen" is the share of `pass` sites that get a `pass` or a warning and no `fail`; silence does not count.
"Main runs" is the share of `fail` and `pass` sites marked `main` that get the labelled verdict.
"""

import argparse
import json
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

sys.dont_write_bytecode = True
from fetch import Unavailable, tree  # noqa: E402


def scan(command: str, root: Path) -> tuple[list[dict], list[dict]]:
    """The unsuppressed findings, and the runs."""
    done = subprocess.run(shlex.split(command), cwd=root, capture_output=True, text=True, timeout=900)
    if done.returncode not in (0, 1):
        sys.exit(f"{command} exited {done.returncode} in {root.name}: {done.stderr[-400:]}")
    report = json.loads(done.stdout)
    return [found for found in report["findings"] if not found.get("suppressed")], report.get("runs", [])


def covers(site: dict, found: dict) -> bool:
    return any(
        place["path"] == found["file"] and place["lines"][0] <= found["line"] <= place["lines"][1]
        for place in [site, *site.get("also", [])]
    )


def verdict_on(site: dict, findings: list[dict], runs: list[dict]) -> str:
    """`fail`, `pass` (with or without a warning), or `silent`."""
    failures = [found for found in findings if found["result"] == "fail"]
    if any(covers(site, place) for found in failures for place in [found, *found.get("includes", [])]):
        return "fail"
    return "pass" if any(covers(site, run) and run["result"] in ("pass", "warn") for run in runs) else "silent"


def judge(rows: list[dict], findings: list[dict]) -> list[tuple[str, str, dict]]:
    """(outcome, place, site) for each scored finding and each missed site."""
    listed = {row["path"] for row in rows}
    findings = [found for found in findings if found["result"] == "fail" or "*" in listed]
    sites = sorted(
        ({**site, "path": row["path"]} for row in rows for site in row["sites"]),
        key=lambda site: site["lines"][1] - site["lines"][0],
    )
    open_sites = [site for site in sites if site["label"] == "fail"]
    outcomes = []
    for found in findings:
        place = f"{found['file']}:{found['line']}"
        around = [site for site in sites if covers(site, found)]
        if hit := next((site for site in around if site in open_sites), None):
            open_sites.remove(hit)
            outcomes.append(("right", place, {**hit, "same_reason": hit["why"] == found.get("reason")}))
        elif not any(site["label"] == "either" for site in around) and listed & {found["file"], "*"}:
            outcomes.append(("wrong", place, around[0] if around else {"label": "-", "why": "unlabelled"}))
    folded = [inner for found in findings for inner in found.get("includes", [])]
    for site in open_sites:
        outcome = "folded" if any(covers(site, inner) for inner in folded) else "missed"
        outcomes.append((outcome, f"{site['path']}:{site['lines'][0]}", site))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="+", type=Path)
    parser.add_argument("--command", default="ax-audit scan . --format json --no-cache")
    parser.add_argument("--only", default="", help="score only sources whose name contains this")
    parser.add_argument("--precision", type=float, default=0, help="exit 1 below this")
    parser.add_argument("--recall", type=float, default=0, help="exit 1 below this")
    parser.add_argument("--seen", type=float, default=0, help="exit 1 below this share of checkpoints seen")
    parser.add_argument("--main", type=float, default=0, help="exit 1 below this share of main runs right")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each wrong and missed site")
    options = parser.parse_args()

    by_source = defaultdict(list)
    for labels in options.labels:
        for row in map(json.loads, labels.read_text().splitlines()):
            if options.only in row["source"]:
                by_source[row["source"]].append(row)

    count: Counter[object] = Counter()
    for source, rows in by_source.items():
        try:
            root = tree(source)
        except Unavailable as why:
            count["unavailable"] += 1
            print(f"unavailable: {source}: {why}")
            continue
        findings, runs = scan(options.command, root)
        for site in ({**site, "path": row["path"]} for row in rows for site in row["sites"]):
            verdict = verdict_on(site, findings, runs)
            for group in ("seen",) * (site["label"] == "pass") + ("main",) * bool(site.get("main")):
                count[group, "all"] += site["label"] in ("fail", "pass")
                count[group, "right"] += verdict == site["label"]
            if options.verbose and site["label"] == "pass" and verdict != "pass":
                place = f"{site['path']}:{site['lines'][0]}"
                print(f"unseen {root.name}/{place}  [pass, got {verdict}] {site.get('note', '')}")
        for outcome, place, site in judge(rows, findings):
            count[outcome] += 1
            count["same_reason"] += site.get("same_reason", False)
            if options.verbose and outcome in ("wrong", "missed"):
                print(f"{outcome:6} {root.name}/{place}  [{site['label']} {site['why']}] {site.get('note', '')}")

    right, wrong, missed = count["right"], count["wrong"], count["missed"]
    caught = right + count["folded"]
    precision = right / (right + wrong) if right + wrong else 1.0
    recall = caught / (caught + missed) if caught + missed else 1.0
    print(
        f"precision {precision:.2f} ({right}/{right + wrong}), recall {recall:.2f} ({caught}/{caught + missed}), "
        f"same reason {count['same_reason']}/{right}, "
        f"checkpoints seen {count['seen', 'right']}/{count['seen', 'all']}, "
        f"main runs {count['main', 'right']}/{count['main', 'all']}, "
        f"sources {len(by_source) - count['unavailable']}/{len(by_source)}"
    )
    is_short = any(count[group, "right"] < getattr(options, group) * count[group, "all"] for group in ("seen", "main"))
    is_short |= precision < options.precision or recall < options.recall
    sys.exit(bool(count["unavailable"]) or not by_source or is_short)


if __name__ == "__main__":
    main()
