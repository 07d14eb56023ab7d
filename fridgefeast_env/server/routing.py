"""How every route reads its body and words its errors.

All of it lives in the routes, and none in handlers or middleware, which an app that includes our router leaves behind.
"""

import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, ClassVar, get_args

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect

from ..io.checks import Model
from ..io.files import parse_json
from .errors import ApiError
from .settings import BODY_SECONDS
from .stopping import deadline


class JsonRequest(Request):
    """A request whose body is read as JSON, within limits, whatever its Content-Type says.

    FastAPI reads the body before it runs dependencies. A bad body is passed on as a missing one, and its `fault` is
    raised later, so that a client who may not call the route is told only that.
    """

    def __init__(self, request: Request, max_bytes: int) -> None:
        MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        super().__init__(request.scope, request.receive)
        self.fault: ApiError | None = None
        self._max_bytes = max_bytes
        self._bytes: bytes | None = None
        self._document: object = None

    async def body(self) -> bytes:
        if self._bytes is None:
            self._bytes = b""
            try:
                async with deadline(BODY_SECONDS):
                    self._bytes = await self._read() or b"{}"
                self._document = parse_json(self._bytes)
            except ApiError as error:
                self.fault = error
            except ValueError as error:
                self.fault = ApiError("not_json", f"the body is not JSON: {error}")
            except TimeoutError:
                self.fault = ApiError("slow_body")
            except ClientDisconnect:
                self.fault = ApiError("hung_up")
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
            raise ApiError("large_body", f"the body is over the limit of {self._max_bytes:,} bytes")
        return bytes(body)


class JsonRoute(APIRoute):
    """A route whose errors are all `ApiError`s.

    Its endpoint must be async, and take any body as `body: Annotated[Model, Body()]`.
    """

    max_bytes: ClassVar[int]
    origins: ClassVar[Sequence[str]]

    def __init__(self, path: str, endpoint: Callable[..., Awaitable[object]], **details: Any) -> None:
        @functools.wraps(endpoint)
        async def refusing(**arguments: object) -> object:
            try:
                return await endpoint(**arguments)
            except ValueError as error:
                raise ApiError("invalid", error) from None

        body = inspect.signature(endpoint).parameters.get("body")
        self._body_model: type[Model] | None = get_args(body.annotation)[0] if body else None
        super().__init__(path, refusing, **details)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                if self._body_model:
                    _check_origin(request, self.origins)
                    request = JsonRequest(request, self.max_bytes)
                return await handler(request)
            except RequestValidationError as error:
                return (getattr(request, "fault", None) or ApiError("invalid", self._first_mistake(error))).response()
            except ApiError as error:
                return error.response()

        return handle

    def _first_mistake(self, error: RequestValidationError) -> object:
        mistake = error.errors()[0]
        if mistake["loc"][0] == "body" and self._body_model:
            try:
                self._body_model.parse(error.body)
            except ValueError as cause:
                return cause
        return f"{mistake['loc'][-1]}: {mistake['msg'].removeprefix('Input ')}"


def _check_origin(request: Request, allowed: Sequence[str]) -> None:
    """Refuse a POST that a page of another origin made without asking, which is cross-site request forgery.

    A browser asks before it sends JSON to another origin, and whoever handles CORS answers. It sends text and forms
    unasked. Programs such as curl name no origin.
    """
    headers = request.headers
    origin = headers.get("origin")
    if origin is None or origin in allowed or "*" in allowed:
        return
    is_json = headers.get("content-type", "").partition(";")[0].strip().lower() == "application/json"
    is_ours = headers.get("sec-fetch-site") == "same-origin" or origin.partition("://")[2] == headers.get("host")
    if not (is_json or is_ours):
        advice = "send `Content-Type: application/json`, from an origin that the server allows"
        raise ApiError("other_origin", f"a page of another origin may not post this; {advice}")


def route_class(max_bytes: int, origins: Sequence[str]) -> type[JsonRoute]:
    """FastAPI makes routes from a class, and makes them again when they are included, so the limits go on the class."""
    return type("JsonRoute", (JsonRoute,), {"max_bytes": max_bytes, "origins": origins})
