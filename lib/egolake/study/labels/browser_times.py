"""Finds the photos that a row from the Oxford or Doherty browser covers."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.study.cameras.stamp import TimeSource
from egolake.study.labels.files import LabelFile, WrittenRow
from egolake.study.labels.matching import Photos, Unmatched
from egolake.study.labels.spans import Span, stretches

_SHIFT_MINUTES = sorted(range(-24 * 60, 24 * 60 + 1, 30), key=abs)


class BrowserTimes:
    """One participant's photos, by the times that a browser shows for them.

    That is the camera's clock, except that a Narrative's UTC is shown as local time. The Oxford
    browser takes it for the coder's local time, converts it to UTC, and adds the photo's number as
    milliseconds.
    """

    def __init__(self, photos: Photos, file: LabelFile, coder_zone: tzinfo | None) -> None:
        self._zones, self._file, self._coder_zone = photos.zones, file, coder_zone
        rows = photos.accepted
        local = rows.taken_at.dt.tz_localize(None) + pd.to_timedelta(rows.utc_offset_minutes, "min")
        is_narrative = rows.time_source == TimeSource.NARRATIVE_PATH.value
        shown = pd.DatetimeIndex(pd.to_datetime(rows.camera_time).mask(is_narrative, local))
        self._taken_at = rows.taken_at.set_axis(shown).sort_index()

    def check(self, rows: Sequence[WrittenRow]) -> None:
        """A browser writes the times of photos. Other times would label the wrong ones."""
        times = pd.DatetimeIndex([edge for row in rows for edge in self._shown_span(row)]).unique()
        shown, name = pd.DatetimeIndex(self._taken_at.index).unique(), self._file.sheet.name
        in_a_photos_minute = times.isin(shown.floor("min")) | times.isin(shown.round("min"))
        if not any(times.second) and 2 * times.isin(shown).sum() < in_a_photos_minute.sum():
            raise EgolakeError(
                f"The times in {name} have lost their seconds, as happens when a spreadsheet saves "
                "a CSV file again. Import the file as the browser wrote it."
            )
        if self._file.browser == "oxford" and self._coder_zone is None:
            shifted = (times + pd.Timedelta(minutes=shift) for shift in _SHIFT_MINUTES)
            hits = [(shown.get_indexer(each) >= 0).mean() for each in shifted]
            if max(hits) > max(0.5, 2 * hits[0]):
                raise EgolakeError(
                    f"The times in {name} fit the photos only when moved by "
                    f"{_SHIFT_MINUTES[np.argmax(hits)] / 60:+g} h; give --coder-timezone, the zone "
                    "of the coder's computer."
                )

    def spans(self, row: WrittenRow) -> list[Span]:
        """The stretches of photos that the coder saw. A row with no end has only the first."""
        (start, end), shown = self._shown_span(row), self._taken_at
        if end < start:
            raise self._file.sheet.error(row.line, "end is before start")
        runs = stretches(shown.loc[start : end if row.end else None].sort_values())
        if not runs:
            raise Unmatched("no photo in this span")
        runs = runs if row.end else runs[:1]
        first, last = (edge.microsecond // 1000 for edge in row.span)
        # The photos' numbers tell how many the coder saw, less any thousands.
        seen, total = (last - first) % 1000 + 1, sum(map(len, runs))
        is_numbered = self._file.browser == "oxford" and first + last
        if is_numbered and len(runs) > 2 and total > seen and (total - seen) % 1000:
            # A card that came after the coding lies between the row's first and last photos.
            runs = [runs[0], runs[-1]]
            if sum(map(len, runs)) != seen:
                raise Unmatched("the lake has photos in this span that the coder did not see")
        return [(run.iloc[0], run.iloc[-1]) for run in runs]

    def _shown_span(self, row: WrittenRow) -> list[datetime]:
        zone = self._coder_zone
        local = (lambda at: at.astimezone(zone)) if zone else self._zones.local
        edges = (local(edge) if edge.tzinfo else edge for edge in row.span)
        return [edge.replace(tzinfo=None, microsecond=0) for edge in edges]
