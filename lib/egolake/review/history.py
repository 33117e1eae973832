"""What has been entered for a wearer, and taking it back."""

from dataclasses import dataclass

import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.core.errors import EgolakeError
from egolake.review.wearer import Wearer
from egolake.study.labels.rows import REVIEW

ID_COLUMNS = {"labels": "label_id", "corrections": "correction_id", "exclusions": "exclusion_id"}
MOST_ENTRIES = 50
CORRECTION_NAMES = {
    "not_a_person": "not a person",
    "wearer": "the wearer",
    "person": "a real person",
    "merge": "one person",
    "split": "split",
}
INTERACTING_NAMES = {"yes": "interacting", "no": "not interacting"}


@dataclass(frozen=True)
class Entry:
    id: str
    entered_at: pd.Timestamp
    text: str
    about: str


def recent_entries(wearer: Wearer) -> list[Entry]:
    """The newest first."""
    tables = {table: _own_rows(wearer, table) for table in ID_COLUMNS}
    moments = sorted({moment for rows in tables.values() for moment in rows["entered_at"].unique()})
    entries = []
    for table, rows in tables.items():
        rows = rows[rows["entered_at"].isin(moments[-MOST_ENTRIES:])]
        people = people_named(wearer, rows) if "photo_id" in rows else {}
        for row in rows.drop_duplicates("entered_at").to_dict("records"):
            named = people.get(row["entered_at"], ())
            about = [", ".join(named), _when(wearer, row) if "started_at" in row else ""]
            entries.append(
                Entry(
                    id=row[ID_COLUMNS[table]],
                    entered_at=row["entered_at"],
                    text=describe(row),
                    about=" · ".join(filter(None, about)),
                )
            )
    return sorted(entries, key=lambda entry: entry.entered_at, reverse=True)


def people_named(wearer: Wearer, rows: pd.DataFrame) -> dict[pd.Timestamp, tuple[str, ...]]:
    """Whom each entry points at now, by when it was entered."""
    people: dict[pd.Timestamp, tuple[str, ...]] = {}
    hits = faces_under(rows, wearer.faces[["photo_id", "person_id", *BOX]])[
        ["person_id", "entered_at"]
    ].drop_duplicates()
    for person_id, entered_at in sorted(hits.itertuples(index=False, name=None)):
        people[entered_at] = (*people.get(entered_at, ()), person_id)
    return people


def describe(row: dict) -> str:
    if "exclusion_id" in row:
        return "excluded"
    if "correction_id" in row:
        return CORRECTION_NAMES[row["kind"]]
    if row["kind"] == "interacting":
        return INTERACTING_NAMES[row["value"]]
    return f"cohesion {row['value']}" if row["kind"] == "cohesion" else row["value"]


def undo(wearer: Wearer, entry_id: str) -> None:
    """Deletes the entry's rows, so that whatever it overruled holds again."""
    for table, column in ID_COLUMNS.items():
        rows = _own_rows(wearer, table)
        entry = rows[rows["entered_at"].isin(rows["entered_at"][rows[column] == entry_id])]
        if len(entry):
            wearer.lake.remove(table, wearer.id, column, set(entry[column]))
            return
    raise EgolakeError(f"{wearer.id} has no entry {entry_id} that can be undone.")


def _own_rows(wearer: Wearer, table: str) -> pd.DataFrame:
    """Imported labels and the study's own exclusions are not review's to take back."""
    rows = wearer.read(table)
    return rows[rows["source"] == REVIEW] if "source" in rows else rows


def _when(wearer: Wearer, row: dict) -> str:
    start, end = wearer.local(row["started_at"]), wearer.local(row["ended_at"])
    clocks = dict.fromkeys([f"{start:%H:%M}", f"{end:%H:%M}"])
    return f"{start.day} {start:%b} " + "\N{EN DASH}".join(clocks)
