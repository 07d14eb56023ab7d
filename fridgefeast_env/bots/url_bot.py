"""A bot in any language, behind a URL. It is sent `{"view": ...}` and answers `{"action": 5}`."""

import http.client
import json
import os
import threading
import weakref
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from ..core.contract import Json

DEFAULT_SECONDS = 60.0
MAX_REPLY = 65_536  # bytes
CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}


def is_url(text: object) -> bool:
    return isinstance(text, str) and text.lower().startswith(tuple(f"{scheme}://" for scheme in CONNECTIONS))


class UrlBot:
    """It keeps one connection open. It follows no redirect and uses no proxy, so it reaches only its own address."""

    observes = "view"

    def __init__(self, url: str, seconds: float = DEFAULT_SECONDS) -> None:
        self._address = urlsplit(url)
        if self._address.username is not None:
            raise ValueError("a bot's URL cannot hold a user or a password, since results show it")
        if not self._address.hostname:
            raise ValueError(f"{url}: a bot's URL needs a host, as in http://127.0.0.1:9000/move")
        self.name = url
        self._seconds = seconds
        self._fields = {key: _value_of(text) for key, text in parse_qsl(self._address.query)}
        self._new_connection()

    def answering(self) -> Self:
        """This bot, unless nothing listens at its address."""
        try:
            self._connection.connect()
        except OSError as error:
            raise ValueError(f"{self.name} does not answer: {error.strerror or error}") from None
        self._connection.close()  # Otherwise a simple server would keep a worker's connection waiting.
        return self

    def act(self, view: Json) -> Any:
        if self._process != os.getpid():  # A forked child must not share its parent's socket.
            self._new_connection()
        with self._lock:
            status, reply = self._post(json.dumps(self._fields | {"view": view}).encode())
        text = reply.decode(errors="replace")
        if status != http.client.OK:
            raise ConnectionError(f"{self.name} answered {status}: {text[:200]}")
        answer = _value_of(text)
        if not isinstance(answer, dict) or "action" not in answer:
            raise ValueError(f'{self.name} must answer like {{"action": 5}}, not {text[:100]!r}')
        return answer["action"]

    def fingerprint_parts(self) -> object:
        return self.name

    def _new_connection(self) -> None:
        self._process = os.getpid()
        self._lock = threading.Lock()
        try:
            self._connection = CONNECTIONS[self._address.scheme](self._address.netloc, timeout=self._seconds)
        except http.client.InvalidURL as error:
            raise ValueError(f"{self.name}: {error}") from None
        weakref.finalize(self, self._connection.close)

    def _post(self, body: bytes) -> tuple[int, bytes]:
        was_open = self._connection.sock is not None
        try:
            self._connection.request("POST", self._address.path or "/", body, {"Content-Type": "application/json"})
            response = self._connection.getresponse()
            reply = response.read(MAX_REPLY + 1)
            if len(reply) > MAX_REPLY:
                raise ValueError(f"{self.name} answered with more than {MAX_REPLY:,} bytes")
            response.close()
            return response.status, reply
        except BaseException as error:
            self._connection.close()
            if was_open and isinstance(error, ConnectionError):  # Servers close a connection that has been idle.
                return self._post(body)
            if isinstance(error, TimeoutError):
                raise TimeoutError(f"{self.name} took more than {self._seconds:g} s to move") from None
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        return UrlBot, (self.name, self._seconds)

    def __repr__(self) -> str:
        return self.name


def _value_of(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
