"""Lets an interrupted run have its model replies back. Added by `ax-audit fix`, and yours to edit.

`resumable` marks a run, and `replaying` a model client's HTTP client. A run keeps each reply, under a digest of its
request, in a folder of its own in $CHECKPOINT_DIR or ./.checkpoints. A restart runs all the code again, and takes over
the folder of a dead run that made the same request. Delete the folder to start over.

Trouble with the files never stops a run: it logs one warning and asks the model.
"""

from __future__ import annotations

import base64
import functools
import hashlib
import importlib
import importlib.util
import inspect
import json
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

if sys.platform != "win32":
    import fcntl

VERSION = 1
EXPIRY = 7 * 24 * 3600  # seconds

_GENERATES = re.compile(r"(/completions|/responses|/messages|:(stream)?(generateContent|rawPredict))$", re.IGNORECASE)
_HELD_BY_PROVIDER = re.compile(r"/(threads|conversations|sessions)/")
_IDENTIFIES = re.compile(r"(?!idempotency|x-idem).*(key|authorization|organization|project|tenant|user(-id)?|beta)")
_STREAM_END = re.compile(rb'(?m)^data: ?(\[DONE\]|\{.*"type": ?"(message_stop|response\.(completed|incomplete))")')
_LAST_CHUNK = re.compile(rb'"finish_?[rR]eason": ?"')
_STREAM_ERROR = re.compile(rb'(?m)^event: ?error|"error": ?[{"]|"finish_reason": ?"error"')
_OUTSIDE_ERROR = re.compile(r"^API\w*Error|Connect|Network|Timeout")

_T = TypeVar("_T")
_Function = TypeVar("_Function", bound=Callable[..., Any])
# A project may hold this module twice, or import it under two names. All must see the same run.
_current: ContextVar[Any] = vars(threading).setdefault("_resumable_run", ContextVar("run", default=None))
logger = logging.getLogger(__name__)


def replaying(client: _T) -> _T:
    """Make an httpx client, sync or async, replay the model requests of a run. Its own options stay as they are."""
    for transport in [getattr(client, "_transport", None), *getattr(client, "_mounts", {}).values()]:
        if transport is not None and not hasattr(transport, "replays"):
            transport.replays = True
            if hasattr(transport, "handle_request"):
                transport.handle_request = functools.partial(_answer, transport.handle_request)
            if hasattr(transport, "handle_async_request"):
                transport.handle_async_request = functools.partial(_answer_async, transport.handle_async_request)
    return client


def default_client(library: str = "", is_async: bool = False) -> Any:
    """The httpx client that `library` would make for itself, or else one that outlives an event loop."""
    name = "DefaultAsyncHttpxClient" if is_async else "DefaultHttpxClient"
    if library and hasattr(importlib.import_module(library), name):
        return getattr(sys.modules[library], name)()
    httpx = importlib.import_module("httpx" if importlib.util.find_spec("httpx") else "httpx2")
    limits = httpx.Limits(max_keepalive_connections=0 if is_async else 20)
    return (httpx.AsyncClient if is_async else httpx.Client)(follow_redirects=True, timeout=None, limits=limits)


def uses_own_endpoint(provider: str) -> bool:
    """Whether the environment leaves a provider's address as it is."""
    return not {f"{provider}_BASE_URL", f"{provider}_API_BASE"} & os.environ.keys()


def _answer(send: Any, request: Any) -> Any:
    run = _current.get()
    path = run.entry(request) if run else None
    if path is None:
        return send(request)
    kept = _load(run, path)
    if kept is not None:
        return _response(request, kept)
    try:
        response = send(request)
        if _is_stream(request, response):
            return _tee(run, path, response)
        _keep(run, path, response, response.read() if response.status_code == 200 else b"")
        return response
    except BaseException:
        run.give_back(path)
        raise


async def _answer_async(send: Any, request: Any) -> Any:
    run = _current.get()
    path = run.entry(request) if run else None
    if path is None:
        return await send(request)
    kept = _load(run, path)
    if kept is not None:
        return _response(request, kept)
    try:
        response = await send(request)
        if _is_stream(request, response):
            return _tee(run, path, response)
        _keep(run, path, response, await response.aread() if response.status_code == 200 else b"")
        return response
    except BaseException:
        run.give_back(path)
        raise


