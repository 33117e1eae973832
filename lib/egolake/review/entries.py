"""Stores and deletes coders' entries.

An entry is all the rows that one action stores. They share their `entered_at`, and the least of
their ids is the entry's. They name times, photos and points, and so outlive the pipeline's ids.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

import pandas as pd
from pydantic import Field

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.label_kinds import find_kind
from egolake.review.wearer import CodingSession, Wearer
from egolake.study.exclusions import exclusion_rows, span_exclusion
from egolake.study.labels.anchors import anchored
from egolake.study.labels.rows import REVIEW, Label, label_rows

ID_COLUMNS = {"labels": "label_id", "corrections": "correction_id", "exclusions": "exclusion_id"}
Text = Annotated[str, Field(max_length=200)]
"""A value that a coder may have typed."""


def store(wearer: Wearer, labels: list[Label], session: CodingSession | None = None) -> str:
    """Stores labels, by default in the wearer's session. The id is empty if there are none."""
    if not labels:
        return ""
    rows = anchored(entry_rows(session or wearer.session, labels), wearer.photos.reset_index())
    wearer.lake.add("labels", rows)
    return rows["label_id"].min()


def entry_rows(session: CodingSession, labels: list[Label]) -> pd.DataFrame:
    """The labels as rows of one entry, with their values checked."""
    kinds, clean = session.settings.label_kinds(), []
    try:
        for label in labels:
            kind = find_kind(label.kind, kinds)
            value = kind.value(label.value)
            clean.append(replace(label, kind=kind.name, value=value, coder=session.coder))
    except ValueError as error:
        raise EgolakeError(f"The label's {error}.") from None
    rows = label_rows(clean, REVIEW)
    return rows.assign(entered_at=rows["entered_at"].max(), is_blind=session.is_blind)


def exclude(wearer: Wearer, first: str, last: str) -> str:
    """Withholds the photos from one id to the other: here at once, and in the next run."""
    rows = span_exclusions(wearer.id, wearer.files, [wearer.span(first, last)], REVIEW)
    wearer.lake.add("exclusions", rows.assign(coder=wearer.session.coder))
    return rows["exclusion_id"].min()


def span_exclusions(
    participant_id: str, files: pd.DataFrame, spans: Iterable[Sequence[datetime]], source: str
) -> pd.DataFrame:
    """Rows of `exclusions` with new ids, so that undoing one lifts no other of the same span."""
    rows, now = [], datetime.now(UTC).isoformat()
    for start, end in spans:
        # Copies of a picture decide its anchor, but the other days' photos do not.
        pictures = files["content_id"][files["taken_at"].between(start, end)]
        row = span_exclusion(participant_id, start, end, files[files["content_id"].isin(pictures)])
        rows.append(row | {"exclusion_id": digest(row["exclusion_id"], source, now)})
    return exclusion_rows(rows, source)


def delete_entry(wearer: Wearer, entry_id: str, anyones: bool = False) -> tuple[str, pd.DataFrame]:
    """Whatever the entry overrode then applies again. Returns its table and its rows."""
    table, rows = find_entry(wearer, entry_id)
    if not (anyones or wearer.session.is_own(rows).all()):
        raise EgolakeError("That entry is another coder's.")
    wearer.lake.remove(table, wearer.id, ID_COLUMNS[table], set(rows[ID_COLUMNS[table]]))
    return table, rows


def find_entry(wearer: Wearer, entry_id: str) -> tuple[str, pd.DataFrame]:
    """The entry's table, and its rows there."""
    for table, column in ID_COLUMNS.items():
        rows = made_in_review(wearer.labels if table == "labels" else wearer.read(table))
        entry = rows[rows["entered_at"].isin(rows["entered_at"][rows[column] == entry_id])]
        if len(entry):
            return table, entry
    raise EgolakeError(f"{wearer.id} has no entry {entry_id} that can be undone.")


def made_in_review(rows: pd.DataFrame) -> pd.DataFrame:
    """Without imported labels and the study's own exclusions, which a coder cannot undo."""
    return rows[rows["source"] == REVIEW] if "source" in rows else rows
