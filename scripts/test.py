"""Runs the tests on every core, after setting up .venv: python3 scripts/test.py [pytest arguments]"""

import sys

from environment import CHECKOUT, run, set_up

if __name__ == "__main__":
    set_up("test")
    sys.exit(run("pytest", "--numprocesses", "auto", "--dist", "worksteal", *sys.argv[1:], folder=CHECKOUT))
