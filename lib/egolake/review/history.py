"""What has been entered for a wearer, and taking it back."""

from dataclasses import dataclass

import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.core.errors import EgolakeError
from egolake.lifestyle.activity.groups import without_group
from egolake.review.people import STATUS_NAMES
from egolake.review.wearer import Wearer
from egolake.social.people.corrections import unapplied
from egolake.study.labels.rows import REVIEW

ID_COLUMNS = {"labels": "label_id", "corrections": "correction_id", "exclusions": "exclusion_id"}
CORRECTION_NAMES = {**STATUS_NAMES, "merge": "merged", "split": "split"}
YES_NO_NAMES = {
    "interacting": ("interacting", "not interacting"),
    "present": ("was there", "was not there"),
}


@dataclass(frozen=True)
class Entry:
    """The rows that one act of a coder stored."""

    id: str
    entered_at: pd.Timestamp
    text: str
    about: str
    is_own: bool
    problem: str | None
    """Why a correction has no effect."""


def entries_among(wearer: Wearer, labels: pd.DataFrame) -> list[Entry]:
    """Those labels' entries, and all corrections and exclusions. The newest first."""
    corrections, exclusions = wearer.read("corrections"), wearer.read("exclusions")
    if wearer.sitting.is_blind:
        exclusions = exclusions[wearer.sitting.is_own(exclusions)]
    problems = wearer.keep("problems", None, lambda: unapplied(corrections, wearer.faces))
    problems = dict(zip(problems["entered_at"], problems["reason"], strict=True))
    entries = []
    for column, rows in zip(ID_COLUMNS.values(), (labels, corrections, exclusions), strict=True):
        rows = _of_review(rows)
        people = people_named(wearer, rows, "stored_id") if "photo_id" in rows else {}
        together: dict[pd.Timestamp, list[dict]] = {}
        for row in rows.assign(is_own=wearer.sitting.is_own).to_dict("records"):
            together.setdefault(row["entered_at"], []).append(row)
        for entered_at, own in together.items():
            is_own = own[0]["is_own"]
            about = [
                None if is_own else own[0]["coder"],
                ", ".join(people.get(entered_at, ())) if _is_about_people(own) else None,
                _when(wearer, own) if "started_at" in rows else None,
            ]
            entries.append(
                Entry(
                    id=min(row[column] for row in own),
                    entered_at=entered_at,
                    text=_text(own),
                    about=" · ".join(filter(None, about)),
                    is_own=is_own,
                    problem=problems.get(entered_at),
                )
            )
    # What has stopped applying would otherwise sink out of sight.
    return sorted(entries, key=lambda it: (bool(it.problem), it.entered_at), reverse=True)


def people_named(wearer: Wearer, rows: pd.DataFrame, column: str) -> dict[pd.Timestamp, list[str]]:
    """Whom each entry is about, by when it was entered."""
    if "side" in rows:
        rows = rows[(rows["side"] == 0) | (rows["kind"] == "split")]
    hits = faces_under(rows, wearer.faces[["photo_id", column, *BOX]])
    return {at: sorted(set(people)) for at, people in hits.groupby("entered_at")[column]}


def describe(row: dict) -> str:
    if "exclusion_id" in row:
        return "excluded"
    kind = row["kind"]
    if "correction_id" in row:
        return CORRECTION_NAMES[kind]
    if kind in YES_NO_NAMES:
        return YES_NO_NAMES[kind][row["value"] == "no"]
    if kind == "activity":
        return without_group(row["value"])
    return row["value"] if kind == "category" else f"{kind}: {row['value']}"


def undo(wearer: Wearer, entry_id: str, anyones: bool = False) -> None:
    """Deletes the entry's rows, so that whatever it overruled holds again."""
    for table, column in ID_COLUMNS.items():
        rows = _of_review(wearer.read(table))
        entry = rows[rows["entered_at"].isin(rows["entered_at"][rows[column] == entry_id])]
        if len(entry):
            if not (anyones or wearer.sitting.is_own(entry).all()):
                raise EgolakeError("That entry is another coder's.")
            wearer.lake.remove(table, wearer.id, column, set(entry[column]))
            return
    raise EgolakeError(f"{wearer.id} has no entry {entry_id} that can be undone.")


def _of_review(rows: pd.DataFrame) -> pd.DataFrame:
    """Imported labels and the study's own exclusions are not review's to take back."""
    return rows[rows["source"] == REVIEW] if "source" in rows else rows


def _text(rows: list[dict]) -> str:
    # Beside other rows, a split only keeps an edited interaction whole and apart.
    said = {describe(row) for row in rows if "label_id" not in row or row["kind"] != "split"}
    if len(said) > 1 and any(map(_says_alone, rows)):
        return "company and time alone"
    return ", ".join(sorted(said)) or "cut in two"


def _says_alone(row: dict) -> bool:
    return (row["kind"], row.get("value"), row["photo_id"]) == ("interacting", "no", None)


def _is_about_people(rows: list[dict]) -> bool:
    return all(row.get("photo_id") or row.get("kind") == "people" for row in rows)


def _when(wearer: Wearer, rows: list[dict]) -> str:
    start = wearer.local(min(row["started_at"] for row in rows))
    end = wearer.local(max(row["ended_at"] for row in rows))
    clocks = dict.fromkeys([f"{start:%H:%M}", f"{end:%H:%M}"])
    return f"{start.day} {start:%b} " + "\N{EN DASH}".join(clocks)
