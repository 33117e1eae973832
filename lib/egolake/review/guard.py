"""What keeps review private. Every address starts with a secret token."""

import logging
import secrets
from html import escape

from flask import Flask, Response, request
from pydantic import ValidationError
from werkzeug.exceptions import Forbidden, HTTPException

from egolake.core.errors import EgolakeError

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
MAX_REQUEST_BYTES = 2**20


def guarded_app(token: str) -> Flask:
    """An application with the static files and no other address yet."""
    # The token is in the path since a cookie would also go to other users' ports on this host.
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config.update(
        TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES
    )

    @app.before_request
    def require_token() -> None:
        given = request.path.split("/")[1]
        if not secrets.compare_digest(given.encode(), token.encode()):
            raise Forbidden(
                "This link is out of date. Open the one that egolake review last printed."
            )

    @app.after_request
    def keep_private(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[dict | str, int]:
        sentence, status = _explained(error)
        if "text/html" in request.accept_mimetypes.values():
            return f"<!doctype html><title>egolake review</title><p>{escape(sentence)}", status
        return {"error": sentence}, status

    return app


def _explained(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        return error.description or error.name, error.code or 400
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}.", 400
    if isinstance(error, EgolakeError):
        return str(error), 409
    # Flask's own log line would hold the address, and so the token.
    logging.getLogger(__name__).error("A request failed", exc_info=error)
    return "egolake review failed; its terminal has the details.", 500
