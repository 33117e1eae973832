"""Matches a label file to the lake's photos."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.study.labels.files import LabelFile, WrittenRow
from egolake.study.labels.matching import Photos, Unmatched, shown_time
from egolake.study.labels.rows import REVIEW, Label, coder_name
from egolake.study.labels.spans import Span
from egolake.study.load import stored_zones
from egolake.study.participant import matching_ids


@dataclass
class Matches:
    """The labels that a file gives, and what became of its rows."""

    labels: list[Label] = field(default_factory=list)
    matched: int = 0
    unmatched: dict[int, str] = field(default_factory=dict)
    """The reason, by line."""
    left_out: int = 0
    """Non-wear, uncoded rows, and those that the mapping gives no value."""
    in_utc: list[str] = field(default_factory=list)
    """Participants whose times have no offset, but match their photos' times in UTC."""
    kept_on_photos: set[int] = field(default_factory=set)
    """Lines that were imported before, and whose times no longer name the photos they labelled."""


def match_labels(
    lake: Lake,
    file: LabelFile,
    participant: str | None = None,
    coder_zone: tzinfo | None = None,
    coder: str | None = None,
    afresh: bool = False,
) -> Matches:
    """`participant` replaces whoever the file names, and `coder` is for rows that name none.

    A row that was imported before keeps the photos that it labelled then, unless `afresh`.
    """
    file = _with_coders(file, coder, known_coders(lake))
    zones = stored_zones(lake.read("participants"))
    withdrawn = lake.withdrawn()
    matches = Matches()
    for written, rows in _by_participant(file, participant, {*zones, *withdrawn}).items():
        found = matching_ids(written, {*zones, *withdrawn})
        if len(found) > 1:
            problem = f"participant {written!r} could be {' or '.join(found)}"
            raise file.sheet.error(rows[0].line, problem)
        if not found:
            reason = f"the lake has no participant {written!r}"
            matches.unmatched |= dict.fromkeys((row.line for row in rows), reason)
        elif found[0] in withdrawn:
            problem = f"participant {found[0]} has withdrawn; take their rows out"
            raise file.sheet.error(rows[0].line, problem)
        else:
            photos = Photos(lake, found[0], zones[found[0]])
            stored = lake.read("labels", found[0])
            earlier = _EarlierImports(stored[:0] if afresh else stored, Path(file.sheet.name).name)
            _Matcher(file, found[0], photos, coder_zone, earlier, matches).match(rows)
    return matches


def known_coders(lake: Lake) -> list[str]:
    tables = (
        lake.read(name, columns=["coder"]) for name in ("labels", "corrections", "exclusions")
    )
    return list(dict.fromkeys(coder for rows in tables for coder in rows["coder"].dropna()))


def _with_coders(file: LabelFile, given: str | None, known: list[str]) -> LabelFile:
    names: dict[str, str] = {}
    for row in file.rows:
        if row.coder not in names:
            name = coder_name(row.coder or given, [*known, *names.values()]) or ""
            if given and coder_name(given, [name]) != name:
                raise file.sheet.error(row.line, f"the coder is {name!r}; leave out --coder")
            names[row.coder] = name
    return replace(file, rows=[replace(row, coder=names[row.coder]) for row in file.rows])


def _by_participant(
    file: LabelFile, participant: str | None, known: Collection[str]
) -> dict[str, list[WrittenRow]]:
    rows = defaultdict(list)
    for row in file.rows:
        rows[row.participant].append(row)
    if participant and len(rows) > 1:
        raise EgolakeError(f"{file.sheet.name} names several participants; omit --participant.")
    if not participant and "" in rows:
        # The Oxford browser names the file or its folder after the participant.
        path = Path(file.sheet.name).absolute()
        named = {
            each for name in (path.stem, path.parent.name) for each in matching_ids(name, known)
        }
        if len(named) != 1 or len(rows) > 1:
            raise EgolakeError(
                f"{file.sheet.name} does not say whose labels it has; give --participant, "
                "or a participant_id in every row."
            )
        participant = named.pop()
    return {participant: file.rows} if participant and rows else rows


def _as_utc(when: date | datetime | None) -> date | datetime | None:
    return when.replace(tzinfo=when.tzinfo or UTC) if isinstance(when, datetime) else when


class _EarlierImports:
    """Where the labels of rows that were imported before lie now."""

    def __init__(self, labels: pd.DataFrame, source: str) -> None:
        self._spans: dict[tuple[object, ...], set[Span]] = {}
        imported = labels[labels.source != REVIEW].fillna({"coder": ""})
        # A file that was saved again under another name is recognised too, but its own name wins.
        for _, rows in imported.groupby(imported.source == source):
            spans: dict[tuple[object, ...], set[Span]] = defaultdict(set)
            for row in rows.itertuples():
                for given in (row.written_span, (row.entered_start, row.entered_end)):
                    spans[row.coder, row.kind, given].add((row.started_at, row.ended_at))
            self._spans |= spans

    def spans(self, row: WrittenRow, kind: str, in_utc: Span | None = None) -> list[Span]:
        """A row is known by its times as written, or else by the instants that they mean."""
        for given in (row.written_span, in_utc):
            if given and (found := self._spans.get((row.coder, kind, given))):
                return sorted(found)
        return []


