"""Describes coders' entries in words: for a day's list of them, and after a save or an undo."""

from dataclasses import dataclass

import pandas as pd

from egolake.core.boxes import BOX, faces_under
from egolake.lifestyle.activity.groups import without_group
from egolake.review.entries import ID_COLUMNS, delete_entry, find_entry, made_in_review
from egolake.review.people import STATUS_NAMES
from egolake.review.wearer import Wearer
from egolake.social.people.corrected import unapplied

CORRECTION_NAMES = {**STATUS_NAMES, "merge": "merged", "split": "split"}
YES_NO_NAMES = {
    "interacting": ("interacting", "not interacting"),
    "present": ("was there", "was not there"),
}
MOST_PARTS = 3
"""An entry that says more different things than this is summarised."""


@dataclass(frozen=True)
class Entry:
    """What one action of a coder stored, in words."""

    id: str
    entered_at: pd.Timestamp
    text: str
    about: str
    """Which people and times it is about, and who entered it if that was someone else."""
    is_own: bool
    problem: str | None
    """Why a correction has no effect."""

    def __str__(self) -> str:
        return f"{self.text} ({self.about})" if self.about else self.text


def list_entries(wearer: Wearer, labels: pd.DataFrame) -> list[Entry]:
    """The entries of these labels, and all corrections and exclusions, newest first."""
    corrections, exclusions = wearer.stored("corrections"), wearer.stored("exclusions")
    if wearer.session.is_blind:
        exclusions = exclusions[wearer.session.is_own(exclusions)]
    problems = wearer.cached("problems", None, lambda: unapplied(corrections, wearer.faces))
    reasons = dict(zip(problems["entered_at"], problems["reason"], strict=True))
    entries = [
        entry
        for table, rows in zip(ID_COLUMNS, (labels, corrections, exclusions), strict=True)
        for entry in _described(wearer, table, made_in_review(rows), reasons)
    ]
    # Corrections that no longer apply come first, or nobody would see them.
    return sorted(entries, key=lambda it: (bool(it.problem), it.entered_at), reverse=True)


def saved(wearer: Wearer, entry_id: str) -> dict[str, str]:
    """The reply to a change. It describes the stored rows, and not the request."""
    if not entry_id:
        return {"entry": "", "message": "Nothing to change."}
    [entry] = _described(wearer, *find_entry(wearer, entry_id), {})
    return {"entry": entry_id, "message": f"Saved: {entry}"}


def undo(wearer: Wearer, entry: str) -> dict[str, str]:
    """Deletes one of this coder's entries, and says what that did."""
    table, rows = delete_entry(wearer, entry)
    if table == "exclusions":
        times = wearer.files.dropna(subset="photo_id").set_index("photo_id")["taken_at"]
        lifted = times.index[times.between(rows["started_at"].min(), rows["ended_at"].max())]
        shown = Wearer(wearer.lake, wearer.id, wearer.session).photos.index
        if hidden := len(lifted.difference(shown)):
            return {
                "message": f"The exclusion is lifted, but {hidden} of its photos are still hidden. "
                "They come back with the next run, unless something else withholds them."
            }
    return {"message": f"Undone: {_described(wearer, table, rows, {})[0]}"}


def people_named(wearer: Wearer, rows: pd.DataFrame, column: str) -> dict[pd.Timestamp, list[str]]:
    """The people whom each entry is about, by the time at which it was entered."""
    if "side" in rows:
        rows = rows[(rows["side"] == 0) | (rows["kind"] == "split")]
    if rows["photo_id"].isna().all():
        return {}
    hits = faces_under(rows, wearer.faces[["photo_id", column, *BOX]])
    return {at: sorted(set(people)) for at, people in hits.groupby("entered_at")[column]}


def describe(row: dict) -> str:
    """A few words for one row of labels, corrections or exclusions."""
    if "exclusion_id" in row:
        return "excluded"
    kind = row["kind"]
    if "correction_id" in row:
        return CORRECTION_NAMES.get(kind) or row["value"] or "no relationship"
    value = row["value"]
    if kind in YES_NO_NAMES:
        return YES_NO_NAMES[kind][value == "no"]
    if kind == "activity":
        return without_group(value)
    if kind in ("category", "social_context"):
        return value.replace("_", " ")
    return f"head count {value}" if kind == "people" else f"{kind}: {value}"


def _described(
    wearer: Wearer, table: str, rows: pd.DataFrame, problems: dict[pd.Timestamp, str]
) -> list[Entry]:
    people = people_named(wearer, rows, "stored_id") if "photo_id" in rows else {}
    together: dict[pd.Timestamp, list[dict]] = {}
    for row in rows.assign(is_own=wearer.session.is_own).to_dict("records"):
        together.setdefault(row["entered_at"], []).append(row)
    entries = []
    for entered_at, own in together.items():
        text, when = _summary(wearer, own)
        is_own, is_about_people = own[0]["is_own"], all(row.get("photo_id") for row in own)
        about = [
            None if is_own else own[0]["coder"],
            ", ".join(people.get(entered_at, ())) if is_about_people else None,
            when,
        ]
        entry_id = min(row[ID_COLUMNS[table]] for row in own)
        joined = " · ".join(filter(None, about))
        entries.append(Entry(entry_id, entered_at, text, joined, is_own, problems.get(entered_at)))
    return entries


def _summary(wearer: Wearer, rows: list[dict]) -> tuple[str, str | None]:
    """What the rows say, and when. A time range is given only for what holds throughout it."""
    if "correction_id" in rows[0]:
        return ", ".join(sorted(set(map(describe, rows)))), None
    start = wearer.local(min(row["started_at"] for row in rows))
    day = f"{start.day} {start:%b}"
    spans: dict[str, set[tuple[pd.Timestamp, pd.Timestamp]]] = {}
    for row in sorted(_worth_naming(rows), key=lambda row: (row["started_at"], describe(row))):
        spans.setdefault(describe(row), set()).add((row["started_at"], row["ended_at"]))
    if not spans:
        return "cut in two", f"{day} {start:%H:%M}"
    # Answers that cover the same spans are named together.
    parts: dict[frozenset, list[str]] = {}
    for text, own in spans.items():
        parts.setdefault(frozenset(own), []).append(text)
    said = [(", ".join(texts), _when(wearer, own)) for own, texts in parts.items()]
    if len(said) == 1:
        return said[0][0], f"{day} {said[0][1]}"
    if len(said) > MOST_PARTS:
        return "several answers", f"{day} {_when(wearer, frozenset().union(*parts))}"
    return "; ".join(f"{text} {when}" for text, when in said), day


def _worth_naming(rows: list[dict]) -> list[dict]:
    """Without the splits that go with an edit, and without what a social context implies."""
    if "label_id" not in rows[0]:
        return rows
    contexts = {(r["started_at"], r["ended_at"]) for r in rows if r["kind"] == "social_context"}
    return [
        row
        for row in rows
        if row["kind"] != "split"
        and not (row["kind"] == "interacting" and (row["started_at"], row["ended_at"]) in contexts)
    ]


def _when(wearer: Wearer, spans: frozenset) -> str:
    if len(spans) > 1:
        is_points = all(start == end for start, end in spans)
        return f"in {len(spans)} {'photos' if is_points else 'spans'}"
    [ends] = spans
    return "\N{EN DASH}".join(dict.fromkeys(f"{wearer.local(end):%H:%M}" for end in ends))