def _load(run: _Run, path: Path) -> tuple[str, bytes] | None:
    try:
        line, _, body = path.read_bytes().partition(b"\n")
        head = json.loads(line)
        if head["version"] != VERSION or head["sha256"] != _digest(body):
            raise ValueError
        kept = str(head["type"]), body
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError, KeyError):
        run.warn(f"{path} is damaged or of another version")
        return None
    run.answered(path)
    return kept


def _keep(run: _Run, path: Path, response: Any, body: bytes, is_whole_stream: bool = False) -> None:
    response.elapsed = timedelta(0)  # httpx sets this only for a body that it reads itself
    if not is_whole_stream and not _is_reply(body):
        run.give_back(path)
    elif run.is_open:
        head = {"version": VERSION, "type": response.headers.get("content-type", ""), "sha256": _digest(body)}
        try:
            path.touch(0o600)
            path.write_bytes(json.dumps(head).encode() + b"\n" + body)
        except OSError as error:
            run.warn(error)
        run.answered(path)


def _response(request: Any, kept: tuple[str, bytes]) -> Any:
    httpx = sys.modules[type(request).__module__.partition(".")[0]]
    return httpx.Response(200, headers={"content-type": kept[0]}, stream=httpx.ByteStream(kept[1]))


def _is_reply(body: bytes) -> bool:
    with suppress(ValueError, AttributeError):
        reply = json.loads(body)
        return not reply.get("error") and reply.get("status") not in ("failed", "cancelled", "queued", "in_progress")
    return False


def _is_stream(request: Any, response: Any) -> bool:
    is_asked = ":stream" in request.url.path or json.loads(request.content).get("stream")
    return response.status_code == 200 and bool(is_asked)


def _tee(run: _Run, path: Path, response: Any) -> Any:
    """Pass a stream on as it comes, and keep it once it is whole. A client may stop reading at the last event."""
    body, read, read_async = bytearray(), response.iter_bytes, response.aiter_bytes
    checked, is_settled = 0, False

    def add(chunk: bytes | None) -> None:
        nonlocal checked, is_settled
        body.extend(chunk or b"")
        if is_settled or not (chunk is None or body.endswith((b"\n\n", b"\r\n\r\n"))):
            return
        has_failed = _STREAM_ERROR.search(body, checked)
        has_ended = _STREAM_END.search(body, checked) or (chunk is None and _LAST_CHUNK.search(body))
        checked, is_settled = len(body), bool(has_failed or has_ended or chunk is None)
        if is_settled:
            is_whole = bool(has_ended and not has_failed)
            _keep(run, path, response, bytes(body) if is_whole else b"", is_whole)

    def iter_bytes(*arguments: Any, **options: Any) -> Any:
        try:
            for chunk in read(*arguments, **options):
                add(chunk)
                yield chunk
        except Exception:
            run.give_back(path)
            raise
        add(None)

    async def aiter_bytes(*arguments: Any, **options: Any) -> Any:
        try:
            async for chunk in read_async(*arguments, **options):
                add(chunk)
                yield chunk
        except Exception:
            run.give_back(path)
            raise
        add(None)

    response.iter_bytes, response.aiter_bytes = iter_bytes, aiter_bytes
    return response


def _key(request: Any) -> str | None:
    """A digest of a request that generates, and of who makes it. Any other request has none."""
    if request.method != "POST" or not _GENERATES.search(request.url.path):
        return None
    try:
        body = json.loads(request.content)
        if _HELD_BY_PROVIDER.search(request.url.path) or any(
            map(body.get, ("conversation", "background", "container"))
        ):
            return None
    except Exception:
        return None
    url = str(request.url)
    who = sorted((name, _holder(value, url)) for name, value in request.headers.items() if _IDENTIFIES.fullmatch(name))
    return _digest(json.dumps([request.method, url, who]).encode() + request.content)[:32]


