"""The participant's own review. It is a separate application, with none of the coders' requests."""

import sys
from datetime import date
from functools import partial

from flask import Response, render_template

from egolake.core.words import counted
from egolake.nightly.participant_reviews import how_to_release
from egolake.review.images import reduced_photo
from egolake.review.own_photos import OwnPhotos
from egolake.review.private_app import PrivateApp, call


def create_participant_app(own: OwnPhotos, token: str) -> PrivateApp:
    """No request names a participant, so none can reach another's photos."""
    app = PrivateApp(token)
    app.add_query("", partial(render_template, "participant.html", page="participant", own=own))
    app.add_query("photo/<photo_id>", partial(call, _photo, own))
    app.add_query("api/days", partial(_days, own))
    app.add_query("api/photos", partial(call, _photos, own))
    app.add_change("api/exclude", partial(call, OwnPhotos.exclude, own))
    app.add_change("api/restore", partial(call, OwnPhotos.restore, own))
    app.add_change("api/finish", partial(call, _finish, own))
    return app


def _photo(own: OwnPhotos, photo_id: str) -> Response:
    return call(reduced_photo, own.lake, own.photo(photo_id))


def _days(own: OwnPhotos) -> list[dict]:
    return [
        {"day": str(day), "photos": len(flags), "excluded": int(flags.sum())}
        for day, flags in own.listed.groupby("day")["is_excluded"]
    ]


def _photos(own: OwnPhotos, day: date) -> list[dict]:
    listed = own.listed
    return [
        {"id": row.Index, "caption": f"{row.local_time:%H:%M}", "excluded": row.is_excluded}
        for row in listed[listed["day"] == day].itertuples()
    ]


def _finish(own: OwnPhotos, day: date) -> dict:
    """Also tells the researcher, in the terminal, what to do next."""
    row, is_held = own.finish(day), (own.listed["status"] == "held").any()
    print(
        f"{own.id} has finished, and excluded {row['n_excluded']} of "
        f"{counted(row['n_photos'], 'photo')}. Ctrl+C closes their page.",
        how_to_release(own.id, row["last_day"])
        if is_held
        else "`egolake run` updates the results.",
        file=sys.stderr,
    )
    return {}
