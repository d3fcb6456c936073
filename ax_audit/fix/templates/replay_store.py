"""Lets an interrupted run have its model replies back. Added by `ax-audit fix`, and yours to edit.

`resumable` marks a run. The first one hooks httpx, Requests and aiohttp, through which the model clients send. Within a
run, each model reply is kept under a digest of its request, in a folder of the run's own in $CHECKPOINT_DIR or
./.checkpoints. Any other request passes untouched. A restart runs all the code again, and takes over the folder of a
dead run that made the same request. Delete the folder to start over.

Trouble with the files never stops a run: it logs one warning and asks the model.
"""

# mypy: disable-error-code="import-not-found, import-untyped, method-assign, assignment"
from __future__ import annotations

import asyncio
import base64
import functools
import hashlib
import inspect
import io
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
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

if sys.platform != "win32":
    import fcntl

VERSION = 1
EXPIRY = 7 * 24 * 3600  # seconds

# How the path of a request that generates ends, a field of its whole reply, and the sign that its stream is complete.
_PROTOCOLS = [
    ("/completions", "choices", rb'^data: ?(\[DONE\]|.*"finish_reason": ?")'),
    ("/responses", "output", rb'^data:.*"type": ?"response\.(completed|incomplete)"'),
    ("/messages|:(streamR|r)awPredict", "stop_reason", rb'^data:.*"type": ?"message_stop"'),
    (":(streamG|g)enerateContent", "candidates", rb'^data:.*"finishReason": ?"'),
    ("/api/(chat|generate)", "done", rb'^\{.*"done": ?true.*\}$'),
]
_PROMPTS = ("messages", "input", "prompt", "contents")
_HELD_BY_PROVIDER = re.compile(r"/(threads|conversations|sessions)/")
_IDENTIFIES = re.compile(
    r"(?!idempotency|x-idem|x-amz).*(key|auth|authorization|token|organization|project|tenant|user(-id)?|beta|provider)"
)
_ROUTING_HINT = re.compile(rb'"prompt_cache_key": ?"[^"]*"')  # which some frameworks make up at each start
_LAST_EVENT = re.compile(
    rb'(?m)^data: ?\[DONE\]|"type": ?"(message_stop|response\.(completed|incomplete))"|"done": ?true'
)
_STREAM_ERROR = re.compile(rb'(?m)^event: ?error|"error": ?[{"]|"finish_reason": ?"error"')
_OUTSIDE_ERROR = re.compile(r"^API\w*Error|Connect|Network|Timeout")

_Function = TypeVar("_Function", bound=Callable[..., Any])
# A project may hold this module twice, or import it under two names. All must see the same run.
_current: ContextVar[Any] = vars(threading).setdefault("_resumable_run", ContextVar("run", default=None))
logger = logging.getLogger(__name__)


def _hook() -> None:
    """Hook those of the libraries that are installed. Clients that were made earlier are hooked too."""
    with suppress(Exception):
        import httpx

        httpx.Client._send_single_request = _for_httpx(httpx.Client._send_single_request)
        httpx.AsyncClient._send_single_request = _for_async_httpx(httpx.AsyncClient._send_single_request)
    with suppress(Exception):
        import httpx2

        httpx2.Client._send_single_request = _for_httpx(httpx2.Client._send_single_request)
        httpx2.AsyncClient._send_single_request = _for_async_httpx(httpx2.AsyncClient._send_single_request)
    with suppress(Exception):
        import requests

        requests.adapters.HTTPAdapter.send = _for_requests(requests.adapters.HTTPAdapter.send)
    with suppress(Exception):
        import aiohttp

        if aiohttp.__version__.startswith("3."):
            aiohttp.ClientSession._request = _for_aiohttp(aiohttp.ClientSession._request)


def _for_httpx(send: Any) -> Any:
    @functools.wraps(send)
    def answer(client: Any, request: Any, *more: Any, **options: Any) -> Any:
        entry = _entry(_parts, request, "content")
        if entry is None:
            return send(client, request, *more, **options)
        if kept := entry.load():
            return _httpx_response(request, *kept)
        with entry.sending():
            return _watch_httpx(entry, send(client, request, *more, **options))

    return answer