def _holder(credential: str, url: str) -> str:
    """An API key stands for itself. A token that rotates stands for whom it names, if it names anyone."""
    with suppress(ValueError, IndexError, AttributeError):
        claims = json.loads(base64.urlsafe_b64decode(credential.split(".")[1] + "=="))
        return (
            json.dumps([claims.get(name) for name in ("iss", "sub", "tid", "oid")]) if claims.get("sub") else credential
        )
    is_azure_token = credential.startswith("Bearer ") and "api-version=" in url
    return "" if is_azure_token or credential.startswith(("Bearer ya29.", "AWS4-")) else credential


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class resumable:
    """Marks a run: `@resumable("name")` on a function, or `with resumable("name"):`. A run within a run joins it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> None:
        self.run = _Run(self.name)
        self.token = _current.set(self.run.__enter__())

    def __exit__(self, *outcome: Any) -> None:
        with suppress(ValueError):  # a coroutine that is collected ends in another context
            _current.reset(self.token)
        self.run.__exit__(*outcome)

    def __call__(self, function: _Function) -> _Function:
        def call(*arguments: Any, **options: Any) -> Any:
            with resumable(self.name):
                return function(*arguments, **options)

        async def call_async(*arguments: Any, **options: Any) -> Any:
            with resumable(self.name):
                return await function(*arguments, **options)

        # A generator is in its run only while it runs: its consumer is not.
        def generate(*arguments: Any, **options: Any) -> Any:
            with _Run(self.name) as run:
                inner = function(*arguments, **options)
                resume, value = inner.send, None
                while True:
                    try:
                        item = _within(run, resume, value)
                    except StopIteration as stop:
                        return stop.value
                    try:
                        resume, value = inner.send, (yield item)
                    except BaseException as error:
                        resume, value = inner.throw, error

        async def generate_async(*arguments: Any, **options: Any) -> Any:
            with _Run(self.name) as run:
                inner = function(*arguments, **options)
                resume, value = inner.asend, None
                while True:
                    outer = _current.get()
                    _current.set(run)
                    try:
                        item = await resume(value)
                    except StopAsyncIteration:
                        return
                    finally:
                        _current.set(outer)
                    try:
                        resume, value = inner.asend, (yield item)
                    except BaseException as error:
                        resume, value = inner.athrow, error

        wrapper: Any = generate if inspect.isgeneratorfunction(function) else call
        wrapper = call_async if inspect.iscoroutinefunction(function) else wrapper
        wrapper = generate_async if inspect.isasyncgenfunction(function) else wrapper
        return functools.wraps(function)(wrapper)  # type: ignore[return-value]


class _Run:
    """The replies of one run. It holds a lock in its folder, which the system lets go when the process dies."""

    def __init__(self, name: str) -> None:
        self.name, self.prefix = name, f"replies-{_digest(name.encode())[:16]}-"
        self.root = Path(os.environ.get("CHECKPOINT_DIR") or ".checkpoints").absolute()
        self.process, self.mutex = os.getpid(), threading.Lock()
        self.is_open, self.has_warned, self.has_failed = True, False, False
        self.folder: Path | None = None
        self.last: Path | None = None
        self.dead: list[Path] = []
        self.asked: dict[str, int] = {}
        self.unused: dict[str, list[Path]] = {}
        self.replies = 0

    def __enter__(self) -> Any:
        _follow_threads()
        outer = _current.get()
        return outer if outer and outer.is_open else self

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        with self.mutex:
            self.is_open = False
        if self.folder is None or self.process != os.getpid():
            return
        outcome = _outcome(error)
        if outcome == "raised" and not self.has_failed and self.last:
            *_, (frame, line) = traceback.walk_tb(trace)
            place = _digest(f"{kind.__name__} {frame.f_code.co_name} {line}".encode())
            with suppress(OSError, ValueError):
                earlier, replies = (self.folder / "raised").read_text().split()
                outcome = "over" if earlier == place and self.replies <= int(replies) else outcome
            with suppress(OSError):
                self.last.unlink(missing_ok=True)
                (self.folder / "raised").touch(0o600)
                (self.folder / "raised").write_text(f"{place} {self.replies}")
        os.close(self.lock)
        if outcome == "over" or not any(self.folder.glob("*-*")):
            shutil.rmtree(self.folder, ignore_errors=True)

    def entry(self, request: Any) -> Path | None:
        """The file for this request's reply. The second of two identical requests has another."""
        key = _key(request) if self.process == os.getpid() else None
        if key is None:
            return None
        with self.mutex:
            if not self.is_open or (self.folder is None and self.has_warned):
                return None
            if self.unused.get(key):
                return self.unused[key].pop()
            self.asked[key] = self.asked.get(key, 0) + 1
            name = f"{key}-{self.asked[key]}"
            try:
                self.folder = self.folder or self._begin()
                self._claim(self.folder, name)
            except OSError as error:
                self.warn(error)
            return self.folder and self.folder / name

    def answered(self, path: Path) -> None:
        self.last, self.has_failed = path, False
        self.replies += 1

    def give_back(self, path: Path) -> None:
        """The request failed, so the client's next try takes its place."""
        with self.mutex:
            self.has_failed = True
            unused = self.unused.setdefault(path.name.partition("-")[0], [])
            unused += [] if path in unused else [path]

    def warn(self, cause: object) -> None:
        if not self.has_warned:
            logger.warning("%s cannot replay all its replies: %s", self.name, cause)
        self.has_warned = True

    def _begin(self) -> Path:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        for other in self.root.glob("replies-*"):
            with suppress(OSError):
                if _has_expired(other) and _is_dead(other):
                    shutil.rmtree(other)
                elif other.name.startswith(self.prefix) and _is_dead(other):
                    self.dead.append(other)
        folder = Path(tempfile.mkdtemp(prefix=self.prefix, dir=self.root))
        self.lock = os.open(folder / "lock", os.O_CREAT | os.O_RDWR, 0o600)
        if sys.platform != "win32":
            fcntl.flock(self.lock, fcntl.LOCK_EX)
        return folder

    def _claim(self, folder: Path, name: str) -> None:
        """Take over a dead run that has this entry. Of two restarts, only one can rename its folder."""
        for other in self.dead:
            try:
                if not ((other / name).exists() and _is_dead(other)):
                    continue
                other.rename(folder / "claimed")
            except OSError:
                continue
            self.dead = []
            for entry in (folder / "claimed").iterdir():
                if entry.name != "lock" and not _has_expired(entry):
                    entry.replace(folder / entry.name)
            shutil.rmtree(folder / "claimed")
            return


