"""The search page, with its three views: hits, the photos behind a number, and teaching."""

from egolake.review import pages
from egolake.review.search import bouts, hits, teaching
from egolake.review.subjects import subject

page = pages.Page("search", link="Search")
for view in (hits, bouts, teaching):
    page.register_blueprint(view.routes)


@page.get("/api/search/choices")
def choices() -> dict:
    lake, session = pages.review().lake, pages.review().session
    # The study's own questions come last in the settings, and are the likeliest to be taught.
    trainable = reversed(session.settings.trainable_questions())
    return {
        "participants": sorted(set(lake.participants()) - lake.withdrawn()),
        "kinds": [*bouts.kinds(session.settings), bouts.PERSON],
        "questions": [subject(session, name) for name in trainable],
    }
