"""One HTTP request, with a deadline for the whole of it."""

import socket
import threading
import time
from contextlib import suppress
from typing import Any, Self

import requests
import urllib3
from requests.adapters import HTTPAdapter

from benchproof.llm.calls import Provider

CONNECT_TIMEOUT_S = 15
BROKEN_LINK = (OSError, urllib3.exceptions.HTTPError)


class TimedRequest(HTTPAdapter):
    """Each byte restarts a read time-out, be it of a header or a keep-alive. So a clock hangs up."""

    def __init__(self, provider: Provider, key: str, timeout_s: float) -> None:
        super().__init__()
        self.response: requests.Response | None = None
        self._address, self._key, self._timeout_s = provider["base_url"], key, timeout_s
        self._deadline, self._clock = time.monotonic() + timeout_s, threading.Timer(timeout_s, self._hang_up)
        self._connection: Any = None

    def __enter__(self) -> Self:
        self._clock.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._clock.cancel()
        if self.response is not None:
            self.response.close()
        self.close()

    @property
    def is_late(self) -> bool:
        return time.monotonic() >= self._deadline

    def open(self, path: str, body: Any = None) -> requests.Response:
        session = requests.Session()
        session.mount("http://", self)
        session.mount("https://", self)
        self.response = session.request(
            "GET" if body is None else "POST",
            self._address + path,
            json=body,
            # A replayed answer would pass for a repeat that agrees.
            headers={"X-OpenRouter-Cache": "false"},
            auth=self._authorise if self._key else None,
            timeout=(min(CONNECT_TIMEOUT_S, self._timeout_s), self._timeout_s),
            stream=True,
            allow_redirects=False,
        )
        if self.is_late:
            raise TimeoutError
        return self.response

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        """Keep hold of the connection, which requests does not show until the headers are in."""
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        kind = pool.ConnectionCls

        def connect(**settings: Any) -> Any:
            self._connection = kind(**settings)
            return self._connection

        pool.ConnectionCls = connect
        return pool

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # As a plain header, the key would lose to an entry in ~/.netrc.
        request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _hang_up(self) -> None:
        with suppress(OSError, ValueError, RuntimeError, AttributeError):  # It may just have closed.
            if self.response is None:
                self._connection.sock.shutdown(socket.SHUT_RDWR)
            else:
                self.response.raw.shutdown()


def never_connected(error: BaseException | None) -> bool:
    """After any other error, the server may have got the request."""
    return bool(error and error.args and isinstance(error.args[0], urllib3.exceptions.MaxRetryError))
