"""The review pages and their requests. Every address starts with the token."""

import logging
import secrets
import threading
from collections.abc import Callable
from datetime import date
from typing import Literal

import pandas as pd
from flask import Flask, Response, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import Forbidden, HTTPException

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.review import choices, entries, history
from egolake.review.day import day_view
from egolake.review.images import ImageQuery, jpeg_of
from egolake.review.wearer import Wearer, Wearers

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
MAX_REQUEST_BYTES = 2**20


class Where(BaseModel):
    participant: str
    day: date


class SpanRequest(BaseModel):
    first: str
    last: str

    def store(self, wearer: Wearer) -> None:
        entries.exclude(wearer, self.first, self.last)


class Label(SpanRequest):
    kind: Literal["interacting", "category", "activity"]
    value: str = Field(max_length=200)
    tracks: list[str] = []

    def store(self, wearer: Wearer) -> None:
        if self.tracks:
            entries.label_tracks(wearer, self.kind, self.value, self.tracks)
        else:
            entries.label_span(wearer, self.kind, self.value, self.first, self.last)


class Mark(BaseModel):
    kind: entries.Status
    person: str

    def store(self, wearer: Wearer) -> None:
        entries.mark(wearer, self.person, self.kind)


class Merge(BaseModel):
    people: list[str]

    def store(self, wearer: Wearer) -> None:
        entries.merge(wearer, self.people)


class Split(BaseModel):
    person: str
    others: list[str]

    def store(self, wearer: Wearer) -> None:
        entries.split(wearer, self.person, self.others)


class Undo(BaseModel):
    entry: str

    def store(self, wearer: Wearer) -> None:
        history.undo(wearer, self.entry)


CHANGES: dict[str, type[SpanRequest | Mark | Merge | Split | Undo]] = {
    "label": Label,
    "exclude": SpanRequest,
    "mark": Mark,
    "merge": Merge,
    "split": Split,
    "undo": Undo,
}


def create_app(lake: Lake, token: str) -> Flask:
    # The token is in the path since a cookie would also go to other users' ports on this host.
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config.update(
        TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES
    )
    _guard(app, token)
    wearers, started_at, writing = Wearers(lake), pd.Timestamp.now("UTC"), threading.Lock()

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
        jpeg = jpeg_of(lake, wearers[query.participant].photo(photo_id), query)
        return Response(jpeg, mimetype="image/jpeg")

    @get("api/days")
    def days() -> list[dict]:
        return choices.days_to_review(lake)

    @get("api/day")
    def day() -> dict:
        where = Where.model_validate(request.args.to_dict())
        return day_view(wearers[where.participant], where.day, started_at)

    @get("api/lookalikes")
    def lookalikes() -> list[dict]:
        return choices.lookalikes(wearers[request.args["participant"]], request.args["person"])

    @get("api/parts")
    def parts() -> list[dict]:
        wearer = wearers[request.args["participant"]]
        return choices.parts_of(wearer, request.args["person"], request.args.get("track"))

    @app.post(f"/{token}/api/<any({', '.join(CHANGES)}):name>")
    def change(name: str) -> dict:
        where = Where.model_validate(request.args.to_dict())
        with writing:
            CHANGES[name].model_validate(request.get_json()).store(wearers[where.participant])
        return day()

    return app


def _guard(app: Flask, token: str) -> None:
    @app.before_request
    def require_token() -> None:
        given = request.path.split("/")[1]
        if not secrets.compare_digest(given.encode(), token.encode()):
            raise Forbidden("Open the link that `egolake review` printed when it last started.")

    @app.after_request
    def keep_private(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[dict, int]:
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 400
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            return {"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 400
        if isinstance(error, EgolakeError):
            return {"error": str(error)}, 409
        # Flask's own log line would hold the address, and so the token.
        logging.getLogger(__name__).error("A request failed", exc_info=error)
        return {"error": "egolake review failed; its terminal has the details."}, 500
