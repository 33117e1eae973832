"""The photos that match some words or an example."""

import pandas as pd

from egolake.review.frames import records
from egolake.review.state import Review


def find(
    review: Review,
    text: str = "",
    like: str | None = None,
    of: str = "",
    participant: str | None = None,
    limit: int = 40,
) -> list[dict]:
    """`like` is the id of a photo of the participant `of`."""
    search, example = review.search, None
    if like:
        example = search.examples.of_photo(of, like, review.wearer(of).photo(like))
    return tiles(search.hits(text, example, participant, limit), "score")


def tiles(hits: pd.DataFrame, *columns: str) -> list[dict]:
    """Hits as the page shows them."""
    shown = hits.assign(day=hits["day"].astype(str), clock=hits["local_time"].dt.strftime("%H:%M"))
    shown = shown.rename(columns={"participant_id": "participant", "photo_id": "id"})
    return records(shown[["participant", "id", "day", "clock", *columns]])