@dataclass
class _Matcher:
    """Matches one participant's rows."""

    file: LabelFile
    participant_id: str
    photos: Photos
    coder_zone: tzinfo | None
    earlier: _EarlierImports
    matches: Matches
    _said: dict[tuple[object, ...], tuple[str, int]] = field(default_factory=dict)
    _points: dict[int, tuple[str, int, int]] = field(default_factory=dict)

    def match(self, rows: list[WrittenRow]) -> None:
        if self.file.format == "own":
            rows = self._with_zone(rows)
        else:
            new = [row for row in rows if not any(self.earlier.spans(row, k) for k in row.values)]
            if any(row.values for row in new):
                self._check_browser_times(new)
        for row in rows:
            try:
                if row.unmapped:
                    raise Unmatched(f"the mapping has no rule for {row.unmapped!r}")
                if row.values:
                    self._label(row)
                    self.matches.matched += 1
                else:
                    self.matches.left_out += 1
            except Unmatched as reason:
                self.matches.unmatched[row.line] = str(reason)
        if self._points:
            columns = ["photo_id", "point_x", "point_y"]
            points = pd.DataFrame.from_dict(self._points, "index", columns=columns)
            lines = self.photos.without_face(points).index
            kept = "no face was found at this point; kept, as another detector may find it"
            self.matches.unmatched |= dict.fromkeys(lines, kept)
            self.matches.matched -= len(lines)

    def _check_browser_times(self, rows: list[WrittenRow]) -> None:
        """A browser writes the times of photos. Other times would label the wrong ones."""
        edges = [edge for row in rows for edge in self._shown_span(row)]
        if self.photos.lack_seconds(edges):
            raise EgolakeError(
                f"The times in {self.file.sheet.name} have lost their seconds, as happens when a "
                "spreadsheet saves a CSV file again. Import the file as the browser wrote it."
            )
        is_zone_assumed = self.file.format == "oxford" and self.coder_zone is None
        if is_zone_assumed and (minutes := self.photos.better_shift(edges)):
            raise EgolakeError(
                f"The times in {self.file.sheet.name} fit the photos only when moved by "
                f"{minutes / 60:+g} h; give --coder-timezone, the zone of the coder's computer."
            )

    def _with_zone(self, rows: list[WrittenRow]) -> list[WrittenRow]:
        if not self.photos.are_in_utc([edge for row in rows if row.start for edge in row.span]):
            return rows
        self.matches.in_utc.append(self.participant_id)
        return [replace(row, start=_as_utc(row.start), end=_as_utc(row.end)) for row in rows]

    def _label(self, row: WrittenRow) -> None:
        photo_id, at = self.photos.photo(row.photo) if row.photo else (None, None)
        face = (photo_id, *row.point) if photo_id and row.point else None
        for kind, value in row.values.items():
            spans = [(at, at)] if at and not row.start else self._spans(row, kind)
            said = (kind, spans[0], face, row.coder)
            earlier, line = self._said.setdefault(said, (value, row.line))
            # Photos that share a second can fall into two of a browser's rows.
            if earlier != value and self.file.format == "own":
                raise self.file.sheet.error(row.line, f"line {line} says {earlier!r} of the same")
            covered = spans
            if (kind, value) == ("split", "yes"):
                first = self.photos.first_within(spans[0])
                covered = [(first, first)]
            photo, x, y = face or (None, None, None)
            coder, written = row.coder or None, row.written_span
            self.matches.labels += [
                Label(self.participant_id, kind, value, start, end, photo, x, y, coder, written)
                for start, end in covered
            ]
        if face:
            self._points[row.line] = face

    def _spans(self, row: WrittenRow, kind: str) -> list[Span]:
        is_own = self.file.format == "own"
        stored = self.earlier.spans(
            row, kind, self.photos.zones.span(*row.span) if is_own else None
        )
        try:
            spans = self._spans_as_written(row)
        except Unmatched:
            if not stored:
                raise
            spans = []
        # A browser's row grows when a late card fills it, and a split is stored at its first photo.
        may_grow = not is_own or kind == "split"
        if all(
            any(a <= start and end <= b for a, b in spans) if may_grow else (start, end) in spans
            for start, end in stored
        ):
            return spans
        self.matches.kept_on_photos.add(row.line)
        return stored

    def _spans_as_written(self, row: WrittenRow) -> list[Span]:
        """A row of our own format names a time span; a browser's row, the photos that it showed."""
        is_own = self.file.format == "own"
        start, end = self.photos.zones.span(*row.span) if is_own else self._shown_span(row)
        if end < start:
            raise self.file.sheet.error(row.line, "end is before start")
        if is_own:
            self.photos.first_within((start, end))
            return [(start, end)]
        return self.photos.spans_shown(start, end if row.end else None, self._count(row))

    def _count(self, row: WrittenRow) -> int | None:
        """The Oxford browser adds each photo's number to its time, as milliseconds."""
        first, last = (edge.microsecond // 1000 for edge in row.span)
        return (last - first) % 1000 + 1 if self.file.format == "oxford" and first + last else None

    def _shown_span(self, row: WrittenRow) -> tuple[datetime, datetime]:
        start, end = (shown_time(at, self.photos.zones, self.coder_zone) for at in row.span)
        return start, end
