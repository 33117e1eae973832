"""Accounts for every delivered file, and gives each photo its identity, time and day."""

from collections import defaultdict
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta

import pandas as pd

from egolake.core.digest import digest
from egolake.core.step import Frames, Step, Work
from egolake.study.cameras.cards import Cards, Item
from egolake.study.cameras.header import Header
from egolake.study.cameras.lenses import focal_length
from egolake.study.cameras.listing import Listed, list_files
from egolake.study.cameras.stamp import TimeSource
from egolake.study.clock import CameraClock, reset_days
from egolake.study.exclusions import excluded_pictures, spans_over
from egolake.study.participant import Participant
from egolake.study.zones import local_day

_TRUST = {source: rank for rank, source in enumerate(TimeSource)}
_REMEMBERED = (
    *("path", "size_bytes", "change_token", "header", "status", "content_id", "video_seconds"),
    *("photo_id", "time_source", "taken_at", "span_ids"),
)


@dataclass(slots=True)
class Row:
    path: str
    size_bytes: int
    change_token: str
    status: str
    reason: str | None
    camera: str | None
    video_seconds: float | None
    orientation: int | None
    header: str | None = None
    content_id: str | None = None
    photo_id: str | None = None
    camera_time: str | None = None
    time_source: str | None = None
    taken_at: datetime | None = None
    utc_offset_minutes: int | None = None
    day: date | None = None
    focal_px: float | None = None
    focal_source: str | None = None

    def set_aside(self, status: str, reason: str) -> None:
        """Without a day, the row leaves later steps' work as it was."""
        self.status, self.reason, self.day = status, reason, None


def run(work: Work) -> Frames:
    participant: Participant = work.participant
    cards = Cards(
        work.photos_root,
        list_files(work.photos_root, work.participant_id),
        _known_headers(work.tables.get("files")),
        work.settings,
        participant.camera,
        participant.frame_interval_seconds,
    )
    rows = _rows(cards, participant)
    _mark_duplicates(rows)
    _mark_outside_study(rows, participant)
    files = pd.DataFrame(
        {f.name: [getattr(row, f.name) for row in rows] for f in fields(Row)}, dtype=object
    )
    files["taken_at"] = pd.to_datetime(files.taken_at, utc=True)
    _mark_excluded(files, work.tables.get("exclusions", pd.DataFrame()), work.tables.get("files"))
    _mark_held(files, participant)
    files.loc[(files.status == "accepted") & files.orientation.isna(), "orientation"] = 1
    return {"files": files}


def _known_headers(previous: pd.DataFrame | None) -> dict[Listed, Header]:
    if previous is None or previous.empty:
        return {}
    read = previous[previous.header.notna()]
    columns = (read[name] for name in ("path", "size_bytes", "change_token", "header"))
    return {
        Listed(path, size, token): header
        for path, size, token, stored in zip(*columns, strict=True)
        if (header := Header.from_stored(stored))
    }


def _rows(cards: Cards, participant: Participant) -> list[Row]:
    clock, zones = CameraClock(participant), participant.zones
    rows = []
    for item in cards.items():
        row = _row(item)
        rows.append(row)
        if not (item.header and item.stamp and item.camera):
            continue
        row.camera_time = (item.stamp.wall + item.elapsed).isoformat(" ")
        row.time_source = item.stamp.source.value
        row.photo_id = digest(
            participant.participant_id, row.content_id, row.camera_time, row.video_seconds
        )
        row.taken_at = clock.instant(row.path, item.stamp) + item.elapsed
        local = zones.local(row.taken_at)
        row.day = local_day(local)
        row.utc_offset_minutes = (local.utcoffset() or timedelta(0)) // timedelta(minutes=1)
        size = item.header.width, item.header.height
        row.focal_px, row.focal_source = focal_length(
            item.camera, size, item.header.focal_35mm, participant.field_of_view
        )
    return rows


def _row(item: Item) -> Row:
    row = Row(
        *item.file, item.status, item.reason, item.camera, item.video_seconds, item.orientation
    )
    if item.header:
        row.content_id = item.header.content_id
        row.header = None if item.video_seconds else item.header.stored()
    return row


def _mark_duplicates(rows: list[Row]) -> None:
    """The same picture is two photos only at two times from the same kind of source.

    A copy that was renamed or parted from its log has a worse source of time, or none.
    """
    by_content = defaultdict(list)
    for row in rows:
        if row.content_id and row.status in ("accepted", "rejected"):
            by_content[row.content_id].append(row)
    for copies in by_content.values():
        if len(copies) == 1:
            continue
        best, *others = sorted(copies, key=_preference)
        if best.status != "accepted":
            continue
        originals = {best.photo_id: best}
        for row in others:
            is_comparable = row.time_source == best.time_source
            # A video is one recording, whatever start its copy is given.
            if row.video_seconds is not None:
                is_comparable = row.path == best.path
            original = originals.setdefault(row.photo_id, row) if is_comparable else best
            if original is not row:
                row.set_aside("duplicate", f"the same picture as {original.path}")


def _preference(row: Row) -> tuple[object, ...]:
    trust = _TRUST[TimeSource(row.time_source)] if row.time_source else len(_TRUST)
    return trust, row.orientation is None, row.path.count("/"), len(row.path), row.path


def _mark_outside_study(rows: list[Row], participant: Participant) -> None:
    start, end = participant.study_start, participant.study_end
    invented = set() if start else reset_days([row.day for row in rows if row.day])
    for row in rows:
        if row.day is None:
            continue
        if row.day in invented:
            row.set_aside("outside_study", "the camera's clock seems to have been reset")
        elif start and row.day < start:
            row.set_aside("outside_study", f"taken before the study's start, {start}")
        elif end and row.day > end:
            row.set_aside("outside_study", f"taken after the study's end, {end}")


def _mark_excluded(
    files: pd.DataFrame, exclusions: pd.DataFrame, previous: pd.DataFrame | None
) -> None:
    """Excluded photos keep their day, on which they count as not observed."""
    files["span_ids"] = spans_over(files, exclusions, previous)
    is_open = files.status.isin(["accepted", "rejected"])
    for rows, reason in (
        (files.span_ids.notna(), "taken in an excluded span"),
        (excluded_pictures(files, exclusions), "the file is excluded"),
    ):
        files.loc[is_open & rows, ["status", "reason"]] = "excluded", reason


def _mark_held(files: pd.DataFrame, participant: Participant) -> None:
    reviewed_until = date.min if participant.on_hold else participant.reviewed_until or date.max
    is_later = files.day.map(lambda day: day is not None and day > reviewed_until).astype(bool)
    waiting = is_later & (files.status == "accepted")
    files.loc[waiting, ["status", "reason"]] = "held", "waiting for the participant's review"
    files.loc[is_later, "day"] = None


STEP = Step(
    name="ingest",
    version=2,
    grain="participant",
    reads={"files": _REMEMBERED, "exclusions": None},
    writes=("files",),
    run=run,
    section="ingest",
    reads_folder=True,
)
