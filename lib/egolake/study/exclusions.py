"""Rows of `exclusions`: how they are made, and which photos they keep out."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.study.cameras.listing import list_files
from egolake.study.cameras.opening import read_headers
from egolake.study.cameras.roles import Role, role_of
from egolake.study.labels.rows import REVIEW, span_text
from egolake.study.paths import PathIndex, folders_of, path_key, prefixes
from egolake.study.timeline import Anchor, Timeline, microseconds, read_anchors, write_anchors
from egolake.study.zones import Zones, end_of, start_of

Row = dict[str, Any]
COLUMNS = [
    "participant_id",
    "exclusion_id",
    "path",
    "content_ids",
    "started_at",
    "ended_at",
    "written_span",
    "photo_ids",
    "anchors",
]


class Widening(NamedTuple):
    """An exclusion into whose span a change of time has moved analysed photos."""

    participant_id: str
    exclusion_id: str
    photos: int


def span_exclusion(
    participant_id: str, started_at: datetime, ended_at: datetime, files: pd.DataFrame | None = None
) -> Row:
    """Given the participant's rows of `files`, it is anchored at once on the photos in the span."""
    started_at, ended_at = started_at.astimezone(UTC), ended_at.astimezone(UTC)
    if ended_at < started_at:
        raise ValueError("end is before start")
    timeline = Timeline(pd.DataFrame() if files is None else files)
    covered = timeline.between(microseconds(started_at), microseconds(ended_at))
    return {
        "participant_id": participant_id,
        "exclusion_id": digest(participant_id, started_at.isoformat(), ended_at.isoformat()),
        "started_at": started_at,
        "ended_at": ended_at,
        "photo_ids": sorted(timeline.photo_ids[covered]),
        "anchors": write_anchors(map(timeline.anchor, covered)),
    }


def typed_exclusion(
    participant_id: str,
    zones: Zones,
    start: date | datetime,
    end: date | datetime,
    files: pd.DataFrame | None = None,
) -> Row:
    """A span as a person typed it. Local times also hold under any time zone that is set later."""
    row = span_exclusion(participant_id, *zones.span(start, end), files)
    first, last = start_of(start), end_of(end)
    return row if first.tzinfo or last.tzinfo else row | {"written_span": span_text(first, last)}


def file_exclusion(participant_id: str, path: str, content_ids: Iterable[str | None]) -> Row:
    """`path` is a file or a folder, and starts with the participant's folder."""
    content_ids = sorted(set(filter(None, content_ids)))
    return {
        "participant_id": participant_id,
        "exclusion_id": digest(participant_id, path, content_ids),
        "path": path,
        "content_ids": content_ids,
    }


def exclusion_rows(rows: Iterable[Row], source: str) -> pd.DataFrame:
    """Ready for `lake.add`."""
    table = pd.DataFrame([[row.get(column) for column in COLUMNS] for row in rows], columns=COLUMNS)
    for column in ("started_at", "ended_at"):
        table[column] = pd.to_datetime(table[column], utc=True)
    return table.drop_duplicates("exclusion_id").assign(source=source, entered_at=datetime.now(UTC))


class FileFinder:
    """Makes one participant's exclusions from paths as people write them.

    It opens no file that an `earlier` row of `exclusions` names.
    """

    def __init__(self, photos_root: str, participant_id: str, earlier: Iterable[Row] = ()) -> None:
        self._photos_root, self._participant_id = photos_root, participant_id
        self._earlier = {row["path"]: row for row in earlier if _listed(row["content_ids"])}
        self._files = {file.path: file for file in list_files(photos_root, participant_id)}
        self._index = PathIndex([*self._files, *self._earlier])

    def exclusion(self, written: str) -> Row | None:
        """None if the participant has no such file. Raises ValueError if it is unclear which."""
        path = self._index.find(written)
        if path is None or path in self._earlier:
            return self._earlier.get(path)
        inside = [self._files[each] for each in self._index.files_at(path) if each in self._files]
        photos = [file for file in inside if role_of(file.path) in (Role.PICTURE, Role.VIDEO)]
        headers = read_headers(self._photos_root, photos, {}).values()
        return file_exclusion(self._participant_id, path, (each.content_id for each in headers))


def excluded_files(files: pd.DataFrame, exclusions: pd.DataFrame) -> pd.Series:
    """Which rows of `files` one participant's exclusions keep out."""
    return excluded_pictures(files, exclusions) | spans_over(files, exclusions).notna()


