"""Questions about the shape of one pass, which several guards ask."""

import re
from collections.abc import Iterable

from ax_audit.catalog.lookup import named
from ax_audit.durability.run import Run
from ax_audit.durability.sequences import longest_path, takes_model_step
from ax_audit.durability.setups import is_one_step
from ax_audit.program.code import LOOPS, Site
from ax_audit.program.expressions import words_of
from ax_audit.program.program import Program
from ax_audit.program.slices import tests_around
from ax_audit.syntax.facts import Choice, Exit, Expr

_DEEPEST_CALL, _LONGEST_WORD = 6, 40


def mentions(topic: str, words: Iterable[str]) -> bool:
    return any(named(topic, word) for word in words if len(word) < _LONGEST_WORD)


def is_named_retry(header: str) -> bool:
    return mentions("retries", re.findall(r"\w+", header))


def optional_calls(run: Run) -> set[Site]:
    """The later operands of a condition: `unsure and input("Keep it?")`."""
    scope, blocks = run.scope, run.scope.module.facts.blocks
    tests = (blocks[index].test for index in scope.facts.blocks)
    return {
        site for test in tests if isinstance(test, Choice) for each in test.options[1:] for site in scope.sites_in(each)
    }


def every_pass(run: Run) -> list[Site]:
    """The calls that no condition or inner loop stands between."""
    scope, optional = run.scope, optional_calls(run)
    return [
        site
        for site in run.sites
        if site not in optional
        and all(block.kind in ("try", "with", "finally") for block in run.blocks_around(scope, site.call.block))
    ]


def in_inner_loop(run: Run, site: Site) -> bool:
    return any(block.kind in LOOPS for block in run.blocks_around(site.scope, site.call.block))


def exits_of(run: Run, *ways: str) -> list[Exit]:
    """The run's own exits of these kinds, outside its error handlers."""
    found = []
    for each in run.scope.facts.exits:
        if each.how in ways and run.block in list(run.scope.blocks_around(each.block)):
            kinds = {block.kind for block in run.blocks_around(run.scope, each.block)}
            if "catch" not in kinds and (each.how == "return" or not kinds.intersection(LOOPS)):
                found.append(each)
    return found


def stopping_tests(run: Run) -> list[Expr]:
    """The conditions on which the loop ends."""
    tests = [
        test for each in exits_of(run, "return", "break") for test in tests_around(run.scope, each.block, run.start)
    ]
    return [run.source, *tests] if run.form == "while" and run.source else tests


def is_tool_loop(program: Program, run: Run) -> bool:
    """Whether the loop both asks a model and runs its tools."""
    return runs_tools(program, run) and any(takes_model_step(program, site) for site in run.steps)


def runs_tools(program: Program, run: Run) -> bool:
    """Whether the loop itself, rather than an agent that it calls, answers the model's tool calls."""
    if not all(takes_model_step(program, site) for site in run.steps):
        return True
    file = run.scope.module.facts
    tests = [file.blocks[index].test for index in run.scope.facts.blocks if run.holds(file.blocks[index].start)]
    return mentions("tool-requests", words_of(file, tests))


def is_plain(program: Program, site: Site, depth: int = 0) -> bool:
    """Whether a call makes one model call and no more."""
    if step := program.steps.direct(site):
        return step.does == "model" or (step.does == "agent" and is_one_step(program, site))
    for function in program.steps.any.nearest(program.steps.below(site)):
        inner = [each for each in function.sites if program.steps.at(each)]
        loops = [block for each in inner for block in function.blocks_around(each.call.block) if block.kind in LOOPS]
        if depth > _DEEPEST_CALL or not all(is_named_retry(loop.header) for loop in loops):
            return False
        if len(longest_path(function, inner)) > 1 or not all(is_plain(program, each, depth + 1) for each in inner):
            return False
    return True
