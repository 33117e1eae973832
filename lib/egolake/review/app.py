"""The coders' web application: its pages, and the function behind each request.

A function's first parameter is `review`, or the request's `wearer` or `day`. The page sends its
other parameters by name.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import render_template, request

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import check_freshness
from egolake.nightly.migrations import awaits_first_run
from egolake.review import confirming, editing, entries, gallery, history, images, moments, people
from egolake.review.day import Day
from egolake.review.day_view import day_view
from egolake.review.days import list_days
from egolake.review.private_app import PrivateApp, call
from egolake.review.search import bouts, hits, teaching
from egolake.review.state import Review
from egolake.review.subjects import look_up_activity
from egolake.review.wearer import CodingSession
from egolake.study.labels.rows import Label

PAGES = ("days", "grid", "day", "moments", "people", "search")
"""Each has a template and a script of its name."""
CLOSED_WHEN_BLIND = ("people", "search")
"""These pages show the models' answers. The paths of their requests start with their names."""

QUERIES: dict[str, Callable[..., Any]] = {
    "photo/<photo_id>": images.photo,
    "picture/<photo_id>": images.blurred_photo,
    "api/withheld": Review.withheld_version,
    "api/days": list_days,
    "api/day": day_view,
    "api/activity": look_up_activity,
    "api/acquaintances": people.acquaintances,
    "api/lookalikes": people.lookalikes,
    "api/parts": people.parts_of,
    "api/scope": people.scope_of_mark,
    "api/moments": moments.list_moments,
    "api/moment": moments.photos_around,
    "api/people": gallery.list_people,
    "api/people/faces": gallery.list_faces,
    "api/search": hits.find,
    "api/search/bouts": bouts.list_bouts,
    "api/search/kinds": bouts.list_kinds,
    "api/search/questions": teaching.list_questions,
}
"""Requests that only read."""
CHANGES: dict[str, Callable[..., dict]] = {
    "api/undo": history.undo,
    "api/search/answers": teaching.store_answers,
    "api/search/undo": teaching.undo_answers,
}
"""Changes that make their own reply."""
ENTRIES: dict[str, Callable[..., str]] = {
    "api/exclude": entries.exclude,
    "api/mark": people.mark,
    "api/merge": people.merge,
    "api/split": people.split,
    "api/people/relationship": people.relate,
    "api/moment": moments.answer,
}
"""Changes that store one entry, and return its id."""
EDITS: dict[str, Callable[..., list[Label]]] = {
    "api/label": editing.label,
    "api/track": editing.label_track,
    "api/add": editing.add,
    "api/move": editing.move,
    "api/cut": editing.cut,
    "api/join": editing.join,
    "api/attend": editing.set_people,
    "api/confirm": confirming.confirm,
    "api/finish": confirming.finish,
}
"""Changes to a day, which return the labels to store."""


def create_app(lake: Lake, token: str, session: CodingSession) -> PrivateApp:
    app, review = PrivateApp(token), Review(lake, session)
    for name in PAGES:
        app.add_query("" if name == "days" else name, partial(_page, review, name))
    for path, query in QUERIES.items():
        app.add_query(path, partial(_answer, review, query))
    # A POST, since the list of skipped photos can be too long for an address.
    app.add_query("api/search/screen", partial(_answer, review, teaching.screen), "POST")
    app.add_query("api/problems", lambda: check_freshness(lake).problems)
    for path, change in CHANGES.items():
        app.add_change(path, partial(_answer, review, change))
    for path, store in ENTRIES.items():
        app.add_change(path, partial(_store_entry, review, store))
    for path, edit in EDITS.items():
        app.add_change(path, partial(_store_edit, review, edit))
    if session.is_blind:
        app.before_request(_refuse_closed_pages)
    return app


def _page(review: Review, name: str) -> str:
    closed = CLOSED_WHEN_BLIND if review.session.is_blind else ()
    is_upgraded = awaits_first_run(review.lake)
    return render_template(
        f"{name}.html", page=name, review=review, closed=closed, awaits_first_run=is_upgraded
    )


def _answer(review: Review, function: Callable[..., Any]) -> Any:
    """Calls the function with whichever of `review`, `wearer` and `day` it takes first."""
    first = next(iter(inspect.signature(function).parameters))
    finders: dict[str, Callable] = {"wearer": Review.wearer, "day": Review.day}
    return call(function, call(finders[first], review) if first in finders else review)


def _store_entry(review: Review, store: Callable[..., str]) -> dict[str, str]:
    wearer = call(Review.wearer, review)
    return history.saved(wearer, call(store, wearer))


def _store_edit(review: Review, edit: Callable[..., list[Label]]) -> dict[str, str]:
    day = call(Review.day, review)
    call(Day.check_blinding, day)
    if edit not in (editing.label, editing.label_track):  # These mean the same whatever is shown.
        call(Day.check_version, day)
    return history.saved(day.wearer, entries.store(day.wearer, call(edit, day)))


def _refuse_closed_pages() -> None:
    path = request.path.split("/", 2)[-1]
    if path.removeprefix("api/").startswith(CLOSED_WHEN_BLIND):
        raise EgolakeError("That page shows the models' answers, so a blind coder cannot see it.")
