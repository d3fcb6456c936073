"""A small editor that drives `ax-audit server`, for the benchmark and the tests."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

Message = dict[str, Any]
# The capabilities of an editor that reports changes on the disk.
WATCHING = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


class Editor:
    """`shown` has the server's messages to the user, and `edits` the changes that it asked for."""

    def __init__(self, root: Path, capabilities: Message | None = None, patience: float = 120) -> None:
        self.root, self._patience = root, patience
        self.versions: dict[str, int] = {}
        self.published: dict[str, Message] = {}
        self.shown: list[str] = []
        self.edits: list[Message] = []
        self._numbers = count(1)
        self._answers: dict[int, Message] = {}
        self._inbox: SimpleQueue[Message | None] = SimpleQueue()
        command = [sys.executable, "-P", "-m", "ax_audit", "server"]
        self.process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        threading.Thread(target=self._listen, daemon=True).start()
        self.request("initialize", processId=None, rootUri=root.as_uri(), capabilities=capabilities or {})
        self.notify("initialized")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()

    def uri(self, name: str) -> str:
        return (self.root / name).as_uri()

    def type(self, name: str, text: str) -> None:
        """Opens a file with this text, or replaces the text of an open one."""
        document = {"uri": self.uri(name), "version": next(self._numbers)}
        if name in self.versions:
            self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            self.notify("textDocument/didOpen", textDocument=document | {"languageId": "", "text": text})
        self.versions[name] = document["version"]

    def close(self, name: str) -> None:
        del self.versions[name]
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(name)})

    def findings(self, name: str) -> list[Message]:
        """Waits for those of the file's latest text."""
        self.wait(lambda: self.published.get(self.uri(name), {}).get("version") == self.versions[name])
        return self.published[self.uri(name)]["diagnostics"]

    def notify(self, method: str, **params: object) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, **params: object) -> Any:
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": params or None})
        self.wait(lambda: number in self._answers)
        return self._answers.pop(number)["result"]

    def wait(self, is_done: Callable[[], object]) -> None:
        while not is_done():
            match self._inbox.get(timeout=self._patience):
                case None:
                    raise RuntimeError("the server has ended")
                case {"method": "textDocument/publishDiagnostics", "params": params}:
                    self.published[params["uri"]] = params
                case {"method": "window/showMessage", "params": params}:
                    self.shown.append(params["message"])
                case {"method": "workspace/applyEdit", "id": number, "params": params}:
                    self.edits.append(params["edit"])
                    self._send({"id": number, "result": {"applied": True}})
                case {"method": _, "id": number}:
                    self._send({"id": number, "result": None})
                case {"id": number} as answer:
                    self._answers[number] = answer

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _listen(self) -> None:
        with self.process.stdout as pipe:
            while header := pipe.readline():
                if header.startswith(b"Content-Length:"):
                    size = int(header.split()[1])
                elif not header.strip():
                    self._inbox.put(json.loads(pipe.read(size)))
        self._inbox.put(None)