def _for_async_httpx(send: Any) -> Any:
    @functools.wraps(send)
    async def answer(client: Any, request: Any, *more: Any, **options: Any) -> Any:
        entry = _entry(_parts, request, "content")
        if entry is None:
            return await send(client, request, *more, **options)
        if kept := entry.load():
            return _httpx_response(request, *kept)
        with entry.sending():
            return _watch_httpx(entry, await send(client, request, *more, **options))

    return answer


def _httpx_response(request: Any, kind: str, body: bytes) -> Any:
    httpx = sys.modules[type(request.url).__module__.partition(".")[0]]
    response = httpx.Response(200, headers={"content-type": kind}, stream=httpx.ByteStream(body), request=request)
    response.elapsed = timedelta(0)
    return response


def _watch_httpx(entry: _Entry, response: Any) -> Any:
    read, read_async = response.iter_bytes, response.aiter_bytes

    async def aiter_bytes(*arguments: Any, **options: Any) -> Any:
        with entry.reading():
            async for chunk in read_async(*arguments, **options):
                entry.add(chunk)
                yield chunk

    entry.begin(response.status_code, response.headers)
    if hasattr(response, "_content"):  # the program's own transport has read it
        entry.add(response.content, is_last=True)
    if not entry.is_settled:
        readers = {"iter_bytes": functools.partial(entry.tee, read), "aiter_bytes": aiter_bytes}
        vars(response).update(readers)
        entry.undo = lambda: [vars(response).pop(name) for name in readers]  # or it could not be copied or pickled
    return response


def _for_requests(send: Any) -> Any:
    @functools.wraps(send)
    def answer(adapter: Any, request: Any, *more: Any, **options: Any) -> Any:
        entry = _entry(_parts, request, "body")
        if entry is None:
            return send(adapter, request, *more, **options)
        if kept := entry.load():
            return _requests_response(adapter, request, *kept)
        with entry.sending():
            response = send(adapter, request, *more, **options)
        entry.begin(response.status_code, response.headers)
        if hasattr(response.raw, "stream"):
            response.raw.stream = functools.partial(entry.tee, response.raw.stream)
        return response

    return answer


def _requests_response(adapter: Any, request: Any, kind: str, body: bytes) -> Any:
    urllib3, headers = sys.modules["urllib3"], {"content-type": kind}
    raw = urllib3.HTTPResponse(io.BytesIO(body), headers, 200, reason="OK", preload_content=False)
    return adapter.build_response(request, raw)


def _for_aiohttp(send: Any) -> Any:
    def describe(session: Any, method: str, url: Any, options: dict[str, Any]) -> Any:
        hidden = [options.get("auth"), options.get("middlewares"), session._default_auth]  # credentials, perhaps
        if any(hidden) or getattr(session, "_middlewares", None):
            return None
        headers = {**session.headers, **dict(options.get("headers") or {})}
        body = options.get("data") or json.dumps(options["json"])
        return method, session._build_url(url).update_query(options.get("params") or {}), headers, body

    @functools.wraps(send)
    async def answer(session: Any, method: str, str_or_url: Any, **options: Any) -> Any:
        entry = _entry(describe, session, method, str_or_url, options)
        if entry is None:
            return await send(session, method, str_or_url, **options)
        if kept := entry.load():
            return _aiohttp_response(session, session._build_url(str_or_url), *kept)
        with entry.sending():
            return _watch_aiohttp(entry, await send(session, method, str_or_url, **options))

    return answer


