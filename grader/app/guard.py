"""Keeps out everyone but the holders of the app's link, and keeps a page from running or fetching anything foreign."""

import hmac
import re
from collections.abc import Callable, Iterable
from typing import Any

from werkzeug.wrappers import Response

Application = Callable[[dict[str, Any], Any], Iterable[bytes]]

# Any port will do, since an SSH tunnel may use another at the TA's end.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guarded(application: Application, secret: str) -> Application:
    """Serves an application below /SECRET/ only.

    The secret is in the path, because a browser would send a cookie to every other program on this machine too.
    """

    def serve(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        host, origin = environ.get("HTTP_HOST", ""), environ.get("HTTP_ORIGIN")
        given, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        is_own_origin = origin == f"http://{host}" or (not origin and environ["REQUEST_METHOD"] in ("GET", "HEAD"))
        if not (_LOOPBACK.fullmatch(host) and is_own_origin and hmac.compare_digest(given.encode(), secret.encode())):
            refusal = Response("Open the whole link that `grader mark` printed.\n", 403, HEADERS)
            return refusal(environ, start_response)
        return application(environ | {"SCRIPT_NAME": f"/{secret}", "PATH_INFO": slash + rest}, start_response)

    return serve