def _has_expired(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > EXPIRY


def _is_dead(folder: Path) -> bool:
    try:
        if sys.platform == "win32":
            (folder / "lock").unlink()  # which fails while the file is open
        else:
            with open(folder / "lock") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return True


def _outcome(error: BaseException | None) -> str:
    """Whether the run is `over`, was `interrupted` from outside, or `raised` in the program's own code."""
    if error is None or isinstance(error, GeneratorExit):
        return "over"
    if isinstance(error, SystemExit):
        handlers = [getattr(signal.getsignal(each), "__code__", None) for each in signal.valid_signals()]
        if any(frame.f_code in handlers for frame, _ in traceback.walk_tb(error.__traceback__)):
            return "interrupted"
        if not error.code and error.__context__ is None:
            return "over"
    pending: list[BaseException | None] = [error]
    seen = set()
    while pending:
        cause = pending.pop()
        if cause is not None and id(cause) not in seen:
            seen.add(id(cause))
            is_interrupt = not isinstance(cause, (Exception, SystemExit))
            if is_interrupt or any(_OUTSIDE_ERROR.search(kind.__name__) for kind in type(cause).__mro__):
                return "interrupted"
            pending += [cause.__cause__ or cause.__context__, *getattr(cause, "exceptions", ())]
    return "raised"


def _within(run: Any, function: Any, /, *arguments: Any, **options: Any) -> Any:
    token = _current.set(run)
    try:
        return function(*arguments, **options)
    finally:
        _current.reset(token)


def _follow_threads() -> None:
    """A thread does not inherit context variables, so hand the run, and nothing else, to those that it starts."""
    if hasattr(threading, "_resumable_follows"):
        return
    vars(threading)["_resumable_follows"] = True
    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_within(thread: Any) -> None:
        if _current.get():
            thread.run = functools.partial(_within, _current.get(), thread.run)
        start(thread)

    def submit_within(pool: Any, function: Any, /, *arguments: Any, **options: Any) -> Any:
        return submit(pool, functools.partial(_within, _current.get(), function), *arguments, **options)

    threading.Thread.start = start_within  # type: ignore[method-assign,assignment]
    ThreadPoolExecutor.submit = submit_within  # type: ignore[method-assign]
