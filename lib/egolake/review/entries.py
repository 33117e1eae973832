"""Stores labels and exclusions. They name times, photos and points, so they outlive any id.

Each function that stores an entry returns the id by which it can be undone.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.label_kinds import find_kind
from egolake.review.wearer import Wearer
from egolake.study.exclusions import exclusion_rows, span_exclusion
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import REVIEW, Label, label_rows
from egolake.study.labels.spans import stretches


def label_span(wearer: Wearer, kind: str, value: str, first: str, last: str) -> str:
    """Labels the photos from `first` to `last`, which are photo ids."""
    return store(wearer, on_photos(wearer, kind, value, times_from(wearer, first, last)))


def exclude(wearer: Wearer, first: str, last: str) -> str:
    times = times_from(wearer, first, last)
    row = span_exclusion(wearer.id, times.iloc[0], times.iloc[-1], wearer.files)
    # With an id of its own, undoing it cannot lift a participant's exclusion of the same span.
    row["exclusion_id"] = digest(row["exclusion_id"], REVIEW)
    wearer.lake.add("exclusions", exclusion_rows([row], REVIEW).assign(coder=wearer.session.coder))
    return row["exclusion_id"]


def on_photos(
    wearer: Wearer, kind: str, value: str, times: pd.Series, chosen: ArrayLike | None = None
) -> list[Label]:
    """Labels for the chosen photos, or for all. They do not cover long gaps between photos."""
    chosen = np.ones(len(times), bool) if chosen is None else np.asarray(chosen)
    return [
        Label(wearer.id, kind, value, run.iloc[0], run.iloc[-1])
        for _, together in times[chosen].groupby(np.cumsum(~chosen)[chosen])
        for run in stretches(together)
    ]


def store(wearer: Wearer, labels: list[Label]) -> str:
    """Stores the labels as one entry. The id is empty if there are none."""
    if not labels:
        return ""
    rows = anchored(entry_rows(wearer, labels), wearer.photos.reset_index())
    wearer.lake.add("labels", rows)
    return rows["label_id"].min()


def entry_rows(wearer: Wearer, labels: list[Label]) -> pd.DataFrame:
    """The labels as rows of one entry, with their values checked."""
    kinds, clean = wearer.session.settings.label_kinds(), []
    try:
        for label in labels:
            kind = find_kind(label.kind, kinds)
            value = kind.value(label.value)
            clean.append(replace(label, kind=kind.name, value=value, coder=wearer.session.coder))
    except ValueError as error:
        raise EgolakeError(f"The label's {error}.") from None
    rows = label_rows(clean, REVIEW)
    # Rows that share an `entered_at` are one entry, and are undone together.
    return rows.assign(entered_at=rows["entered_at"].max(), is_blind=wearer.session.is_blind)


def times_from(wearer: Wearer, first: str, last: str) -> pd.Series:
    """The times of all photos from one to the other."""
    start, end = sorted(wearer.photo(photo_id)["taken_at"] for photo_id in (first, last))
    times = wearer.photos["taken_at"]
    return times[times.between(start, end)]
