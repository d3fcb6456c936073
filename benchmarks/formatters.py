#!/usr/bin/env python3
"""Check that a formatter makes no finding new, under a baseline or `--diff`.

usage: formatters.py [FOLDER | LABELS.jsonl | SOURCE]...

The default is ten of the labelled products. A copy of each is committed and given a baseline, laid out anew by `ruff
format` and Prettier, and scanned again. Both must be on PATH, with `git`. Exits 1 if a finding is new or lost, or if a
project proves nothing because no file with a finding changed.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from fetch import Unavailable, run, sources_in, tree  # noqa: E402
from measuring import AX_AUDIT  # noqa: E402

PRODUCTS = (
    *("auto-code-rover", "i-dot-ai/consult", "CrewAI-Studio", "MuMuAINovel", "bilingual_book_maker"),
    *("ai-trend-publish", "nicepkg/aide", "jacob-ai-bot", "deepwiki-open", "PageLM"),
)
# Far from the usual settings. A project's own are not read: Prettier's may be code.
RUFF = (
    *("ruff", "format", "--isolated", "--no-cache", "--line-length=60"),
    *("--config=format.quote-style='single'", "--config=format.indent-style='tab'"),
)
PRETTIER = (
    *("prettier", "--write", "--no-config", "--no-editorconfig", "--print-width=60", "--use-tabs", "--no-semi"),
    *("--single-quote", "--trailing-comma=none", "--arrow-parens=avoid", "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue}"),
)
GIT = ("git", "-c", "user.name=ax-audit", "-c", "user.email=ax-audit@example.com", "-c", "commit.gpgsign=false")


def findings(project: Path, *flags: str | Path) -> list[dict[str, Any]]:
    done = subprocess.run([*AX_AUDIT, *flags], cwd=project, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise Unavailable(f"the scan exited {done.returncode}: {done.stderr[-300:]}")
    return [finding for finding in json.loads(done.stdout)["findings"] if not finding["suppressed"]]


def check(name: str, original: Path) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        project, baseline = Path(folder, "project"), Path(folder, "baseline.json")
        shutil.copytree(original, project, ignore=shutil.ignore_patterns(".git", "node_modules"))
        for words in (["init"], ["add", "."], ["commit", "--no-verify", "--message=Before"]):
            run(*GIT, *words, cwd=project)
        before = findings(project, "--write-baseline", baseline)
        for formatter in (RUFF, PRETTIER):
            # Each fails on a file that it cannot parse, and still writes the others.
            subprocess.run(formatter, cwd=project, capture_output=True)
        changed = [
            old for old in before if (project / old["file"]).read_bytes() != (original / old["file"]).read_bytes()
        ]
        after = findings(project, "--baseline", baseline)
        new = [("a baseline", each) for each in after if not each["baselined"]]
        new += (("--diff", each) for each in findings(project, "--diff", "HEAD"))
    for under, each in new:
        print(f"{name}: {each['file']}:{each['line']} ({each['surface']}) is new under {under}")
    known = {old["fingerprint"] for old in before}
    return Counter(
        {
            "findings": len(before),
            "in changed files": len(changed),
            "with another fingerprint": sum(each["fingerprint"] not in known for each in after),
            "NEW": len(new),
            "LOST": max(len(before) - len(after), 0),
        }
    )


def row(name: str, counts: Counter[str]) -> str:
    return f"{name}: " + ", ".join(f"{count} {key}" for key, count in counts.items())


def products() -> list[str]:
    labels = sorted(Path(__file__).with_name("labels").glob("products-*.jsonl"))
    return [source for each in labels for source in sources_in(str(each)) if any(name in source for name in PRODUCTS)]


def main(sources: list[str]) -> int:
    total: Counter[str] = Counter()
    is_met = True
    for source in sources:
        try:
            counts = check(source, Path(source) if Path(source).is_dir() else tree(source))
        except Unavailable as why:
            print(f"{source} UNAVAILABLE: {why}")
            is_met = False
        else:
            print(row(source, counts), flush=True)
            total.update(counts)
            is_met &= counts["in changed files"] > 0 and not counts["NEW"] and not counts["LOST"]
    print(row("in all", total))
    return 0 if is_met else 1


if __name__ == "__main__":
    if any(each.startswith("-") for each in sys.argv[1:]):
        sys.exit(__doc__)
    if missing := [each[0] for each in (RUFF, PRETTIER, GIT) if not shutil.which(each[0])]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    sys.exit(main([source for each in sys.argv[1:] for source in sources_in(each)] or products()))
