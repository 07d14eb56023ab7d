"""How every route reads its body and words its errors.

All of it lives in the routes, and none in handlers or middleware, which an app that includes our router leaves behind.
"""

import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, ClassVar, get_args

from fastapi import HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect

from ..io.checks import Model
from ..io.files import parse_json
from .settings import BODY_SECONDS
from .stopping import Stopping

RETRY_SECONDS = 2
CLOSE = {"Connection": "close"}  # The rest of the body will not be read.


def busy(cause: str, status: int = 503, seconds: int = RETRY_SECONDS) -> HTTPException:
    return HTTPException(status, f"{cause}; try again later", {"Retry-After": str(seconds)})


def hung_up() -> HTTPException:
    """Nobody receives this. Its status is the one that proxies log for such a request."""
    return HTTPException(499, "the client closed the connection")


def _refusal(cause: object) -> HTTPException:
    return HTTPException(422, str(cause).encode(errors="replace").decode())


class JsonRequest(Request):
    """A request whose body is read as JSON, within limits, whatever its Content-Type says.

    FastAPI reads the body before it runs dependencies. A bad body is passed on as a missing one, and its `fault` is
    raised later, so that a client who may not call the route is told only that.
    """

    def __init__(self, request: Request, max_bytes: int, stopping: Stopping) -> None:
        MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        super().__init__(request.scope, request.receive)
        self.fault: HTTPException | None = None
        self._max_bytes = max_bytes
        self._stopping = stopping
        self._bytes: bytes | None = None
        self._document: object = None

    async def body(self) -> bytes:
        if self._bytes is None:
            self._bytes = b""
            try:
                async with self._stopping.deadline(BODY_SECONDS):
                    self._bytes = await self._read() or b"{}"
                self._document = parse_json(self._bytes)
            except HTTPException as error:
                self.fault = error
            except ValueError as error:
                self.fault = HTTPException(400, f"the body is not JSON: {_refusal(error).detail}")
            except TimeoutError:
                self.fault = HTTPException(408, "the body did not arrive in time", CLOSE)
            except ClientDisconnect:
                self.fault = hung_up()
        return b"" if self.fault else self._bytes

    async def json(self) -> object:
        await self.body()
        return self._document

    async def _read(self) -> bytes:
        size = int(self.headers.get("content-length", 0))
        body = bytearray()
        if size <= self._max_bytes:
            async for chunk in self.stream():
                body += chunk
                if len(body) > self._max_bytes:
                    break
        if max(size, len(body)) > self._max_bytes:
            raise HTTPException(413, f"the body is over the limit of {self._max_bytes:,} bytes")
        return bytes(body)


class JsonRoute(APIRoute):
    """A route whose errors are all `{"detail": "one line"}`.

    Its endpoint must be async, and take any body as `body: Annotated[Model, Body()]`.
    """

    max_bytes: ClassVar[int]
    stopping: ClassVar[Stopping]

    def __init__(self, path: str, endpoint: Callable[..., Awaitable[object]], **details: Any) -> None:
        @functools.wraps(endpoint)
        async def refusing(**arguments: object) -> object:
            try:
                return await endpoint(**arguments)
            except ValueError as error:
                raise _refusal(error) from None

        body = inspect.signature(endpoint).parameters.get("body")
        self._body_model: type[Model] | None = get_args(body.annotation)[0] if body else None
        super().__init__(path, refusing, **details)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            if self._body_model:
                request = JsonRequest(request, self.max_bytes, self.stopping)
            try:
                return await handler(request)
            except RequestValidationError as error:
                raise getattr(request, "fault", None) or _refusal(self._first_mistake(error)) from None

        return handle

    def _first_mistake(self, error: RequestValidationError) -> object:
        mistake = error.errors()[0]
        if mistake["loc"][0] == "body" and self._body_model:
            try:
                self._body_model.parse(error.body)
            except ValueError as cause:
                return cause
        return f"{mistake['loc'][-1]}: {mistake['msg'].removeprefix('Input ')}"


def route_class(max_bytes: int, stopping: Stopping) -> type[JsonRoute]:
    """FastAPI makes routes from a class, and makes them again when they are included, so the limits go on the class."""
    return type("JsonRoute", (JsonRoute,), {"max_bytes": max_bytes, "stopping": stopping})
