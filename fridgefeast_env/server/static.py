"""The page's files. They are routes, not mounts, so that they follow our router into an app that includes it."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.routing import Mount

from ..core.abilities import HasPage
from .roster import Roster

PAGE = Path(__file__).parent / "page"
HEADERS = {"Cache-Control": "no-cache", "Content-Security-Policy": "default-src 'self'; img-src 'self' data:"}
# Python takes these from the system, and Windows may call a script plain text, which browsers then refuse to run.
TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


def add_page(router: APIRouter, roster: Roster) -> None:
    for suffix, media_type in TYPES.items():
        mimetypes.add_type(media_type, suffix)  # for the scripts of `/docs` too
    for route in router.routes:
        if isinstance(route, Mount) and isinstance(route.app, StaticFiles):
            route.app.follow_symlink = True  # the files of `/docs`
    page_files = _files_in(PAGE)
    kinds = [served.kind for served in roster.defaults()]
    boards = {kind.game: _files_in(kind.page_folder) for kind in kinds if issubclass(kind, HasPage)}

    @router.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page(request: Request) -> Response:
        return await _file(page_files, "index.html", request)

    @router.api_route("/page/{path:path}", methods=["GET", "HEAD"], include_in_schema=False)
    async def page_file(request: Request, path: str) -> Response:
        return await _file(page_files, path, request)

    @router.api_route("/boards/{game}/{path:path}", methods=["GET", "HEAD"], include_in_schema=False)
    async def board_file(request: Request, game: str, path: str) -> Response:
        if game not in boards:
            raise HTTPException(404, "Not Found")
        return await _file(boards[game], path, request)


def _files_in(folder: Path) -> StaticFiles:
    return StaticFiles(directory=folder, follow_symlink=True)  # Some installers link each file to a cache.


async def _file(files: StaticFiles, path: str, request: Request) -> Response:
    """`StaticFiles` takes a relative path in the system's own form, and gives nothing from outside its folder."""
    response = await files.get_response(str(Path(*path.split("/"))), request.scope)
    response.headers.update(HEADERS)
    return response
