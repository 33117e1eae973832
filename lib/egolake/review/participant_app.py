"""The participant's own review. It is a separate application, with none of the coders' requests."""

import sys
import threading
from datetime import date

from flask import Blueprint, Flask, Response, request
from pydantic import BaseModel

from egolake.core.words import counted
from egolake.nightly.participant_reviews import how_to_release
from egolake.review import images, pages
from egolake.review.guard import guarded_app
from egolake.review.own_photos import OwnPhotos


class Day(BaseModel):
    """One of the participant's days."""

    day: date


class Selection(BaseModel):
    """The ids of the photos that the participant has selected."""

    photos: list[str]


def create_participant_app(own: OwnPhotos, token: str) -> Flask:
    """No request names a participant, so none can reach another's photos."""
    app, routes, write_lock = guarded_app(token), Blueprint("own", __name__), threading.Lock()

    @routes.get("/")
    def page() -> Response:
        return app.send_static_file("participant.html")

    @routes.get("/photo/<photo_id>")
    def photo(photo_id: str) -> Response:
        return images.photo_response(own.lake, own.photo(photo_id))

    @routes.get("/api/days")
    def days() -> dict:
        by_day = own.listed.groupby("day")["is_excluded"]
        return {
            "participant": own.id,
            "days": [
                {"day": str(day), "photos": len(flags), "excluded": int(flags.sum())}
                for day, flags in by_day
            ],
        }

    @routes.get("/api/photos")
    def photos() -> list[dict]:
        listed = own.listed
        rows = listed[listed["day"] == pages.query(Day).day]
        return [
            {"id": row.Index, "caption": f"{row.local:%H:%M}", "excluded": row.is_excluded}
            for row in rows.itertuples()
        ]

    @routes.post("/api/exclude")
    def exclude() -> dict:
        with write_lock:
            return {"photos": own.exclude(Selection.model_validate(request.get_json()).photos)}

    @routes.post("/api/restore")
    def restore() -> dict:
        with write_lock:
            return {"photos": own.restore(Selection.model_validate(request.get_json()).photos)}

    @routes.post("/api/finish")
    def finish() -> dict:
        with write_lock:
            row = own.finish(Day.model_validate(request.get_json()).day)
        is_held = (own.listed["status"] == "held").any()
        print(
            f"{own.id} has finished, and excluded {row.n_excluded} of "
            f"{counted(row.n_photos, 'photo')}. Ctrl+C closes their page.",
            how_to_release(own.id, row.last_day)
            if is_held
            else "`egolake run` updates the results.",
            file=sys.stderr,
        )
        return {"excluded": row.n_excluded}

    app.register_blueprint(routes, url_prefix=f"/{token}")
    return app
