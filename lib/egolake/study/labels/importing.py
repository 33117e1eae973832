"""Matches a label file to the lake's photos."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import Sheet
from egolake.lake.store import Lake
from egolake.study.labels.browser_times import BrowserTimes
from egolake.study.labels.files import LabelFile, WrittenRow
from egolake.study.labels.matching import Photos, Unmatched
from egolake.study.labels.rows import REVIEW, Label, coder_name
from egolake.study.labels.spans import Span
from egolake.study.load import stored_zones
from egolake.study.participant import matching_id, matching_ids


@dataclass
class Matches:
    """The labels that a file gives, and what became of its rows."""

    labels: list[Label] = field(default_factory=list)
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
    _name_coders(file, coder, known_coders(lake))
    zones, withdrawn = stored_zones(lake.read("participants")), lake.withdrawn()
    matches, known = Matches(), {*zones, *withdrawn}
    for written, rows in _by_participant(file, participant, known).items():
        with file.sheet.errors_at(rows[0].line):
            if (found := matching_id(written, known)) in withdrawn:
                raise ValueError(f"participant {found} has withdrawn; take their rows out")
        if found:
            stored = lake.read("labels", found)
            earlier = {} if afresh else _earlier_imports(stored, Path(file.sheet.name).name)
            photos = Photos(lake, found, zones[found])
            browser = BrowserTimes(photos, file, coder_zone) if file.browser else None
            _Matcher(file.sheet, photos, browser, earlier, matches).match(rows)
        else:
            reason = f"the lake has no participant {written!r}"
            matches.unmatched |= dict.fromkeys((row.line for row in rows), reason)
    return matches


def known_coders(lake: Lake) -> list[str]:
    tables = (
        lake.read(name, columns=["coder"]) for name in ("labels", "corrections", "exclusions")
    )
    return list(dict.fromkeys(coder for rows in tables for coder in rows["coder"].dropna()))


def _name_coders(file: LabelFile, given: str | None, known: list[str]) -> None:
    """Gives each row its coder, spelt as the lake spells them."""
    names: dict[str, str] = {}
    for row in file.rows:
        if row.coder not in names:
            name = coder_name(row.coder or given, [*known, *names.values()]) or ""
            if given and coder_name(given, [name]) != name:
                raise file.sheet.error(row.line, f"the coder is {name!r}; leave out --coder")
            names[row.coder] = name
        row.coder = names[row.coder]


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


def _earlier_imports(labels: pd.DataFrame, source: str) -> dict[tuple, set[Span]]:
    """Where imported labels lie now, by coder, kind and their span as written or as entered."""
    found: dict[tuple, set[Span]] = {}
    imported = labels[labels.source != REVIEW].fillna({"coder": ""})
    # A file that was saved again under another name is recognised too, but its own name wins.
    for _, rows in imported.groupby(imported.source == source):
        spans = defaultdict(set)
        for row in rows.itertuples():
            for given in (row.written_span, (row.entered_start, row.entered_end)):
                spans[row.coder, row.kind, given].add((row.started_at, row.ended_at))
        found |= spans
    return found


@dataclass
class _Matcher:
    """Matches one participant's rows. `browser` is None for a file in our own format."""

    sheet: Sheet
    photos: Photos
    browser: BrowserTimes | None
    earlier: dict[tuple, set[Span]]
    matches: Matches
    _first_values: dict[tuple, tuple[str, int]] = field(default_factory=dict)
    _points: dict[int, tuple[str, int, int]] = field(default_factory=dict)

    def match(self, rows: list[WrittenRow]) -> None:
        if self.browser:
            new = [row for row in rows if not any(self._stored(row, kind) for kind in row.values)]
            if any(row.values for row in new):
                self.browser.check(new)
        elif self.photos.are_in_utc([edge for row in rows if row.start for edge in row.span]):
            self.matches.in_utc.append(self.photos.participant_id)
            for row in rows:
                row.start, row.end = _as_utc(row.start), _as_utc(row.end)
        for row in rows:
            try:
                if row.unmapped:
                    raise Unmatched(f"the mapping has no rule for {row.unmapped!r}")
                if row.values:
                    self._label(row)
                else:
                    self.matches.left_out += 1
            except Unmatched as reason:
                self.matches.unmatched[row.line] = str(reason)
        if self._points:
            kept = "no face was found at this point; kept, as another detector may find it"
            lines = self.photos.lines_without_face(self._points)
            self.matches.unmatched |= dict.fromkeys(lines, kept)

    def _label(self, row: WrittenRow) -> None:
        photo_id, at = self.photos.photo(row.photo) if row.photo else (None, None)
        face = (photo_id, *row.point) if photo_id and row.point else None
        for kind, value in row.values.items():
            spans = [(at, at)] if at and not row.start else self._spans(row, kind)
            subject = (kind, spans[0], face, row.coder)
            earlier, line = self._first_values.setdefault(subject, (value, row.line))
            # Photos that share a second can fall into two of a browser's rows.
            if earlier != value and not self.browser:
                raise self.sheet.error(row.line, f"line {line} says {earlier!r} of the same")
            if (kind, value) == ("split", "yes"):
                first = self.photos.first_within(spans[0])
                spans = [(first, first)]
            photo, x, y = face or (None, None, None)
            name, coder = self.photos.participant_id, row.coder or None
            self.matches.labels += [
                Label(name, kind, value, start, end, photo, x, y, coder, row.written_span)
                for start, end in spans
            ]
        if face:
            self._points[row.line] = face

    def _spans(self, row: WrittenRow, kind: str) -> list[Span]:
        """The spans as written, unless an earlier import of the row has moved with its photos."""
        stored = self._stored(row, kind)
        try:
            spans = self.browser.spans(row) if self.browser else [self._own_span(row)]
        except Unmatched:
            if not stored:
                raise
            spans = []
        # A browser's row grows when a late card fills it, and a split is stored at its first photo.
        may_grow = self.browser or kind == "split"
        if all(
            any(a <= start and end <= b for a, b in spans) if may_grow else (start, end) in spans
            for start, end in stored
        ):
            return spans
        self.matches.kept_on_photos.add(row.line)
        return sorted(stored)

    def _stored(self, row: WrittenRow, kind: str) -> set[Span]:
        """A row is known by its times as written, or else by the instants that they mean."""
        found = self.earlier.get((row.coder, kind, row.written_span))
        if not (found or self.browser):
            found = self.earlier.get((row.coder, kind, self.photos.zones.span(*row.span)))
        return found or set()

    def _own_span(self, row: WrittenRow) -> Span:
        start, end = self.photos.zones.span(*row.span)
        if end < start:
            raise self.sheet.error(row.line, "end is before start")
        self.photos.first_within((start, end))  # Raises if it has no photo.
        return start, end
