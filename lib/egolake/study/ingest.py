"""Accounts for every delivered file, and gives each photo its identity, time and day."""

from collections import defaultdict
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta

import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.study.cameras.cards import Cards, Item
from egolake.study.cameras.header import Header
from egolake.study.cameras.lenses import focal_length
from egolake.study.cameras.listing import Listed, list_files
from egolake.study.cameras.roles import Role, card_of, role_of
from egolake.study.cameras.stamp import TimeSource
from egolake.study.clock import CameraClock, reset_days
from egolake.study.exclusions import (
    excluded_files,
    excluded_pictures,
    follow_exclusions,
    spans_over,
)
from egolake.study.orientation import OrientationVote
from egolake.study.participant import Participant
from egolake.study.paths import prefixes
from egolake.study.timeline import Timeline
from egolake.study.zones import Zones, local_day

_TRUST = {source: rank for rank, source in enumerate(TimeSource)}
_REMEMBERED = (
    *("path", "size_bytes", "change_token", "header", "status", "content_id", "video_seconds"),
    *("photo_id", "taken_at", "utc_offset_minutes", "span_ids", "faces_upright"),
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
    previous = work.tables.get("files", pd.DataFrame()).reindex(columns=_REMEMBERED)
    exclusions = work.tables.get("exclusions", pd.DataFrame())
    cards = Cards(
        work.photos_root,
        list_files(work.photos_root, work.participant_id),
        _known_headers(previous),
        work.settings,
        participant.camera,
        participant.frame_interval_seconds,
    )
    items = list(cards.items())
    clock = CameraClock(participant, {item.file.path: item.stamp for item in items if item.stamp})
    zones = participant.zones
    rows = [_row(item, participant, clock, zones) for item in items]
    _mark_duplicates(rows)
    _mark_outside_study(rows, participant, clock)
    files = pd.DataFrame(
        {f.name: [getattr(row, f.name) for row in rows] for f in fields(Row)}, dtype=object
    )
    files["taken_at"] = pd.to_datetime(files.taken_at, utc=True)
    if not work.allow_emptied:
        _check_cards_remain(
            files, previous[~excluded_files(previous, exclusions)], work.photos_root
        )
    _mark_excluded(files, exclusions, previous)
    _mark_held(files, participant)
    _find_orientations(files, previous, work)
    return {"files": files}


def _known_headers(previous: pd.DataFrame) -> dict[Listed, Header]:
    known = {}
    for row in previous[previous.header.notna()].itertuples():
        is_timed_photo = pd.notna(row.photo_id) and pd.isna(row.video_seconds)
        has_served = row.status == "metadata" or (is_timed_photo and row.status != "outside_study")
        if header := Header.from_stored(row.header, has_served):
            known[Listed(row.path, row.size_bytes, row.change_token)] = header
    return known


def _row(item: Item, participant: Participant, clock: CameraClock, zones: Zones) -> Row:
    row = Row(
        *item.file, item.status, item.reason, item.camera, item.video_seconds, item.orientation
    )
    if item.header:
        row.content_id = item.header.content_id
        row.header = None if item.video_seconds else item.header.stored()
    if not (item.header and item.stamp and item.camera):
        return row
    row.camera_time = (item.stamp.wall + item.elapsed).isoformat(" ")
    row.time_source = item.stamp.source.value
    row.photo_id = digest(
        participant.participant_id, row.content_id, row.camera_time, row.video_seconds
    )
    if row.path in clock.doubts:
        row.set_aside("rejected", clock.doubts[row.path])
        return row
    row.taken_at = clock.instants[row.path] + item.elapsed
    local = zones.local(row.taken_at)
    row.day = local_day(local, participant.day_starts_at)
    row.utc_offset_minutes = (local.utcoffset() or timedelta(0)) // timedelta(minutes=1)
    size = item.header.width, item.header.height
    row.focal_px, row.focal_source = focal_length(
        item.camera, size, item.header.focal_35mm, participant.field_of_view
    )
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
    return (
        row.status != "accepted",
        trust,
        row.orientation is None,
        row.path.count("/"),
        len(row.path),
        row.path,
    )


def _mark_outside_study(rows: list[Row], participant: Participant, clock: CameraClock) -> None:
    start, end = participant.study_start, participant.study_end
    days = {row.path: row.day for row in rows if row.day}
    steps = [(days[a], days[b]) for a, b in clock.successive if a in days and b in days]
    invented = set() if start else reset_days([row.day for row in rows if row.day], steps)
    for row in rows:
        if row.day is None:
            continue
        if row.day in invented:
            row.set_aside("outside_study", "the camera's clock seems to have been reset")
        elif start and row.day < start:
            row.set_aside("outside_study", f"taken before the study's start, {start}")
        elif end and row.day > end:
            row.set_aside("outside_study", f"taken after the study's end, {end}")


def _check_cards_remain(files: pd.DataFrame, previous: pd.DataFrame, photos_root: str) -> None:
    """A card may move or lose some photos. One that loses all may just be unmounted."""
    missing = previous[(previous.status == "accepted") & ~previous.path.isin(files.path)]
    if missing.empty:
        return
    photos = (path for path in files.path if role_of(path) in (Role.PICTURE, Role.VIDEO))
    filled = {above for card in set(map(card_of, photos)) for above in prefixes(card)}
    moved = missing.content_id.isin(files.content_id).groupby(missing.path.map(card_of)).mean()
    if gone := [card for card, share in moved.items() if card not in filled and share < 0.5]:
        raise EgolakeError(
            f"The photos of {', '.join(gone[:3])} are gone from {photos_root}; "
            "mount them again, or pass --allow-emptied to drop their results."
        )


def _find_orientations(files: pd.DataFrame, previous: pd.DataFrame, work: Work) -> None:
    """Comes last, so that it opens no photo that is excluded or held."""
    is_accepted = files.status == "accepted"
    is_assumed = is_accepted & files.orientation.isna()
    files["orientation_assumed"] = is_assumed.where(is_accepted, None)
    files.loc[is_assumed, "orientation"] = 1
    photos = files[is_assumed].assign(picture=_picture_ids)
    known = previous.faces_upright.set_axis(_picture_ids(previous)).dropna().to_dict()
    places = dict(
        zip(photos.picture, zip(photos.path, photos.video_seconds, strict=True), strict=True)
    )

    def look(picture: str) -> int:
        path, video_seconds = places[picture]
        return work.tools(locate(work.photos_root) / path, video_seconds)

    turns = OrientationVote(work.tools and look, known)
    files.loc[photos.index, "orientation"] = turns.orientations(photos)
    files["faces_upright"] = photos.picture.map(turns.votes).astype("Int32")


def _picture_ids(files: pd.DataFrame) -> pd.Series:
    """The frames of a video share its content id."""
    return files.content_id.where(files.video_seconds.isna(), files.photo_id)


def _mark_excluded(files: pd.DataFrame, exclusions: pd.DataFrame, previous: pd.DataFrame) -> None:
    """Excluded photos keep their day, on which they count as not observed."""
    if len(exclusions):  # A dry run has not stored what they covered before.
        exclusions = follow_exclusions(exclusions, previous, Timeline(previous))
    files["span_ids"] = spans_over(files, exclusions)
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
