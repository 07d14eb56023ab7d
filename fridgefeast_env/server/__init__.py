"""The HTTP server, which needs the extra `serve`."""

from ..extras import require

require("serve")

from .app import create_app  # noqa: E402

__all__ = ["create_app"]
