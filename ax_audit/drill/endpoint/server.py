"""Serves the endpoint for both runs of a drill, on one port of loopback."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from ax_audit.drill.endpoint.environment import pointed_at
from ax_audit.drill.endpoint.ledger import Ledger
from ax_audit.drill.endpoint.likeness import likeness
from ax_audit.drill.endpoint.upstream import Upstream
from ax_audit.drill.endpoint.wire import Reply, Request, error_reply, is_answer
from ax_audit.drill.plan import DrillError, Model, Plan
from ax_audit.drill.standin.answers import Refusal, StandIn
from ax_audit.errors import cause

_MOST_REFUSALS = 5


class Endpoint(ThreadingTCPServer):
    """`fault` is a reason to give the drill up, and `refusals` say, once each, why requests got no answer."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN  # a fan-out connects all at once

    def __init__(self, plan: Plan, model: Model) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.ledger = Ledger(None if plan.step else plan.interrupt_after)
        self.environment = pointed_at(f"http://127.0.0.1:{self.server_address[1]}", model.url)
        self.source = Upstream(model.url, plan.timeout) if model.url else StandIn(model)
        self.was_called = False
        self.fault: DrillError | None = None
        self.refusals: dict[str, None] = {}

    def notes(self) -> tuple[str, ...]:
        return (*list(self.refusals)[:_MOST_REFUSALS], *self.ledger.notes)


@contextmanager
def serving(plan: Plan) -> Iterator[Endpoint | None]:
    if plan.model is None:
        yield None
        return
    try:
        endpoint = Endpoint(plan, plan.model)
    except OSError as error:
        raise DrillError(f"--model needs a port on 127.0.0.1, and this system gave none: {cause(error)}") from None
    with endpoint:
        threading.Thread(target=endpoint.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield endpoint
        finally:
            endpoint.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Endpoint
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # One request to a connection. Either side may break off, and the kill does just that.
        with suppress(OSError, HTTPException):
            self.handle_one_request()

    def log_message(self, format: str, *args: object) -> None:
        """A request's line may hold a key."""

    def _serve(self) -> None:
        try:
            request = Request(self.command, self.path, self.headers.items(), self._body())
        except ValueError:
            self._send(error_reply(400, "the request's length is not a number"))
            return
        self.server.was_called = True
        if not request.calls_a_model:
            self._send(self._ask(request))
        elif ticket := self.server.ledger.admit(likeness(request), self._client_left):
            answer = None
            try:
                sent = self._send(ticket.reply or self._ask(request))
                answer = sent if is_answer(sent) else None
            finally:
                self.server.ledger.settle(ticket, answer)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _ask(self, request: Request) -> Reply:
        try:
            return self.server.source.answer(request)
        except Refusal as refusal:
            self.server.refusals[f"the stand-in refused a request: {refusal}"] = None
            return error_reply(refusal.status, str(refusal))
        except ConnectionError as error:
            self.server.refusals[str(error)] = None
            return error_reply(502, str(error))
        except DrillError as error:
            self.server.fault = error
            # An error reply would have the program print a traceback above the drill's own message.
            while not self._client_left(wait=True):
                self.connection.recv(65536)
            raise ConnectionAbortedError from None

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self._exactly(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self._exactly(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _exactly(self, size: int) -> bytes:
        if len(data := self.rfile.read(size)) < size:
            raise ConnectionAbortedError
        return data

    def _client_left(self, wait: bool = False) -> bool:
        try:
            return not self.connection.recv(1, socket.MSG_PEEK | (0 if wait else socket.MSG_DONTWAIT))
        except OSError as error:
            return not isinstance(error, BlockingIOError)

    def _send(self, reply: Reply) -> Reply:
        """Returns the reply as it was sent, in a form that can be sent again."""
        sent = []
        self.send_response_only(reply.status)
        for name, value in [*reply.headers, ("Connection", "close"), ("Transfer-Encoding", "chunked")]:
            self.send_header(name, value)
        self.end_headers()
        for chunk in reply.chunks:
            if self._client_left():
                raise ConnectionAbortedError
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            sent.append(chunk)
        if reply.status not in (204, 304):  # these have no body to end
            with suppress(OSError):  # a client may hang up as soon as it has a stream's last event
                self.wfile.write(b"0\r\n\r\n")
        return replace(reply, chunks=sent)
