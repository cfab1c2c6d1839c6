"""Puts the marking app together, and serves it."""

import getpass
import logging
import mimetypes
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from flask import Flask, Response, g, jsonify, render_template, request
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from grader.app import answers, conflicts, groups, history, publishing, similar, start, students
from grader.app.context import alias, desk, full_name, marker
from grader.app.desk import Desk
from grader.app.guard import HEADERS, guarded
from grader.app.listings import coloured
from grader.app.typeset import typeset
from grader.model.errors import GraderFault, UsageError
from grader.model.text import counted, points, printable, signed
from grader.reports.templating import prose

MAX_REQUEST = 64 * 2**20  # bytes; the largest is a grade file
# Windows' registry may call these plain text, and a browser would then refuse to use them.
_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGES = (start, answers, groups, students, conflicts, history, publishing, similar)


def serve(out: Path, port: int, announce: Callable[[str], None]) -> None:
    """Serves an output folder until Ctrl-C. `announce` is given the link, once that works."""
    secret, app = secrets.token_urlsafe(24), make_app(out)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used: {error.strerror}. Give another --port, or none.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    application: Any = guarded(app, secret)
    server = create_server(application, sockets=[listener], threads=8, max_request_body_size=MAX_REQUEST)
    announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/")
    server.run()


def make_app(out: Path) -> Flask:
    """Returns the app for an output folder. Raises UsageError if the folder cannot be opened."""
    app, opened = Flask(__name__), Desk(out.absolute())
    opened.warm_up()
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.config.update(DESK=opened, USER=_user(), SEND_FILE_MAX_AGE_DEFAULT=86_400)
    for pages in _PAGES:
        app.register_blueprint(pages.blueprint)
    app.before_request(_begin)
    app.after_request(_add_headers)
    app.teardown_request(_end)
    for kind in (HTTPException, UsageError, GraderFault, OSError, msgspec.DecodeError):
        app.register_error_handler(kind, _explain)
    templates = app.jinja_env
    templates.undefined, templates.trim_blocks, templates.lstrip_blocks = jinja2.StrictUndefined, True, True
    templates.finalize = lambda value: printable(value) if type(value) is str else value
    templates.globals.update(desk=opened, alias=alias, full_name=full_name, counted=counted)
    templates.filters.update(points=points, signed=signed, prose=prose, printable=printable, coloured=coloured)
    templates.filters.update(typeset=typeset)
    templates.filters["exact"] = lambda number: "" if number is None else f"{number:.6f}".rstrip("0").rstrip(".")
    templates.filters["encoded"] = lambda value: msgspec.json.encode(value).decode()
    for name in templates.list_templates():
        templates.get_template(name)
    return app


def _user() -> str:
    with suppress(OSError, KeyError):  # an account may have no name
        return getpass.getuser()
    return "TA"


def _begin() -> None:
    """Takes the folder for this request alone, and reads what has changed in it."""
    if request.endpoint != "static":
        g.browser = request.cookies.get("grader-browser") or secrets.token_hex(8)
        desk().lock.acquire()
        g.is_locked, g.marker = True, marker()
        desk().refresh()


def _end(_: BaseException | None) -> None:
    if g.pop("is_locked", False):
        desk().lock.release()


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if "browser" in g and "grader-browser" not in request.cookies:
        response.set_cookie("grader-browser", g.browser, max_age=start.YEAR, httponly=True, samesite="Lax")
    return response


def _explain(error: Exception) -> tuple[Response | str, int]:
    """Words an error: as data for a form, which keeps what was typed, and otherwise as a page."""
    if isinstance(error, HTTPException):
        message, status = str(error.description), error.code or 500
    elif isinstance(error, OSError):
        message, status = f"{error.strerror or error}, in {desk().root}.", 507
    else:
        message, status = str(error), 409
    if request.method == "POST" or "marker" not in g:
        return jsonify(error=printable(message)), status
    return render_template("error.html", message=message), status
