"""The labelled photos that a question learns from."""

from collections.abc import Callable, Sequence
from datetime import date

import numpy as np
import pandas as pd

from egolake.lifestyle.day import FEATURE_COLUMNS, usable_in_order
from egolake.study.labels.spans import label_at
from egolake.vision.context.step import photo_contexts

PHOTO_COLUMNS = ("day", "photo_id", "taken_at", "is_usable")
COLUMNS = ["photo_id", "taken_at", "answer", "embedding"]
ReadDay = Callable[[str, Sequence[str], date], pd.DataFrame]
"""Gives those columns of a table, for one day of the participant."""


def labelled_photos(photos: pd.DataFrame, labels: pd.DataFrame, read: ReadDay) -> pd.DataFrame:
    """One participant's photos that have an embedding of their own, and a label.

    A label that covers no such photo gives its middle photo, with the embedding that the nightly
    job estimates for it.
    """
    photos = usable_in_order(photos)
    numbers = label_at(photos["taken_at"], labels.assign(value=np.arange(len(labels))))
    photos = photos.assign(label=numbers, answer=label_at(photos["taken_at"], labels))
    parts = []
    for day, rows in photos[photos["day"].isin(photos["day"][numbers.notna()])].groupby("day"):
        contexts = read("contexts", FEATURE_COLUMNS["contexts"], day)
        labelled = rows.dropna(subset="answer")
        parts.append(embedded := labelled.merge(contexts, on="photo_id"))
        rest = labelled[~labelled["label"].isin(embedded["label"])]
        if len(rest) and len(contexts):
            middles = [own[len(own) // 2] for own in rest.groupby("label").groups.values()]
            estimates = photo_contexts(
                rows, read("scenes", FEATURE_COLUMNS["scenes"], day), contexts
            )
            assert estimates is not None
            found = estimates[rows.index.get_indexer(middles)]
            parts.append(rows.loc[middles].assign(embedding=list(found)))
    parts = [part[COLUMNS] for part in parts if len(part)]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=COLUMNS)
