"""The drill, with real processes. A first run stalls where the kill is due, so that no test depends on timing."""

import json
import os
import shlex
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

PRELUDE = """
import json, os, signal, subprocess, sys, time
from pathlib import Path

first = not Path("started").exists()
Path("started").touch()

def stall():
    if first:
        time.sleep(300)

def record(pid):
    with open("pids", "a") as pids:
        print(pid, file=pids)
"""

# Adds 1 to 8. The argument says what is saved after step 4: "both", "position" or "nothing".
REFERENCE = """
saved = json.loads(Path("saved").read_text()) if Path("saved").exists() else {}
total = saved.get("total", 0)
for step in range(saved.get("done", 0) + 1, 9):
    total += step
    if step == 4 and sys.argv[1] != "nothing":
        Path("saved").write_text(json.dumps({"done": 4, "total": total if sys.argv[1] == "both" else 0}))
    print("step", step)
    if step == 6:
        stall()
print("sum", total)
"""

# A child that ignores polite signals, one in a session of its own, and an orphaned daemon. All hold the terminal.
FAMILY = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGHUP, signal.SIG_IGN)
record(os.getpid())
record(subprocess.Popen(["sleep", "300"]).pid)
if first or sys.platform == "linux":
    record(subprocess.Popen(["sleep", "300"], start_new_session=True).pid)
if sys.platform == "linux":
    subprocess.run(["sh", "-c", "sleep 300 & echo $! >> pids"], start_new_session=True)
