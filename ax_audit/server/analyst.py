"""The process that scans for the server. It answers one request at a time, and `None` ends a check early."""

import gc
import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from typing import IO

from ax_audit import resident
from ax_audit.discovery.reading import is_saved
from ax_audit.errors import InputError
from ax_audit.server.actions import act
from ax_audit.server.checks import check
from ax_audit.server.messages import Reply, Request
from ax_audit.syntax.worker import receive, send


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes get descriptors of their own, so that no process started from here reads or writes them.
    given, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    state = resident.current = resident.Resident()
    requests: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_listen, args=(given, requests, state), daemon=True).start()
    # Garbage is collected once the answer is out, where nobody waits for it.
    gc.disable()
    while True:
        request = requests.get()
        # With a byte order mark, so that a Python coding line does not apply to text that is decoded already.
        state.buffers = {path: text.encode("utf-8-sig", "replace") for path, text in request.buffers.items()}
        state.has_unsaved = not all(map(is_saved, state.buffers))
        state.is_only_typed = request.is_only_typed
        if not request.is_only_typed:
            state.discovered.clear()
        reply = _answer(request)
        send(answers, pickle.dumps(reply))
        if not state.buffers:
            state.kept.clear()
        # The modules that are kept take long to walk, and only an analysis leaves garbage among them.
        gc.collect(2 if state.has_analysed or not state.buffers else 1)
        if reply is not None:
            state.age()


def _listen(given: IO[bytes], requests: SimpleQueue[Request], state: resident.Resident) -> None:
    while message := receive(given):
        request = pickle.loads(message)
        state.is_superseded = request is None
        if request is not None:
            requests.put(request)
    os._exit(0)


def _answer(request: Request) -> Reply | None:
    try:
        return check(request) if request.job == "check" else act(request)
    except resident.Superseded:
        return None
    except InputError as error:
        return Reply(errors=[str(error)])
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return Reply(errors=[f"internal error: {type(error).__name__}: {error}. The server's log shows where."])
