"""Stores a file's labels, so that they apply and importing it again changes nothing."""

import math
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from egolake.lake.store import Lake
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import REVIEW, STATEMENT, Label, label_rows

_SUBJECT = ["kind", "photo_id", "point_x", "point_y"]
"""Labels override one another only where these are equal."""


def store_labels(lake: Lake, labels: list[Label], source: str, replace: bool) -> tuple[int, int]:
    """How many labels were entered, and how many earlier ones `replace` removed.

    A label belongs to its coder and its file's name, whoever else has said the same.
    """
    # In this order a span inside another wins, whatever the order of the rows.
    rows = label_rows(sorted(dict.fromkeys(labels), key=_outer_first), source).assign(is_blind=True)
    new, superseded, removed = [], {}, 0
    for participant_id, own in rows.groupby("participant_id"):
        files = lake.read("files", participant_id, ["status", "photo_id", "taken_at"])
        photos = files[files.status == "accepted"].sort_values("taken_at")
        old = lake.read("labels", participant_id).sort_values("entered_at")
        own = own.assign(statement=_keys(own, STATEMENT))
        old = old.assign(statement=_keys(old, STATEMENT))
        is_ours = (old.source == source) & old.coder.fillna("").isin(own.coder.fillna(""))
        is_repeated = is_ours & old.statement.isin(own.statement)
        is_dropped = is_ours & ~is_repeated & replace
        # Importing an old file again, as for a late card, leaves later work in review standing.
        others = old[~is_repeated & ~is_dropped & (old.source != REVIEW)]
        due = own.loc[sorted(_rows_to_store(own, old[is_repeated], others, photos.taken_at))]
        new.append(anchored(due.drop(columns="statement"), photos))
        is_renewed = is_ours & old.statement.isin(due.statement)
        superseded[participant_id] = old.label_id[is_dropped | is_renewed]
        removed += int(is_dropped.sum())
    added = lake.add("labels", pd.concat(new)) if new else 0
    for participant_id, ids in superseded.items():
        lake.remove("labels", participant_id, "label_id", ids.tolist())
    return added, removed


def _rows_to_store(
    rows: pd.DataFrame, stored: pd.DataFrame, others: pd.DataFrame, times: pd.Series
) -> Iterator[int]:
    """The rows that are not stored yet, or that a file has contradicted since they were."""
    stored_at = {row.statement: row.entered_at.value for row in stored.itertuples()}
    # For each subject and photo: the value that applies, and when it was entered.
    applying: dict[tuple, dict[int, tuple[str, float]]] = defaultdict(dict)
    for row, subject, photos in _with_photos(others, times):
        applying[subject].update(dict.fromkeys(photos, (row.value, row.entered_at.value)))
    for row, subject, photos in _with_photos(rows, times):
        at, found = stored_at.get(row.statement), filter(None, map(applying[subject].get, photos))
        if at is None or any(since > at and value != row.value for value, since in found):
            applying[subject].update(dict.fromkeys(photos, (row.value, math.inf)))
            yield row.Index


def _with_photos(rows: pd.DataFrame, times: pd.Series) -> Iterator[tuple]:
    """Each label with its subject, and the positions in `times` of the photos that it covers."""
    starts, ends = times.searchsorted(rows.started_at), times.searchsorted(rows.ended_at, "right")
    return zip(rows.itertuples(), _keys(rows, _SUBJECT), map(range, starts, ends), strict=True)


def _keys(rows: pd.DataFrame, columns: list[str]) -> pd.Series:
    cells = rows[columns].astype(object)
    tuples = cells.where(cells.notna(), None).itertuples(index=False, name=None)
    return pd.Series(list(tuples), rows.index, object)


def _outer_first(label: Label) -> tuple[float, float]:
    return label.started_at.timestamp(), -label.ended_at.timestamp()
