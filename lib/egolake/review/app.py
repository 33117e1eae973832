"""The coders' web application."""

from collections.abc import Sequence

from flask import Flask, request

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import check_freshness, withheld_version
from egolake.nightly.migrations import awaits_first_run
from egolake.review import day_page, days, images, moments, people_page, search
from egolake.review.guard import guarded_app
from egolake.review.pages import Page, Review
from egolake.review.wearer import CodingSession, Wearers

PAGES = [
    days.page,
    day_page.grid_page,
    day_page.page,
    moments.page,
    people_page.page,
    search.page,
]


def create_app(
    lake: Lake, token: str, session: CodingSession | None = None, pages: Sequence[Page] = PAGES
) -> Flask:
    app = guarded_app(token)
    session = session or CodingSession()
    app.extensions["review"] = Review(lake, session, Wearers(lake, session))
    for blueprint in (images.routes, *pages):
        app.register_blueprint(blueprint, url_prefix=f"/{token}")
    closed = {page.name for page in pages if session.is_blind and page.shows_models}
    linked = [page for page in pages if page.link and page.name not in closed]

    @app.before_request
    def keep_blind() -> None:
        if closed.intersection(request.blueprints):
            raise EgolakeError(
                "That page shows the models' answers, so a blind coder cannot see it."
            )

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
        return {"problems": check_freshness(lake).problems, "uncovered": _uncovered(lake, session)}

    return app


def _uncovered(lake: Lake, session: CodingSession) -> str | None:
    """Why bathrooms, undressing and mirrors are not covered, if they are not."""
    if not session.settings.context.enabled:
        return "the image-text model is switched off"
    return "the lake has not been run since the upgrade" if awaits_first_run(lake) else None
