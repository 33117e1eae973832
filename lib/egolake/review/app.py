"""The review pages and their requests. Every address starts with the token."""

import logging
import secrets
import threading
from collections.abc import Callable
from datetime import date
from html import escape

from flask import Flask, Response, request
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import Forbidden, HTTPException

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.review import people
from egolake.review.changes import CHANGES
from egolake.review.day import day_view, known_activity
from egolake.review.days import days_to_review
from egolake.review.images import ImageQuery, PictureQuery, blurred_jpeg, shown_jpeg
from egolake.review.wearer import CodingSession, Wearer, Wearers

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


class Where(BaseModel):
    participant: str
    day: date


def create_app(lake: Lake, token: str, sitting: CodingSession | None = None) -> Flask:
    # The token is in the path since a cookie would also go to other users' ports on this host.
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config.update(
        TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES
    )
    _guard(app, token)
    sitting = sitting or CodingSession()
    wearers, writing = Wearers(lake, sitting), threading.Lock()
    stored: dict[str, str] = {}

    def wearer() -> Wearer:
        return wearers[request.args["participant"]]

    def get(path: str) -> Callable:
        return app.get(f"/{token}/{path}")

    @get("")
    def days_page() -> Response:
        return app.send_static_file("index.html")

    @get("day")
    def day_page() -> Response:
        return app.send_static_file("day.html")

    @get("photo/<photo_id>")
    def photo(photo_id: str) -> Response:
        query = ImageQuery.model_validate(request.args.to_dict())
        return Response(shown_jpeg(wearer(), photo_id, query), mimetype="image/jpeg")

    @get("picture/<photo_id>")
    def picture(photo_id: str) -> Response:
        query = PictureQuery.model_validate(request.args.to_dict())
        return Response(blurred_jpeg(wearer(), photo_id, query), mimetype="image/jpeg")

    @get("api/days")
    def days() -> dict:
        rows = days_to_review(lake, sitting)
        return {"coder": sitting.coder, "blind": sitting.is_blind, "days": rows}

    @get("api/day")
    def day() -> dict:
        return day_view(wearer(), Where.model_validate(request.args.to_dict()).day)

    @get("api/activity")
    def activity() -> dict:
        return {"known": known_activity(wearer(), request.args["name"])}

    @get("api/acquaintances")
    def acquaintances() -> list[dict]:
        return people.acquaintances(wearer(), request.args["photo"])

    @get("api/lookalikes")
    def lookalikes() -> list[dict]:
        return people.lookalikes(wearer(), request.args["person"])

    @get("api/parts")
    def parts() -> list[dict]:
        return people.parts_of(wearer(), request.args["person"], request.args.get("track"))

    @get("api/reach")
    def reach() -> dict:
        return people.reach(wearer(), request.args["person"], request.args.get("track"))

    @app.post(f"/{token}/api/<any({', '.join(CHANGES)}):name>")
    def change(name: str) -> dict:
        """A page that got no reply asks again with the same key, and nothing is stored twice."""
        where = Where.model_validate(request.args.to_dict())
        key = request.headers.get("Idempotency-Key") or secrets.token_hex()
        with writing:
            if key not in stored:
                wanted = CHANGES[name].model_validate(request.get_json())
                stored[key] = wanted.store(wearer(), where.day)
            return {"entry": stored[key]}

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
