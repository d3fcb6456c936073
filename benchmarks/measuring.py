"""Runs a command and measures it. Linux and macOS; only Linux counts the memory of child processes together."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MB = 2**20
# `-P` keeps the scanned folder off the import path.
AX_AUDIT = (sys.executable, "-P", "-m", "ax_audit", "scan", "--format", "json")


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_bytes: int
    status: int
    output: bytes
    errors: str

    def checked(self, *statuses: int) -> "Measured":
        if self.status not in statuses:
            sys.exit(f"a measured command exited {self.status}: {self.errors[-1000:]}")
        return self


def measure(command: Sequence[str | Path], cwd: Path, *, seconds: float = 900, memory: int | None = None) -> Measured:
    """The command is killed after `seconds`. `memory` caps the address space of each of its processes."""

    def cap() -> None:
        if memory is not None:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=output, stderr=errors, preexec_fn=cap, process_group=0)
        done, samples = threading.Event(), [0]

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        def watch() -> None:
            while not done.wait(0.05):
                samples.append(resident(process.pid))
                if time.perf_counter() - start > seconds:
                    kill()

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            elapsed = time.perf_counter() - start
        except KeyboardInterrupt:
            kill()
            raise
        finally:
            done.set()
            watcher.join()
        process.returncode = os.waitstatus_to_exitcode(status)
        peak = max(*samples, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
        output.seek(0)
        errors.seek(0)
        return Measured(elapsed, peak, process.returncode, output.read(), errors.read().decode(errors="replace"))


def resident(pid: int) -> int:
    """The resident memory of a process and all below it."""
    total = 0
    with suppress(OSError):
        total = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(resident(int(child)) for child in children.read_text().split())
    return total
