"""The rows that people enter. Coders may go on during a run; those rows wait for the next one."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from egolake.lake.parquet import as_frame, by_participant
from egolake.lake.row_digests import row_hashes
from egolake.lake.store import Lake
from egolake.nightly.running.table_files import FilesByParticipant
from egolake.study.following import without_bookkeeping
from egolake.study.labels.sampled import is_moment_label
from egolake.study.labels.spans import Span

_EDGES = ("started_at", "ended_at")
_LABEL = ["participant_id", "kind", *_EDGES, "point_x", "is_blind", "source", "coder"]


class ManualEntries:
    """The labels, corrections and exclusions that a run uses, as files and as digests."""

    def __init__(self) -> None:
        self.files: dict[str, FilesByParticipant] = {}
        self.last_correction: dict[str, pd.Timestamp] = {}
        """By participant, when their newest correction was entered."""
        self._sums: dict[str, dict[str, int]] = {}
        self._applied_labels: dict[str, int] = {}
        self._labels: dict[tuple[str, str], tuple[np.ndarray, ...]] = {}
        """The starts, ends and hashes of each participant's labels of each kind."""

    def pin(self, lake: Lake, tables: Collection[str]) -> None:
        """Fixes the rows that the run uses to those that the tables have now."""
        for table in tables:
            stored = lake.table(table)
            files = stored.intact_files()
            self.files[table] = by_participant(files)
            rows = stored.scan(files, without_bookkeeping(stored.contract))
            hashes = row_hashes(rows)
            self._sums[table] = _sums(as_frame(rows.select(["participant_id"])), hashes)
            if table == "labels":
                self._pin_labels(as_frame(rows.select(_LABEL)), hashes, lake)
            elif table == "corrections":
                times = as_frame(rows.select(["participant_id", "entered_at"]))
                self.last_correction = times.groupby("participant_id")["entered_at"].max().to_dict()

    def _pin_labels(self, labels: pd.DataFrame, hashes: np.ndarray, lake: Lake) -> None:
        is_for_sample = np.zeros(len(labels), bool)
        owners = labels.groupby("participant_id").indices
        if len(labels):
            for name, moments in lake.read_intact("sampled_moments").groupby("participant_id"):
                if (at := owners.get(name)) is not None:
                    is_for_sample[at] = is_moment_label(labels.iloc[at], moments)
        labels, hashes = labels[~is_for_sample], hashes[~is_for_sample]
        self._applied_labels = _sums(labels, hashes)
        columns = (*(labels[e].astype("int64").to_numpy() for e in _EDGES), hashes)
        self._labels = {
            key: tuple(column[at] for column in columns)
            for key, at in labels.groupby(["participant_id", "kind"]).indices.items()
        }

    def digest(self, table: str, participant_id: str) -> int | None:
        return self._sums.get(table, {}).get(participant_id)

    def applied_digest(self, table: str, participant_id: str) -> int | None:
        """Without the labels that only answer sampled moments, since they change no result."""
        if table == "labels":
            return self._applied_labels.get(participant_id)
        return self.digest(table, participant_id)

    def labels(self, participant_id: str, kinds: Collection[str], span: Span | None) -> list[int]:
        """A digest for each kind of which the participant has labels that overlap the span."""
        found = []
        for kind in kinds:
            if (participant_id, kind) not in self._labels:
                continue
            starts, ends, hashes = self._labels[participant_id, kind]
            if span:
                first, last = (pd.Timestamp(edge).value for edge in span)
                hashes = hashes[(ends >= first) & (starts <= last)]
            found += [int(hashes.sum())] if len(hashes) else []
        return found


def _sums(rows: pd.DataFrame, hashes: np.ndarray) -> dict[str, int]:
    owners = rows.groupby("participant_id").indices
    return {str(name): int(hashes[at].sum()) for name, at in owners.items()}
