"""What lowering leaves out because no verdict rests on it, and what it must keep."""

import pytest

from ax_audit.syntax.lower import lower

IN_A_FUNCTION = {"a.py": "def work(a):\n    {}\n", "a.ts": "async function work(a) {{\n  {}\n}}\n"}


def kept(path, body):
    """How many assignments and calls a function's facts have."""
    facts = lower(path, IN_A_FUNCTION[path].format(body).encode())
    assert facts.fault is None
    return len(facts.scopes[1].binds), len(facts.calls)


@pytest.mark.parametrize(
    ("path", "body", "count"),
    [
        ("a.py", "x = str(len(a)); exit_code = 1", (0, 0)),
        ("a.py", "x: int = a.b[0]", (0, 0)),
        ("a.py", "x = 1; return x", (1, 0)),
        ("a.py", "x = 1; return lambda: f'{x}'", (1, 0)),
        ("a.py", f"x = 1; '{'far ' * 300}'; return x", (1, 0)),
        ("a.py", "global x; x = 1", (1, 0)),
        ("a.py", "x = list(a)", (1, 1)),
        ("a.py", "x = str(ask(a))", (1, 2)),
        ("a.py", "x = await a", (1, 0)),
        ("a.py", "x = yield", (1, 0)),
        ("a.py", "x = [str(b) for b in a]", (2, 1)),
        ("a.py", "x = y = str(a)", (2, 1)),
        ("a.py", "a.x = 1", (1, 0)),
        ("a.py", "print('a', end=''); a.logger.info(f'b')", (0, 0)),
        ("a.py", "print('a', file=a); a.info('b'); logger.error('c', exc_info=a)", (0, 3)),
        ("a.ts", "const x = String(a), y = 2; console.log('a');", (0, 0)),
        ("a.ts", "const { x } = a;", (1, 0)),
        ("a.ts", "a.x = console.log('a');", (1, 1)),
        ("a.ts", "await logger.info('a');", (0, 1)),
        ("a.ts", "blogger.info('a'); logger.info('a', 'b');", (0, 2)),
        ("a.ts", "const x = a; await\u00a0x.run();", (1, 1)),
        ("a.ts", "const { b = () => { const x = 1; } } = String(a);", (1, 1)),
    ],
)
def test_only_what_does_nothing_is_left_out(path, body, count):
    assert kept(path, body) == count


def test_a_modules_variable_is_kept():
    assert len(lower("a.py", b"x = 1\n").scopes[0].binds) == 1


def test_a_log_keeps_its_values():
    [call] = lower("a.py", b"log.info(f'run {run_id} of %s', total)\n").calls
    message, total = call.args
    assert [each.id for each in (*message.parts, total)] == ["run_id", "total"]


def test_a_logger_may_be_given_a_path():
    [call] = lower("a.py", b"log.info('turns.jsonl', reply)\n").calls
    assert call.args[0].value == "turns.jsonl"


def test_a_files_own_print_is_a_call_like_any():
    assert len(lower("a.py", b"def print(task): ...\nprint('write a page')\n").calls) == 1


def test_nothing_is_left_out_on_request():
    facts = lower("a.py", b"def work(a):\n    x = str(a)\n    print('a')\n", is_whole=True)
    assert (len(facts.scopes[1].binds), len(facts.calls)) == (1, 2)