"""

JOB = [sys.executable, "job.py"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("COLUMNS", "80")


def write_job(*parts):
    Path("job.py").write_text(PRELUDE + "".join(map(textwrap.dedent, parts)), encoding="utf-8")


def drill_command(*options, after=6, step=r"^step (\d+)$", command=JOB):
    drill = [sys.executable, "-m", "ax_audit", "drill", "--step", step, "--interrupt-after", str(after)]
    return [*drill, "--timeout", "100", *options, "--", *command]


def drill(*options, encoding="utf-8", **keywords):
    return subprocess.run(
        drill_command(*options, **keywords),
        capture_output=True,
        encoding=encoding,
        errors="replace",
        env=os.environ | {"PYTHONIOENCODING": encoding},
        timeout=250,
    )


def drill_json(*options, **keywords):
    done = drill("--format", "json", *options, **keywords)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def survivors():
    alive = []
    for pid in Path("pids").read_text().split():
        try:
            if psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                alive.append(pid)
        except psutil.NoSuchProcess:
            pass
    return alive


def test_reference_case_with_a_checkpoint_at_step_4():
    write_job(REFERENCE)
    code, result = drill_json("--expect", "36", command=[*JOB, "both"])
    assert code == 0
    assert result.pop("lostSeconds") >= 0
    assert result == {
        "schemaVersion": 1,
        "verdict": "resumes",
        "initialSteps": list("123456"),
        "recoverySteps": list("5678"),
        "repeatedSteps": list("56"),
        "newRecoverySteps": list("78"),
        "totalExecutions": 10,
        "repeatedTokens": None,
        "expectMet": True,
        "brokenLimits": [],
        "notes": [],
    }


def test_reference_case_with_no_checkpoint():
    write_job(REFERENCE)
    code, result = drill_json("--expect", "36", command=[*JOB, "nothing"])
    assert (code, result["verdict"], result["totalExecutions"], result["expectMet"]) == (1, "restarts", 14, True)
    assert (result["repeatedSteps"], result["newRecoverySteps"]) == (list("123456"), list("78"))


def test_reference_case_with_only_the_position_saved():
    write_job(REFERENCE)
    code, result = drill_json("--expect", "36", command=[*JOB, "position"])
    assert (code, result["verdict"], result["totalExecutions"], result["expectMet"]) == (1, "resumes", 10, False)


@pytest.mark.parametrize(("limit", "expected"), [("1", 1), ("2", 0)])
def test_max_repeated(limit, expected):
    write_job(REFERENCE)
    code, result = drill_json("--max-repeated", limit, command=[*JOB, "both"])
    assert (code, result["expectMet"]) == (expected, None)


@pytest.mark.parametrize(("encoding", "rail"), [("utf-8", "●──●──●──●──◆──◆──✕"), ("cp1252", "o--o--o--o--#--#--X")])
def test_the_rail_goes_to_stdout_and_the_commands_output_to_stderr(encoding, rail):
    write_job(REFERENCE)
    done = drill(command=[*JOB, "both"], encoding=encoding)
    assert f"first run   {rail} killed\n" in done.stdout
    assert "step 6\nax-audit: killed after 6 steps; starting again\nstep 5\n" in done.stderr
    assert "sum 36" in done.stderr
    assert "sum 36" not in done.stdout


def test_the_kill_is_a_crash_that_runs_no_handler():
    write_job("""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGCONT):
            signal.signal(number, lambda *_: Path("handled").touch())
        print("step 1")
        stall()
    """)
    assert drill_json(after=1)[1]["verdict"] == "restarts"
    assert not Path("handled").exists()


def test_steps_that_slip_out_before_the_kill_are_counted():
    write_job("""
        step, log = 0, os.open("log", os.O_WRONLY | os.O_CREAT)
        while first:
            step += 1
            os.write(1, b"step %d\\n" % step + (b"step 0\\n" if step == 1 else b""))
            os.write(log, b".")
    """)
    _, result = drill_json(after=1)
    # Step 0 is extra, and the kill may fall between a line and its entry in the log.
    assert len(result["initialSteps"]) - 1 - Path("log").stat().st_size in (0, 1)
    assert "finished before the kill landed" in result["notes"][0]


def test_colours_crlf_and_standard_error_do_not_spoil_matching():
    write_job(r"""
        os.write(1, b"\x1b[1;32mstep\x1b[0m 1\x1b[K\r\n\xff\xfe\n")
        os.write(2, b"working...\rstep 2\r\n")
        stall()
        os.write(1, b"sum \x1b[1m3\x1b[0m")
    """)
    _, result = drill_json("--expect", "^sum 3$", after=2)
    assert (result["initialSteps"], result["expectMet"]) == (["1", "2"], True)


def test_expect_looks_only_at_the_second_run():
    write_job('print("ready\\nstep 1" if first else "step 2"); stall()')
    code, result = drill_json("--expect", "ready", after=1)
    assert (code, result["expectMet"]) == (1, False)


def test_resume_command_runs_in_a_shell():
    write_job('print("step", os.environ.get("FROM", 1)); stall()')
    code, result = drill_json("--resume-command", f"FROM=2 {shlex.join(JOB)} && echo step 3", after=1)
    assert (code, result["recoverySteps"]) == (0, ["2", "3"])


def test_a_second_run_that_fails():
    write_job('print("step", 1 if first else 2); stall(); sys.exit(3)')
    code, result = drill_json(after=1)
    assert (code, result["verdict"]) == (1, "recovery-failed")


def test_a_restart_that_exits_on_a_stale_lock_proves_nothing():
    write_job('print("step 1\\nstep 2" if first else "already running"); stall()')
    done = drill("--format", "json", after=2)
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (2, "no-new-steps")
    assert "nothing was proved" in done.stderr


@pytest.mark.parametrize(
    ("job", "steps", "message"),
    [
        ('print("step 1")', ["1"], "ended after 1 of the 6 steps"),
        ('print("step 1", flush=True); os.kill(os.getpid(), signal.SIGKILL)', ["1"], "ended after 1 of the 6 steps"),
        ('print("hello", sys.stdin.read())', [], "no line of the output matched --step"),
    ],
)
def test_nothing_proved_still_prints_the_result(job, steps, message):
    write_job(job)
    done = drill("--format", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["verdict"], result["initialSteps"]) == (2, "not-interrupted", steps)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("options", "command", "message"),
    [
        (["--step", "step ("], JOB, "'step (' is not a regular expression"),
        (["--step", ""], JOB, "would match every line"),
        (["--expect", "[a"], JOB, "'--expect': '[a' is not a regular expression"),
        (["--interrupt-after", "0"], JOB, "--interrupt-after"),
        (["--timeout", "0"], JOB, "--timeout"),
        (["--max-lost", "nan"], JOB, "not a number of seconds"),
        (["--resume-command", " "], JOB, "it is empty"),
        (["--resume-command", "no-such-program --resume"], JOB, "'no-such-program' was not found"),
        (["--resume-command", "echo 'open"], JOB, "not a valid shell command"),
        (["--model", "gpt-5"], JOB, "--model takes `stand-in`, or a base URL"),
        (["--model", "http://127.0.0.1:port"], JOB, "--model takes `stand-in`, or a base URL"),
        (["--model", "http://127.0.0.1/v1?key=1"], JOB, "cannot have a user name or a query"),
        (["--turns", "3"], JOB, "go with `--model stand-in` only"),
        (["--model", "stand-in", "--tool", "a", "--any-tool"], JOB, "not both"),
        ([], [], "Missing argument"),
        ([], ["no-such-program"], "cannot run 'no-such-program': it was not found"),
        ([], ["./job.py"], "cannot run './job.py': Permission denied"),
    ],
)
def test_bad_usage_is_named_before_anything_runs(options, command, message):
    write_job("")
    done = drill(*options, command=command)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert not Path("started").exists()


def test_grandchildren_neither_hang_the_drill_nor_outlive_it():
    write_job(FAMILY, 'print("step", 1 if first else 2); stall()')
    code, result = drill_json(after=1)
    assert (code, result["recoverySteps"]) == (0, ["2"])
    assert survivors() == []


def test_a_timeout_leaves_no_process():
    script = "trap '' TERM HUP; echo $$ >> pids; sleep 300 & echo $! >> pids; exec >&- 2>&-; wait"
    done = drill("--timeout", "3", command=["sh", "-c", script])
    assert done.returncode == 2
    assert "the first run timed out after 3 s" in done.stderr
    assert survivors() == []


def test_the_second_run_can_time_out_too():
    done = drill(
        "--timeout", "3", "--resume-command", "sleep 300", after=1, command=["sh", "-c", "echo step 1; sleep 300"]
    )
    assert done.returncode == 2
    assert "the second run timed out" in done.stderr


def start_drill_and_wait_for_a_step():
    def restore_signals():  # A test run in the background inherits them as ignored.
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    process = subprocess.Popen(drill_command(), stderr=subprocess.PIPE, text=True, preexec_fn=restore_signals)
    assert process.stderr.readline() == "step 1\n"
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_drill_leaves_no_process(number):
    write_job(FAMILY, 'print("step 1"); stall()')
    with start_drill_and_wait_for_a_step() as process:
        process.send_signal(number)
        assert process.stderr.read() == "error: interrupted; the command was killed\n"
    assert process.returncode == 128 + number
    assert survivors() == []


def test_the_command_is_hung_up_on_when_the_drill_is_killed_outright():
    write_job('record(os.getpid()); print("step 1"); stall()')
    with start_drill_and_wait_for_a_step() as process:
        process.kill()
    deadline = time.monotonic() + 60
    while survivors() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert survivors() == []


def run_after(set_up, *arguments):
    program = f"import os, runpy, sys\n{set_up}\nrunpy.run_module('ax_audit', run_name='__main__')"
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)


def test_without_process_groups_only_the_drill_is_unavailable():
    no_posix = "del os.killpg, os.openpty; sys.modules.update(termios=None, fcntl=None, pty=None, psutil=None)"
    done = run_after(no_posix, *drill_command()[3:])
    assert done.returncode == 2
    assert done.stderr.startswith("error: drill needs process groups and pseudo-terminals")
    assert "drill" in run_after(no_posix, "--help").stdout
    assert "--interrupt-after" in run_after(no_posix, "drill", "--help").stdout


def test_a_system_that_is_out_of_pseudo_terminals():
    none_left = "def refuse(): raise OSError(28, 'No space left on device')\nos.openpty = refuse"
    done = run_after(none_left, *drill_command()[3:])
    assert done.returncode == 2
    assert "drill needs a pseudo-terminal" in done.stderr