def excluded_pictures(files: pd.DataFrame, exclusions: pd.DataFrame) -> pd.Series:
    """The files that are named, or lie in a named folder, and every copy of their pictures."""
    exclusions = exclusions.reindex(columns=COLUMNS)
    pictures = {each for ids in exclusions.content_ids.dropna() for each in ids}
    for found in _pictures_under(files, exclusions.path.dropna()).values():
        pictures |= found
    return files.content_id.isin(pictures)


def spans_over(files: pd.DataFrame, exclusions: pd.DataFrame) -> pd.Series:
    """The ids of the excluded spans that cover each file's photo, or None."""
    spans = exclusions.reindex(columns=COLUMNS).dropna(subset="started_at")
    by_photo: dict[str, list[str]] = {}
    if len(spans):
        timeline = Timeline(files)
        for span in spans.sort_values("exclusion_id").to_dict("records"):
            covered = _photos_of(_anchors(span, files), timeline) | _in_span(span, timeline)
            for photo_id in timeline.photo_ids[list(covered)]:
                by_photo.setdefault(photo_id, []).append(span["exclusion_id"])
    return pd.Series(list(map(by_photo.get, files.photo_id.tolist())), files.index, object)


def follow_exclusions(
    exclusions: pd.DataFrame, files: pd.DataFrame, timeline: Timeline
) -> tuple[pd.DataFrame, list[Widening]]:
    """One participant's exclusions, each with all the pictures that it covers now added to it.

    No later change of a time or a path can then bring one of them back into the analysis.
    """
    rows, widened = exclusions.to_dict("records"), []
    pictures = _pictures_under(files, exclusions.path.dropna())
    for row in rows:
        if pd.notna(row["path"]):
            row["content_ids"] = sorted({*_listed(row["content_ids"]), *pictures[row["path"]]})
        elif len(timeline):
            if pd.isna(row["anchors"]) and row["source"] != REVIEW:  # From an earlier release.
                row["written_span"] = timeline.local_span(row["started_at"], row["ended_at"])
            anchors = list(timeline.renewed(_anchors(row, files)))
            added = sorted(_in_span(row, timeline) - _photos_of(anchors, timeline))
            row["anchors"] = write_anchors([*anchors, *map(timeline.anchor, added)])
            if moved_in := int(timeline.is_retimed[added].sum()):
                widened.append(Widening(row["participant_id"], row["exclusion_id"], moved_in))
    return pd.DataFrame(rows, columns=exclusions.columns), widened


def _in_span(span: Row, timeline: Timeline) -> set[int]:
    """The photos whose present times lie in it, in UTC or by the local times that were typed."""
    found = set(timeline.between(microseconds(span["started_at"]), microseconds(span["ended_at"])))
    if pd.notna(written := span["written_span"]):
        found.update(timeline.between_local(*map(datetime.fromisoformat, written.split("/"))))
    return found


def _anchors(span: Row, files: pd.DataFrame) -> list[Anchor]:
    if pd.notna(span["anchors"]):
        return read_anchors(span["anchors"])
    # A table that is restored from before an upgrade has no anchors. Its photos must stay out.
    marked = files.reindex(columns=["photo_id", "span_ids"]).dropna().itertuples(index=False)
    photo_ids = {photo_id for photo_id, span_ids in marked if span["exclusion_id"] in span_ids}
    return [Anchor(each, 0) for each in sorted({*photo_ids, *_listed(span["photo_ids"])})]


def _photos_of(anchors: Iterable[Anchor], timeline: Timeline) -> set[int]:
    return {at for anchor in anchors for at in timeline.find(anchor)}


def _pictures_under(files: pd.DataFrame, paths: Iterable[str]) -> dict[str, set[str]]:
    """For each path of a file or folder, the content ids of the files there."""
    by_key: dict[str, set[str]] = {path_key(path): set() for path in paths}
    if by_key:
        # Most folders hold nothing that is excluded, and are passed over whole.
        codes, folders = folders_of(files.path)
        parents = {key.rpartition("/")[0] for key in by_key}
        keys = map(path_key, folders)
        is_near = np.array([k in parents or bool(by_key.keys() & prefixes(k)) for k in keys], bool)
        near = files.loc[is_near[codes], ["path", "content_id"]]
        for path, content_id in near.dropna().to_numpy():
            for key in by_key.keys() & prefixes(path_key(path)):
                by_key[key].add(content_id)
    return {path: by_key[path_key(path)] for path in paths}


def _listed(cell: Any) -> list[str]:
    """A NULL list is read as None or NaN."""
    return list(cell) if np.ndim(cell) else []
