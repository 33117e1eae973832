"""The review web application. Every address starts with a secret token."""

import logging
import secrets
from collections.abc import Sequence
from html import escape

from flask import Flask, Response, request
from pydantic import ValidationError
from werkzeug.exceptions import Forbidden, HTTPException

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import check_freshness, withheld_version
from egolake.review import day_page, days, images, moments, people_page
from egolake.review.pages import Page, Review
from egolake.review.wearer import CodingSession, Wearers

PAGES = [
    days.page,
    day_page.grid_page,
    day_page.page,
    moments.page,
    people_page.page,
]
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


def create_app(
    lake: Lake, token: str, session: CodingSession | None = None, pages: Sequence[Page] = PAGES
) -> Flask:
    # The token is in the path since a cookie would also go to other users' ports on this host.
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config.update(
        TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES
    )
    _guard(app, token)
    session = session or CodingSession()
    app.extensions["review"] = Review(lake, session, Wearers(lake, session))
    for blueprint in (images.routes, *pages):
        app.register_blueprint(blueprint, url_prefix=f"/{token}")
    linked = [page for page in pages if page.link and not (session.is_blind and page.shows_models)]

    @app.get(f"/{token}/api/session")
    def header() -> dict:
        """Open pages ask every few seconds, and reload their photos when `withheld` changes."""
        return {
            "coder": session.coder,
            "blind": session.is_blind,
            "links": [{"path": page.path, "text": page.link} for page in linked],
            "withheld": [withheld_version(lake), len(lake.withdrawn())],
        }

    @app.get(f"/{token}/api/freshness")
    def freshness() -> dict:
        return {"problems": check_freshness(lake).problems}

    return app


def _guard(app: Flask, token: str) -> None:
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
