"""Passes a request on to the endpoint that `--model` names. It follows no redirect and uses no proxy."""

import re
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, IncompleteRead
from urllib.parse import SplitResult

from ax_audit.drill.endpoint.wire import Headers, Reply, Request
from ax_audit.drill.plan import DrillError
from ax_audit.errors import cause

_OF_ONE_CONNECTION = {
    *("connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "trailer", "upgrade"),
    *("host", "expect", "content-length", "transfer-encoding"),
    "accept-encoding",  # http.client then asks for plain text, in which the usage can be read
}


class Upstream:
    def __init__(self, url: SplitResult, timeout: float) -> None:
        self._url = url
        self._timeout = min(timeout, 24 * 3600)  # a socket takes no `inf`
        self._was_reached = False

    def answer(self, request: Request) -> Reply:
        """The reply's chunks come as the endpoint sends them. Raises `ConnectionError` if it sends none."""
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        connection = kind(self._url.netloc, timeout=self._timeout)
        try:
            connection.request(request.method, _versioned(request), request.body, dict(_lasting(request.headers)))
            response = connection.getresponse()
        except (OSError, HTTPException, ValueError) as error:
            connection.close()
            # The text of the other errors quotes the request, and with it perhaps a key.
            why = cause(error) if isinstance(error, OSError) else type(error).__name__
            # Once it has answered, a failure may pass, and is the program's to retry.
            failure = ConnectionError if self._was_reached else DrillError
            raise failure(f"no reply from {self._url.geturl()}: {why}") from None
        self._was_reached = True
        return Reply(response.status, _lasting(response.getheaders()), _chunks(connection, response))


def _versioned(request: Request) -> str:
    """The AI SDK reads the same variable as Anthropic's own client, but does not add the `/v1`."""
    return (
        re.sub(r"(?<!/v1)/messages(?=\?|$)", "/v1/messages", request.target)
        if request.calls_a_model
        else request.target
    )


def _lasting(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _OF_ONE_CONNECTION]


def _chunks(connection: HTTPConnection, response: HTTPResponse) -> Iterator[bytes]:
    with closing(connection), response:
        while chunk := response.read1(65536):
            yield chunk
        if response.length:
            raise IncompleteRead(b"", response.length)
