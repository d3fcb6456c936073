#!/usr/bin/env python3
"""Make small changes at random to a copy of `ax_audit/rule/`, one at a time, and count those that the tests catch."""

import argparse
import ast
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
TESTS = ("fixtures", "warnings", "wording", "impact", "library_versions")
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


def mutable(module: ast.Module) -> Iterator[ast.expr]:
    for node in ast.walk(module):
        is_not = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        if is_not or isinstance(node, ast.BoolOp | ast.Compare):
            yield node


def mutate(node: ast.expr) -> None:
    """Swaps `and` with `or`, turns a comparison round, or cancels a `not`."""
    if isinstance(node, ast.BoolOp):
        node.op = ast.Or() if isinstance(node.op, ast.And) else ast.And()
    elif isinstance(node, ast.Compare):
        node.ops[0] = OPPOSITES[type(node.ops[0])]()
    elif isinstance(node, ast.UnaryOp):
        node.operand = ast.UnaryOp(ast.Not(), node.operand)


def tests_pass(copy: Path) -> bool:
    tests = [f"tests/test_{name}.py" for name in TESTS]
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "-p", "no:cacheprovider", *tests]
    try:
        done = subprocess.run(
            command, cwd=copy, env={**os.environ, "PYTHONPATH": str(copy)}, capture_output=True, timeout=300
        )
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "checkout")
        shutil.copytree(CHECKOUT, copy, ignore=shutil.ignore_patterns(".git", ".venv", "node_modules", "__pycache__"))
        if not tests_pass(copy):
            sys.exit("The tests fail before any change.")
        files = {path: path.read_text() for path in sorted((copy / "ax_audit" / "rule").rglob("*.py"))}
        places = [(path, at) for path, text in files.items() for at, _ in enumerate(mutable(ast.parse(text)))]
        caught = 0
        for path, at in random.Random(options.seed).sample(places, options.count):
            node = list(mutable(module := ast.parse(files[path])))[at]
            mutate(node)
            path.write_text(ast.unparse(module))
            survives = tests_pass(copy)
            path.write_text(files[path])
            caught += not survives
            place = f"{path.relative_to(copy)}:{node.lineno}"
            print("SURVIVED" if survives else "caught  ", place, ast.unparse(node)[:100], flush=True)
    print(f"{caught} of {options.count} caught")
    return 0 if 10 * caught >= 9 * options.count else 1


if __name__ == "__main__":
    sys.exit(main())