def _aiohttp_response(session: Any, url: Any, kind: str, body: bytes) -> Any:
    """The constructor wants a connection, and changes from release to release."""
    aiohttp, multidict, loop = sys.modules["aiohttp"], sys.modules["multidict"], asyncio.get_running_loop()
    response = object.__new__(session._response_class)
    headers = multidict.CIMultiDictProxy(multidict.CIMultiDict({"content-type": kind}))
    vars(response).update(method="POST", status=200, reason="OK", _url=url, _real_url=url, _headers=headers, _loop=loop)
    vars(response).update(_body=None, _cache={}, _traces=[], _history=(), _raw_headers=())
    response._request_info = aiohttp.RequestInfo(url, "POST", session.headers, url)
    response._writer, response._resolve_charset = None, lambda *_: "utf-8"
    response.cookies = sys.modules["http.cookies"].SimpleCookie()
    protocol = SimpleNamespace(_reading_paused=False, resume_reading=lambda **_: None)
    response.content = aiohttp.StreamReader(protocol, len(body), loop=loop)
    response.content.feed_data(body)
    response.content.feed_eof()
    return response


def _watch_aiohttp(entry: _Entry, response: Any) -> Any:
    content, reader = response.content, type(response.content)

    def take(_: Any, size: int) -> Any:
        chunk = reader._read_nowait_chunk(content, size)  # by which every way of reading goes
        entry.add(chunk, content.at_eof())
        return chunk

    entry.begin(response.status, response.headers)
    if reader is sys.modules["aiohttp"].StreamReader:
        content.__class__ = type(reader.__name__, (reader,), {"__slots__": (), "_read_nowait_chunk": take})
        content.on_eof(lambda: entry.add(b"", content.at_eof()))
    return response


def _parts(request: Any, body: str) -> Any:
    return request.method, request.url, request.headers, getattr(request, body)


def _entry(describe: Callable[..., Any], *request: Any) -> _Entry | None:
    """The entry of a request that generates, within a run. `describe` gives its method, URL, headers and body."""
    run = _current.get()
    if run is None:
        return None
    try:
        method, url, headers, body = describe(*request)
        url, path = str(url), re.split("[?#]", str(url))[0]
        field, sign = next(each[1:] for each in _PROTOCOLS if re.search(f"({each[0]})$", path))
        asked, body = json.loads(body), body.encode() if isinstance(body, str) else bytes(body)
        is_held = _HELD_BY_PROVIDER.search(path) or any(map(asked.get, ("conversation", "background", "container")))
        if method.upper() != "POST" or is_held or not any(map(asked.get, _PROMPTS)):
            return None
        named = ((name.lower(), value) for name, value in headers.items())
        who = sorted((name, _holder(str(value), url)) for name, value in named if _IDENTIFIES.fullmatch(name))
    except Exception:  # another path, an upload, or a body that is no JSON object
        return None
    file = run.file_for(_digest(json.dumps(["POST", url, who]).encode() + _ROUTING_HINT.sub(b"", body))[:32])
    return _Entry(run, file, field, sign) if file else None


