"""Stores a file's labels, so that they apply and importing it again changes nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from egolake.lake.store import Lake
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import REVIEW, STATEMENT, Label, label_rows

_SUBJECT = ["kind", "photo_id", "point_x", "point_y"]
"""Labels override one another only where these are equal."""
_NEVER, _NOW = np.iinfo(np.int64).min, np.iinfo(np.int64).max


def store_labels(lake: Lake, labels: list[Label], source: str, replace: bool) -> tuple[int, int]:
    """How many labels were entered, and how many earlier ones `replace` removed.

    A label belongs to its coder and its file's name, whoever else has said the same.
    """
    # In this order a span inside another wins, whatever the order of the rows.
    rows = label_rows(sorted(dict.fromkeys(labels), key=_outer_first), source).assign(is_blind=True)
    new, superseded, removed = [], {}, 0
    for participant_id, own in rows.groupby("participant_id"):
        photos = _accepted_photos(lake, participant_id)
        old = lake.read("labels", participant_id).sort_values("entered_at")
        own, old = own.assign(says=_keys(own, STATEMENT)), old.assign(says=_keys(old, STATEMENT))
        is_ours = (old.source == source) & old.coder.fillna("").isin(own.coder.fillna(""))
        is_repeated = is_ours & old.says.isin(own.says)
        is_dropped = is_ours & ~is_repeated & replace
        # Importing an old file again, as for a late card, leaves later work in review standing.
        others = old[~is_repeated & ~is_dropped & (old.source != REVIEW)]
        due = own.loc[sorted(_rows_to_store(own, old[is_repeated], others, photos.taken_at))]
        new.append(anchored(due.drop(columns="says"), photos))
        superseded[participant_id] = old.label_id[is_dropped | (is_ours & old.says.isin(due.says))]
        removed += int(is_dropped.sum())
    added = lake.add("labels", pd.concat(new)) if new else 0
    for participant_id, ids in superseded.items():
        lake.remove("labels", participant_id, "label_id", ids.tolist())
    return added, removed


def _rows_to_store(
    rows: pd.DataFrame, stored: pd.DataFrame, others: pd.DataFrame, times: pd.Series
) -> Iterator[int]:
    """The rows that are not stored yet, or that a file has contradicted since they were."""
    stored_at = {row.says: row.entered_at.value for row in stored.itertuples()}
    said: dict[tuple, list[tuple[int, int, str, int]]] = {}
    for subject, start, end, row in _placed(others, times):
        said.setdefault(subject, []).append((start, end, row.value, row.entered_at.value))
    ours: dict[tuple, list] = {}
    for subject, *placed in _placed(rows, times):
        ours.setdefault(subject, []).append(placed)
    for subject, own in ours.items():
        low, high = min(start for start, _, _ in own), max(end for _, end, _ in own)
        values, since = np.full(high - low, None), np.full(high - low, _NEVER)
        for start, end, value, entered_at in said.get(subject, ()):
            span = slice(max(start - low, 0), max(end - low, 0))
            values[span], since[span] = value, entered_at
        for start, end, row in own:
            span, at = slice(start - low, end - low), stored_at.get(row.says)
            if at is None or ((since[span] > at) & (values[span] != row.value)).any():
                values[span], since[span] = row.value, _NOW
                yield row.Index


def _placed(rows: pd.DataFrame, times: pd.Series) -> Iterator[tuple]:
    starts, ends = times.searchsorted(rows.started_at), times.searchsorted(rows.ended_at, "right")
    return zip(_keys(rows, _SUBJECT), starts, ends, rows.itertuples(), strict=True)


def _keys(rows: pd.DataFrame, columns: list[str]) -> pd.Series:
    cells = rows[columns].astype(object)
    tuples = cells.where(cells.notna(), None).itertuples(index=False, name=None)
    return pd.Series(list(tuples), rows.index, object)


def _accepted_photos(lake: Lake, participant_id: str) -> pd.DataFrame:
    files = lake.read("files", participant_id, ["status", "photo_id", "taken_at"])
    return files[files.status == "accepted"].sort_values("taken_at")


def _outer_first(label: Label) -> tuple[float, float]:
    return label.started_at.timestamp(), -label.ended_at.timestamp()
