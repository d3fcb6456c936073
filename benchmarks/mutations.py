#!/usr/bin/env python3
"""Make small changes at random to a copy of `ax_audit/rule/`, one at a time, and count those that the tests catch.

A first run notes which tests reach each place, so that a change costs only those. This file is that run's plugin.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

CHECKOUT = Path(__file__).resolve().parent.parent
TESTS = [f"tests/test_{name}.py" for name in ("fixtures", "warnings", "wording", "impact", "library_versions")]
# These judge the same fixtures again, and compare the rule with itself.
LEFT_OUT = "changes_nothing or verdicts_alone"
SECONDS = 900
NOTES = "reached.jsonl"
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
reached: set[int] = set()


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


class Watch(ast.NodeTransformer):
    """Makes some expressions note their number when they are evaluated."""

    def __init__(self, numbers: dict[ast.AST, int]) -> None:
        self._numbers = numbers

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if node not in self._numbers or not isinstance(node, ast.expr):
            return node
        note = ast.parse(f"__import__('sys').audit('mutations.reached', {self._numbers[node]})", mode="eval").body
        return ast.BoolOp(ast.Or(), [note, node])


def pytest_configure() -> None:
    sys.addaudithook(lambda event, args: reached.add(args[0]) if event == "mutations.reached" else None)


def pytest_runtest_logfinish(nodeid: str) -> None:
    with open(NOTES, "a") as notes:
        print(json.dumps([nodeid, sorted(reached)]), file=notes)
    reached.clear()


def run_tests(copy: Path, arguments: Iterable[str]) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "pytest", "-xq", "-p", "no:cacheprovider", *arguments]
    paths = os.pathsep.join([str(copy), str(copy / "benchmarks")])
    # Bytecode of one change could be taken for the next, if that has the same size and second.
    environment = {**os.environ, "PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True, timeout=SECONDS)


def tests_reaching(copy: Path, files: dict[Path, str], places: list[Place]) -> list[list[str]]:
    """The tests for each place. Only the copy takes notes, so they also show that it is the code under test."""
    for path, text in files.items():
        nodes = mutable(module := ast.parse(text))
        watch = Watch({nodes[place.at]: number for number, place in enumerate(places) if place.path == path})
        path.write_text(ast.unparse(watch.visit(module)))
    done = run_tests(copy, ["-p", "mutations", "-k", f"not ({LEFT_OUT})", *TESTS])
    for path, text in files.items():
        path.write_text(text)
    if done.returncode:
        sys.exit(f"{done.stdout[-2000:]}{done.stderr}The tests fail before any change.")
    notes = [json.loads(line) for line in (copy / NOTES).read_text().splitlines()]
    return [[test for test, numbers in notes if number in numbers] for number in range(len(places))]


def is_caught(copy: Path, tests: list[str]) -> bool:
    if not tests:
        return False
    try:
        done = run_tests(copy, tests)
    except subprocess.TimeoutExpired:
        print("(the next one did not end)")
        return True
    if done.returncode not in (0, 1):
        sys.exit(f"{done.stdout[-2000:]}{done.stderr}The tests did not run.")
    return done.returncode == 1


def trials(copy: Path, count: int, seed: int) -> Iterator[bool]:
    files = {path: path.read_text() for path in sorted((copy / "ax_audit" / "rule").rglob("*.py"))}
    every = [Place(path, at) for path, text in files.items() for at in range(len(mutable(ast.parse(text))))]
    places = random.Random(seed).sample(every, count)
    for (path, at), tests in zip(places, tests_reaching(copy, files, places), strict=True):
        node = mutable(module := ast.parse(files[path]))[at]
        mutate(node)
        path.write_text(ast.unparse(module))
        caught = is_caught(copy, tests)
        path.write_text(files[path])
        place = f"{path.relative_to(copy)}:{node.lineno}, reached by {len(tests)}:"
        print("caught  " if caught else "SURVIVED", place, ast.unparse(node)[:100], flush=True)
        yield caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "checkout")
        shutil.copytree(CHECKOUT, copy, ignore=shutil.ignore_patterns(".git", ".venv", "node_modules", "__pycache__"))
        caught = sum(trials(copy, options.count, options.seed))
    print(f"{caught} of {options.count} caught")
    return 0 if 10 * caught >= 9 * options.count else 1


if __name__ == "__main__":
    sys.exit(main())
