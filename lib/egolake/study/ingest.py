"""Accounts for every delivered file, and gives each photo its identity, time and day.

`file_rows` gives each file a row. The checks here then compare a participant's rows with one
another, and with the study's dates, exclusions and holds.
"""

from datetime import date

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.lake.contracts import contracts
from egolake.study import file_rows
from egolake.study.cameras.roles import Role, role_of
from egolake.study.clock import reset_days
from egolake.study.duplicates import duplicates, small_copies
from egolake.study.exclusions import (
    excluded_files,
    excluded_pictures,
    follow_exclusions,
    spans_over,
)
from egolake.study.orientation import OrientationVote
from egolake.study.overlaps import impossible_times, overlap_warnings
from egolake.study.participant import Participant
from egolake.study.paths import cards_of, prefixes
from egolake.study.time_conflicts import NO_TIME_ZONE
from egolake.study.timeline import Timeline
from egolake.study.zones import local_days


def run(work: Work) -> Frames:
    participant: Participant = work.participant
    previous = work.tables.get("files", pd.DataFrame())
    previous = previous.reindex(columns=list(contracts()["files"].columns), copy=False)
    exclusions = work.tables.get("exclusions", pd.DataFrame())
    files = file_rows.read_folder(work.photos_root, participant, work.settings, previous)
    files["day"] = local_days(files.taken_at, files.utc_offset_minutes, participant.day_starts_at)
    _set_aside(files, "duplicate", duplicates(files))
    _set_aside(files, "preview", small_copies(files))
    _set_aside(files, "outside_study", _outside_study(files, participant))
    if not work.allow_emptied:
        _check_cards_remain(files, previous, exclusions, work.photos_root)
    _mark_excluded(files, exclusions, previous)
    _set_aside(files, "rejected", impossible_times(files))
    files["warning"] = files.warning.where(files.warning.notna(), overlap_warnings(files))
    _mark_held(files, participant)
    _check_time_zone(files)
    _find_orientations(files, previous, work)
    return {"files": files}


def _set_aside(files: pd.DataFrame, status: str, reasons: pd.Series) -> None:
    """These rows lose their day, so that adding or removing such a file redoes no later step."""
    if len(reasons):
        files.loc[reasons.index, ["status", "day"]] = status, None
        files.loc[reasons.index, "reason"] = reasons


def _outside_study(files: pd.DataFrame, participant: Participant) -> pd.Series:
    start, end = participant.study_start, participant.study_end
    days = files.day.dropna()
    distinct = days.unique()
    reasons = {d: f"taken after the study's end, {end}" for d in distinct if end and d > end}
    if start:
        reasons |= {d: f"taken before the study's start, {start}" for d in distinct if d < start}
    else:
        reasons |= dict.fromkeys(reset_days(files), "the camera's clock seems to have been reset")
    return days[days.isin(list(reasons))].map(reasons)


def _check_cards_remain(
    files: pd.DataFrame, previous: pd.DataFrame, exclusions: pd.DataFrame, photos_root: str
) -> None:
    """A card may move or lose some photos. One that loses them all may only be unmounted."""
    is_missing = previous.status.isin(["accepted"]) & ~previous.path.isin(files.path)
    if not is_missing.any():
        return
    missing = previous[is_missing & ~excluded_files(previous, exclusions)]
    photos = files.path[files.path.map(role_of).isin([Role.PICTURE, Role.VIDEO])]
    filled = {above for card in cards_of(photos).unique() for above in prefixes(card)}
    moved = missing.content_id.isin(files.content_id).groupby(cards_of(missing.path)).mean()
    if gone := [card for card, share in moved.items() if card not in filled and share < 0.5]:
        raise EgolakeError(
            f"The photos of {', '.join(gone[:3])} are gone from {photos_root}; "
            "mount them again, or pass --allow-emptied to drop their results."
        )


def _mark_excluded(files: pd.DataFrame, exclusions: pd.DataFrame, previous: pd.DataFrame) -> None:
    """Excluded photos keep their day, on which they count as not observed."""
    files["span_ids"] = None
    if exclusions.empty:
        return
    # A dry run has not stored which pictures the exclusions covered before.
    exclusions, _ = follow_exclusions(exclusions, previous, Timeline(previous))
    files["span_ids"] = spans_over(files, exclusions)
    may_be_analysed = files.status.isin(["accepted", "rejected"])
    for rows, reason in (
        (files.span_ids.notna(), "taken in an excluded span"),
        (excluded_pictures(files, exclusions), "the file is excluded"),
    ):
        files.loc[may_be_analysed & rows, ["status", "reason"]] = "excluded", reason


def _mark_held(files: pd.DataFrame, participant: Participant) -> None:
    if not (reviewed_until := date.min if participant.on_hold else participant.reviewed_until):
        return
    is_later = files.day.isin([day for day in files.day.dropna().unique() if day > reviewed_until])
    waiting = is_later & (files.status == "accepted")
    files.loc[waiting, ["status", "reason"]] = "held", "waiting for the participant's review"
    files.loc[is_later, "day"] = None


def _check_time_zone(files: pd.DataFrame) -> None:
    """Without it, these photos' hours and days would be wrong wherever local time is not UTC."""
    paths = files.path[files.status.isin(["accepted"]) & files.warning.isin([NO_TIME_ZONE])]
    if len(paths):
        raise EgolakeError(
            f"Photos such as {paths.iloc[0]} have their times in UTC, so the wearer's time zone is "
            "needed. Add a timezone, such as Europe/Madrid or UTC, to participants.csv, or set "
            "ingest.timezone for everyone."
        )


def _find_orientations(files: pd.DataFrame, previous: pd.DataFrame, work: Work) -> None:
    """Comes last, so that it opens no photo that is excluded or held."""
    is_accepted = files.status.isin(["accepted"])
    is_assumed = is_accepted & files.orientation.isna()
    files["orientation_assumed"] = is_assumed.where(is_accepted, None)
    photos = files.loc[is_assumed, ["path", "video_seconds", "camera", "taken_at", "day"]]
    photos["picture"] = _picture_ids(files)[is_assumed]
    tried = previous[previous.faces_upright.notna()]
    known = dict(zip(_picture_ids(tried), tried.faces_upright, strict=True))
    rows = dict(zip(photos.picture.tolist(), photos.index.tolist(), strict=True))

    def find_vote(picture: str) -> int:
        path, seconds = photos.path[rows[picture]], photos.video_seconds[rows[picture]]
        return work.tools(locate(work.photos_root) / path, None if pd.isna(seconds) else seconds)

    vote = OrientationVote(work.tools and find_vote, known)
    files.loc[is_assumed, "orientation"] = vote.orientations(photos)
    files["faces_upright"] = photos.picture.map(vote.votes).astype("Int32")


def _picture_ids(files: pd.DataFrame) -> pd.Series:
    """The frames of a video share its content id."""
    return files.content_id.where(files.video_seconds.isna(), files.photo_id)


STEP = Step(
    name="ingest",
    version=file_rows.VERSION,
    grain="participant",
    reads={"files": None, "exclusions": None},
    writes=("files",),
    run=run,
    section="ingest",
    reads_folder=True,
)
