#!/usr/bin/env python3
"""Make small changes at random to `ax_audit/rule/`, one at a time, and count those that the tests catch.

The rule is loaded with a switch at each chosen place; no file is changed. All the tests run once with every switch
off, which shows who reaches each place. Then each change gets only those tests, up to the first that fails.
"""

import argparse
import ast
import contextlib
import copy
import os
import random
import signal
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import pytest

CHECKOUT = Path(__file__).resolve().parent.parent
TOPICS = "fixtures snapshots warnings wording rule_* search_limits impact* library_versions fix_replay_clears"
TOPICS += " fix_replay_edits"
# The first two compare the rule with itself, and the others spend their time in another process.
LEFT_OUT = "changes_nothing or verdicts_alone or the_command or compile or runs_as_commonjs"
# Processor time after which a test is taken to loop for ever.
SECONDS = 60
OPPOSITES: dict[type, type] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Lt: ast.GtE,
    ast.GtE: ast.Lt,
    ast.Gt: ast.LtE,
    ast.LtE: ast.Gt,
}


class Place(NamedTuple):
    """`at` counts among the file's mutable expressions."""

    path: Path
    at: int


def mutable(module: ast.Module) -> list[ast.expr]:
    return [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.BoolOp | ast.Compare) or (isinstance(node, ast.UnaryOp) and type(node.op) is ast.Not)
    ]


def mutate(node: ast.expr) -> None:
    """Swaps `and` with `or`, turns a comparison round, or cancels a `not`."""
    if isinstance(node, ast.BoolOp):
        node.op = ast.Or() if isinstance(node.op, ast.And) else ast.And()
    elif isinstance(node, ast.Compare):
        node.ops[0] = OPPOSITES[type(node.ops[0])]()
    elif isinstance(node, ast.UnaryOp):
        node.operand = ast.UnaryOp(ast.Not(), node.operand)


class Switches(ast.NodeTransformer):
    """Turns each numbered expression into `CHANGED if _is_on(NUMBER) else ORIGINAL`."""

    def __init__(self, numbers: dict[ast.expr, int]) -> None:
        self._numbers = numbers

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if not isinstance(node, ast.expr) or node not in self._numbers:
            return node
        mutate(changed := copy.deepcopy(node))
        is_on = ast.Call(ast.Name("_is_on", ast.Load()), [ast.Constant(self._numbers[node])], [])
        return ast.copy_location(ast.IfExp(is_on, changed, node), node)


class Trial:
    """A plugin that takes the place of pytest's loop."""

    def __init__(self, count: int, seed: int) -> None:
        paths = sorted((CHECKOUT / "ax_audit" / "rule").rglob("*.py"))
        self._texts = {path: path.read_text() for path in paths}
        every = [Place(path, at) for path in paths for at in range(len(mutable(ast.parse(self._texts[path]))))]
        self._places = random.Random(seed).sample(every, count)
        self._on: int | None = None
        self._reached: set[int] = set()
        self._has_failed = False
        self.caught: int | None = None
        self.problem = "The tests did not run."

    def load_switches(self) -> None:
        get_code = SourceFileLoader.get_code

        def switched(loader: SourceFileLoader, name: str) -> CodeType | None:
            if (path := Path(loader.path)) not in self._texts:
                return get_code(loader, name)
            nodes = mutable(module := ast.parse(self._texts[path]))
            numbers = {nodes[place.at]: number for number, place in enumerate(self._places) if place.path == path}
            sys.modules[name]._is_on = self._is_on
            return compile(ast.fix_missing_locations(Switches(numbers).visit(module)), path, "exec")

        SourceFileLoader.get_code = switched

    def _is_on(self, number: int) -> bool:
        self._reached.add(number)
        return number == self._on

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_failed |= report.failed

    def _passes(self, test: pytest.Item) -> bool:
        self._has_failed, self._reached = False, set()
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
        # With the session for the next test, only the session's fixtures are kept.
        test.ihook.pytest_runtest_protocol(item=test, nextitem=test.session)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return not self._has_failed

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed or not session.items:
            return True
        reached = {}
        for test in session.items:
            if not self._passes(test):
                self.problem = f"{test.nodeid} fails before any change."
                return True
            reached[test] = self._reached
        caught = 0
        for number, (path, at) in enumerate(self._places):
            tests = [test for test in reached if number in reached[test]]
            self._on = number
            failed = next((test for test in tests if not self._passes(test)), None)
            self._on = None
            if failed and not self._passes(failed):
                self.problem = f"{failed.nodeid} also fails without the change."
                return True
            caught += bool(failed)
            mutate(node := mutable(ast.parse(self._texts[path]))[at])
            place = f"{path.relative_to(CHECKOUT)}:{node.lineno}, reached by {len(tests)}:"
            print("caught  " if failed else "SURVIVED", place, ast.unparse(node)[:100], file=sys.__stdout__, flush=True)
        self.caught = caught
        return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    trial = Trial(options.count, options.seed)
    sys.path.insert(0, str(CHECKOUT))
    trial.load_switches()
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("It does not end."))
    tests = [str(path) for topic in TOPICS.split() for path in sorted(CHECKOUT.glob(f"tests/test_{topic}.py"))]
    quiet = ["-s", "--tb=no", "-p", "no:cacheprovider"]
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        pytest.main([*quiet, "-k", f"not ({LEFT_OUT})", *tests], [trial])
    if trial.caught is None:
        sys.exit(trial.problem)
    print(f"{trial.caught} of {options.count} caught")
    return 0 if 10 * trial.caught >= 9 * options.count else 1


if __name__ == "__main__":
    sys.exit(main())
