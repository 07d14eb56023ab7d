"""The HTTP server. Only `app.py` and the routes need the extra `serve`."""