class _Entry:
    """A reply is passed on as it comes, and kept once it is whole. A client may stop reading at the last event."""

    def __init__(self, run: _Run, path: Path, field: str, sign: bytes) -> None:
        self.run, self.path, self.field, self.sign = run, path, field, sign
        self.kind, self.body, self.checked, self.is_settled = "", bytearray(), 0, False
        self.undo: Callable[[], object] = lambda: None

    def load(self) -> tuple[str, bytes] | None:
        try:
            line, _, body = self.path.read_bytes().partition(b"\n")
            head = json.loads(line)
            if head["version"] != VERSION or head["sha256"] != _digest(body):
                raise ValueError
            kept = str(head["type"]), body
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, TypeError, KeyError):
            self.run.warn(f"{self.path} is damaged or of another version")
            return None
        self.run.answered(self.path)
        return kept

    @contextmanager
    def sending(self) -> Iterator[None]:
        """One library may send through another, which must not keep the reply again."""
        token = _current.set(None)
        try:
            yield
        except BaseException:
            self.settle(False)
            raise
        finally:
            with suppress(ValueError):
                _current.reset(token)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except GeneratorExit:
            raise
        except BaseException:
            self.settle(False)
            raise
        self.add(b"", is_last=True)

    def tee(self, read: Any, *arguments: Any, **options: Any) -> Any:
        with self.reading():
            for chunk in read(*arguments, **options):
                self.add(chunk)
                yield chunk

    def begin(self, status: int, headers: Any) -> None:
        self.kind = headers.get("content-type", "")
        if status != 200:
            self.settle(False)

    def add(self, chunk: bytes, is_last: bool = False) -> None:
        if self.is_settled:
            return
        self.body += chunk
        ends_event = self.body.endswith(b"}\n" if self.body[:1] == b"{" else (b"\n\n", b"\r\n\r\n"))
        if is_last or ends_event:
            if is_last or _LAST_EVENT.search(self.body, self.checked):
                self.settle(self.is_whole())
            self.checked = len(self.body)

    def is_whole(self) -> bool:
        try:
            reply = json.loads(self.body)
            is_pending = reply.get("status") in ("failed", "cancelled", "queued", "in_progress")
            return bool(reply.get(self.field)) and not reply.get("error") and not is_pending
        except (ValueError, AttributeError):
            return bool(re.search(self.sign, self.body, re.MULTILINE)) and not _STREAM_ERROR.search(self.body)

    def settle(self, is_whole: bool) -> None:
        if self.is_settled:
            return
        self.is_settled = True
        self.undo()
        if not is_whole:
            self.run.give_back(self.path)
        elif self.run.is_open:
            head = {"version": VERSION, "type": self.kind, "sha256": _digest(bytes(self.body))}
            try:
                partial = self.path.with_name(f"part{threading.get_ident()}")  # or a kill would leave half a reply
                partial.touch(0o600)
                partial.write_bytes(json.dumps(head).encode() + b"\n" + self.body)
                partial.replace(self.path)
            except OSError as error:
                self.run.warn(error)
            self.run.answered(self.path)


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
        self.process, self.mutex, self.began = os.getpid(), threading.Lock(), time.time()
        self.is_open, self.has_warned, self.has_failed = True, False, False
        self.folder: Path | None = None
        self.last: Path | None = None
        self.dead: list[Path] = []
        self.asked: dict[str, int] = {}
        self.unused: dict[str, list[Path]] = {}
        self.replies = 0

    def __enter__(self) -> Any:
        with vars(threading).setdefault("_resumable_lock", threading.Lock()):
            if not hasattr(threading, "_resumable_hooks"):
                vars(threading)["_resumable_hooks"] = True
                _follow_threads()
                _hook()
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
        with suppress(OSError):
            # The replies go before the lock does, or another run could take them for a dead one's.
            for reply in self.folder.glob("*-*") if outcome == "over" else ():
                reply.unlink()
        os.close(self.lock)
        if outcome == "over" or not any(self.folder.glob("*-*")):
            shutil.rmtree(self.folder, ignore_errors=True)

    def file_for(self, key: str) -> Path | None:
        """The file for the reply to a request. The second of two identical requests has another."""
        if self.process != os.getpid():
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
                # One that has changed since this run began was alive beside it.
                elif other.name.startswith(self.prefix) and other.stat().st_mtime <= self.began and _is_dead(other):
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
                if not (_is_dead(other) and (other / name).exists()):
                    continue
                other.rename(folder / "claimed")
            except OSError:
                continue
            self.dead = []
            for entry in (folder / "claimed").iterdir():
                if ("-" in entry.name or entry.name == "raised") and not _has_expired(entry):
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
    start, submit = threading.Thread.start, ThreadPoolExecutor.submit

    def start_within(thread: Any) -> None:
        if _current.get():
            thread.run = functools.partial(_within, _current.get(), thread.run)
        start(thread)

    def submit_within(pool: Any, function: Any, /, *arguments: Any, **options: Any) -> Any:
        return submit(pool, functools.partial(_within, _current.get(), function), *arguments, **options)

    threading.Thread.start = start_within
    ThreadPoolExecutor.submit = submit_within
