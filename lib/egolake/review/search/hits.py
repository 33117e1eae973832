"""The photos that match some words or an example."""

import pandas as pd
from flask import Blueprint, current_app
from pydantic import BaseModel

from egolake.nightly.search import photo_search
from egolake.review import pages
from egolake.review.wearer import records
from egolake.vision.search.queries import PhotoSearch

KEPT_BYTES = 2**30
"""Embeddings kept in memory between queries: about 340,000."""

routes = Blueprint("hits", __name__)


class SearchQuery(BaseModel):
    """What to look for. `like` is a photo of the participant `of`."""

    text: str = ""
    like: str | None = None
    of: str = ""
    participant: str | None = None
    limit: int = 40


@routes.get("/api/search")
def find() -> dict:
    asked, search, example = pages.query(SearchQuery), shared_search(), None
    if asked.like:
        photo = pages.review().wearers.get(asked.of).photo(asked.like)
        example = search.examples.of_photo(asked.of, asked.like, photo)
    hits = search.hits(asked.text, example, asked.participant, asked.limit)
    return {"photos": tiles(hits, "score")}


def shared_search() -> PhotoSearch:
    """The server's one search, which keeps its models and embeddings between requests."""
    if "search" not in current_app.extensions:
        current_app.extensions["search"] = photo_search(pages.review().lake, KEPT_BYTES)
    return current_app.extensions["search"]


def tiles(hits: pd.DataFrame, *columns: str) -> list[dict]:
    """Hits as the page shows them."""
    shown = hits.assign(day=hits["day"].astype(str), clock=hits["local_time"].dt.strftime("%H:%M"))
    shown = shown.rename(columns={"participant_id": "participant", "photo_id": "id"})
    return records(shown[["participant", "id", "day", "clock", *columns]])
