"""Matches a label file to the lake's photos, and stores what matches."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.study.labels.anchors import anchored
from egolake.study.labels.files import LabelFile, WrittenRow
from egolake.study.labels.matching import Photos, Unmatched, shown_time
from egolake.study.labels.rows import Label, label_rows
from egolake.study.load import stored_zones
from egolake.study.participant import matching_ids


@dataclass
class Matches:
    labels: list[Label] = field(default_factory=list)
    matched: int = 0
    unmatched: dict[int, str] = field(default_factory=dict)
    """The reason, by line."""
    left_out: int = 0
    """Non-wear, uncoded rows, and those that the mapping gives no value."""


def match_labels(
    lake: Lake, file: LabelFile, participant: str | None = None, coder_zone: tzinfo | None = None
) -> Matches:
    """`participant` stands for whoever the file names, if it names one at all."""
    zones = stored_zones(lake.read("participants"))
    withdrawn = lake.withdrawn()
    matches = Matches()
    for written, entries in _by_participant(file, participant, {*zones, *withdrawn}).items():
        found = matching_ids(written, {*zones, *withdrawn})
        if len(found) > 1:
            problem = f"participant {written!r} could be {' or '.join(found)}"
            raise file.sheet.error(entries[0].line, problem)
        if not found:
            reason = f"the lake has no participant {written!r}"
            matches.unmatched |= dict.fromkeys((entry.line for entry in entries), reason)
        elif found[0] in withdrawn:
            problem = f"participant {found[0]} has withdrawn; take their rows out"
            raise file.sheet.error(entries[0].line, problem)
        else:
            photos = Photos(lake, found[0], zones[found[0]])
            _Matcher(file, found[0], photos, coder_zone, matches).match(entries)
    return matches


def store_labels(lake: Lake, labels: list[Label], source: str, replace: bool) -> tuple[int, int]:
    """How many labels were added, and how many of this source's earlier ones were removed."""
    # In this order a span inside another wins, whatever the order of the rows.
    rows = label_rows(sorted(labels, key=_outer_first), source)
    if rows.empty:
        return 0, 0
    rows = pd.concat(
        anchored(own, _accepted_photos(lake, participant_id))
        for participant_id, own in rows.groupby("participant_id")
    )
    added, removed = lake.add("labels", rows), 0
    for participant_id in sorted(set(rows.participant_id)) if replace else ():
        old = lake.read("labels", participant_id, ["label_id", "source"])
        stale = old.label_id[(old.source == source) & ~old.label_id.isin(rows.label_id)].tolist()
        lake.remove("labels", participant_id, "label_id", stale)
        removed += len(stale)
    return added, removed


def _accepted_photos(lake: Lake, participant_id: str) -> pd.DataFrame:
    files = lake.read("files", participant_id, ["status", "photo_id", "taken_at"])
    return files[files.status == "accepted"]


def _outer_first(label: Label) -> tuple[float, float]:
    return label.started_at.timestamp(), -label.ended_at.timestamp()


def _by_participant(
    file: LabelFile, participant: str | None, known: Collection[str]
) -> dict[str, list[WrittenRow]]:
    entries = defaultdict(list)
    for entry in file.entries:
        entries[entry.participant].append(entry)
    if participant and len(entries) > 1:
        raise EgolakeError(f"{file.sheet.name} names several participants; omit --participant.")
    if not participant and "" in entries:
        # The Oxford browser names the file or its folder after the participant.
        path = Path(file.sheet.name).absolute()
        named = {
            each for name in (path.stem, path.parent.name) for each in matching_ids(name, known)
        }
        if len(named) != 1 or len(entries) > 1:
            raise EgolakeError(
                f"{file.sheet.name} does not say whose labels it has; give --participant, "
                "or a participant_id in every row."
            )
        participant = named.pop()
    return {participant: file.entries} if participant and entries else entries


@dataclass
class _Matcher:
    file: LabelFile
    participant_id: str
    photos: Photos
    coder_zone: tzinfo | None
    matches: Matches
    _said: dict[tuple[object, ...], tuple[str, int]] = field(default_factory=dict)

    def match(self, entries: list[WrittenRow]) -> None:
        if self.file.format == "oxford" and self.coder_zone is None:
            self._check_zone(entries)
        for entry in entries:
            try:
                if entry.unmapped:
                    raise Unmatched(f"the mapping has no rule for {entry.unmapped!r}")
                if entry.values:
                    self._label(entry)
                    self.matches.matched += 1
                else:
                    self.matches.left_out += 1
            except Unmatched as reason:
                self.matches.unmatched[entry.line] = str(reason)

    def _check_zone(self, entries: list[WrittenRow]) -> None:
        edges = [edge for entry in entries for edge in self._shown_span(entry)]
        if minutes := self.photos.better_shift(edges):
            raise EgolakeError(
                f"The times in {self.file.sheet.name} fit the photos only when moved by "
                f"{minutes / 60:+g} h; give --coder-timezone, the zone of the coder's computer."
            )

    def _label(self, entry: WrittenRow) -> None:
        photo_id = None
        if entry.photo:
            photo_id, start = self.photos.photo(entry.photo)
            end = start
        else:
            start, end = self._span(entry)
        face = (photo_id, *entry.point) if entry.point else (None, None, None)
        for kind, value in entry.values.items():
            earlier, line = self._said.setdefault((kind, start, end, face), (value, entry.line))
            # Photos that share a second can fall into two of a browser's rows.
            if earlier != value and self.file.format == "own":
                raise self.file.sheet.error(entry.line, f"line {line} says {earlier!r} of the same")
            self.matches.labels.append(Label(self.participant_id, kind, value, start, end, *face))
        if photo_id and entry.point and not self.photos.has_face(photo_id, entry.point):
            raise Unmatched(
                "no face was found at this point; kept, as another detector may find it"
            )

    def _span(self, entry: WrittenRow) -> tuple[datetime, datetime]:
        is_own = self.file.format == "own"
        span = self.photos.zones.span(*entry.span) if is_own else self._shown_span(entry)
        if span[1] < span[0]:
            raise self.file.sheet.error(entry.line, "end is before start")
        if not is_own:
            return self.photos.span_by_camera_clock(*span)
        self.photos.require_within(span)
        return span

    def _shown_span(self, entry: WrittenRow) -> tuple[datetime, datetime]:
        start, end = (shown_time(at, self.photos.zones, self.coder_zone) for at in entry.span)
        return start, end
