"""Scans examples/, or the path given, after setting up .venv: python3 scripts/demo.py [PATH]"""

import sys
from pathlib import Path

from environment import CHECKOUT, run, set_up

if __name__ == "__main__":
    set_up()
    given = sys.argv[1:]
    status = run("ax_audit", *(given or ["examples"]), folder=Path.cwd() if given else CHECKOUT)
    if status == 1:
        aside = "" if given else " The example app has them on purpose."
        print(f"\nThe scan worked: exit status 1 means that there are findings.{aside}", file=sys.stderr)
    sys.exit(status)
