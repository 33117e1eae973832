"""What the driver must know of a task's rows, found on the executor so that it never reads them."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from egolake.core.step import Frames, Work
from egolake.lake.contracts import contracts
from egolake.lake.receipts import DaySummary, FilesSummary
from egolake.lake.row_digests import day_digests
from egolake.study.orientation import undecided_cards
from egolake.study.time_conflicts import describe_warnings

# These change when a file is only touched, or sampled for its orientation, and its day does not.
_NOT_IN_DIGEST = ["size_bytes", "change_token", "header", "faces_upright", "reading_id", "warning"]


@dataclass
class TaskReport:
    """What one task adds to the run's summary and to the participant's receipts."""

    files_summary: FilesSummary | None = None
    new_files: int = 0
    analysed: int = 0
    failures: list[tuple[str, str]] = field(default_factory=list)
    """Path and reason of each file that could not be read."""


def summarise_files(files: pd.DataFrame) -> FilesSummary:
    if files.empty:
        return FilesSummary()
    dated = files[files.day.notna()].assign(participant_id="")
    rows = contracts()["files"].conform(dated).drop_columns(_NOT_IN_DIGEST)
    digests = day_digests(rows)
    times = dated[dated.status == "accepted"].groupby("day").taken_at.agg(["size", "min", "max"])
    days = {
        day: DaySummary(digest=f"{digests[str(day)]:x}", photos=photos, span=(first, last))
        for day, photos, first, last in times.itertuples()
    }
    return FilesSummary(
        days=days,
        statuses=Counter(files.status),
        cameras=sorted(files.camera.dropna().unique()),
        turned=int((files.orientation_assumed.eq(True) & files.orientation.ne(1)).sum()),
        undecided=undecided_cards(files),
        warnings=describe_warnings(files),
    )


def report_on(work: Work, outputs: Frames) -> TaskReport:
    found = TaskReport(analysed=len(work.analysed))
    if (files := outputs.get("files")) is not None:
        found.files_summary = summarise_files(files)
        if len(files):
            before = work.tables["files"]
            known = set(zip(before.path, before.change_token, strict=True))
            new = files[
                [file not in known for file in zip(files.path, files.change_token, strict=True)]
            ]
            rejected = new[new.status == "rejected"].drop_duplicates("path")
            found.new_files = len(rejected) + int((new.status == "accepted").sum())
            found.failures = [(row.path, row.reason) for row in rejected.itertuples()]
    if (photos := outputs.get("photos")) is not None:
        found.failures = [
            (row.path, row.unusable_reason)
            for row in photos.itertuples()
            if row.photo_id in work.analysed and str(row.unusable_reason).startswith("unreadable")
        ]
    return found
