"""The server's end of the pipes to its analyst. A crash or a long scan there never holds up the editor's messages."""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

from ax_audit.server.messages import Reply, Request

# `-P` and the parent's own path: the working folder is the scanned project, whose modules must never be imported.
_START = "import sys; sys.path[:] = sys.argv[1:]; from ax_audit.server.analyst import serve; serve()"


class Channel:
    """The analyst starts when first needed, and again after it dies. It ends when its input does."""

    def __init__(self) -> None:
        self.folder: str | None = None
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._is_checking = False

    async def ask(self, request: Request) -> Reply | None:
        """None for a check that was superseded."""
        async with self._turn:
            try:
                if self._process is None or self._process.returncode is not None:
                    self._process = await self._start()
                self._send(request)
                self._is_checking = request.job == "check"
                assert self._process.stdout
                size = int.from_bytes(await self._process.stdout.readexactly(4))
                reply: Reply | None = pickle.loads(await self._process.stdout.readexactly(size))
                return reply
            except (OSError, EOFError):
                self.close()
                return Reply(errors=["the process that scans has died. It starts again at the next change."])
            finally:
                self._is_checking = False

    def supersede(self) -> None:
        if self._is_checking:
            self._is_checking = False
            self._send(None)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()

    async def _start(self) -> asyncio.subprocess.Process:
        path = [entry for entry in map(os.path.abspath, sys.path) if entry != os.getcwd()]
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", _START, *path, str(Path(__file__).parents[2])),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            cwd=self.folder if self.folder and os.path.isdir(self.folder) else None,
        )

    def _send(self, request: Request | None) -> None:
        if self._process and self._process.stdin:
            message = pickle.dumps(request)
            self._process.stdin.write(len(message).to_bytes(4) + message)
