"""What a run did: for the person at the terminal, for programs, and for the `runs` table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import pandas as pd

from egolake.core.words import counted
from egolake.lake.tables import Unit

if TYPE_CHECKING:
    from egolake.nightly.running.executor import TaskResult

MAX_SHOWN = 10
"""How many failures or warnings of one kind a summary lists."""
# Fewer unreadable files than this do not fail a run, however few files it had.
MIN_FAILURES = 10
_MAPS_OF_NUMBERS = {"step_seconds": float, "step_units": int, "table_versions": int}


@dataclass
class Summary:
    """The counts, failures and notes of one run."""

    run_id: str = field(default_factory=lambda: uuid4().hex)
    step_units: dict[str, int] = field(default_factory=dict)
    step_seconds: dict[str, float] = field(default_factory=dict)
    participants: set[str] = field(default_factory=set)
    days: set[tuple[str, date]] = field(default_factory=set)
    photos: int = 0
    new_files: int = 0
    failures: list[tuple[str, str]] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    found: str | None = None
    """A sentence on the results of the updated days."""
    is_first: bool = False
    error: str | None = None
    """Why the run failed, unless that is `mostly_failed`."""

    @property
    def mostly_failed(self) -> bool:
        failed = len(self.failures)
        tried = max(self.new_files, self.photos)
        return failed > tried / 2 and (failed >= MIN_FAILURES or self.is_first)

    @property
    def reason(self) -> str | None:
        unread = "Most of the files could not be read." if self.mostly_failed else None
        return self.error or unread

    @property
    def outcome(self) -> str:
        return "failed" if self.reason else "succeeded" if self.step_units else "unchanged"

    def add(self, step: str, results: Mapping[Unit, Sequence["TaskResult"]]) -> None:
        self.step_units[step] = self.step_units.get(step, 0) + len(results)
        self.participants |= {participant_id for participant_id, _ in results}
        self.days |= {(participant_id, day) for participant_id, day in results if day}
        for report in (part.report for parts in results.values() for part in parts):
            self.photos += report.analysed
            self.new_files += report.new_files
            self.failures += report.failures

    def counts(self) -> dict[str, Any]:
        """The summary as columns of the `runs` table."""
        return {
            "run_id": self.run_id,
            "outcome": self.outcome,
            "reason": self.reason,
            "participants": len(self.participants),
            "days": len(self.days),
            "photos": self.photos,
            "failed_files": len(self.failures),
            "step_units": self.step_units,
            "step_seconds": {step: round(took, 1) for step, took in self.step_seconds.items()},
            "versions": self.versions,
        }

    def describe(self) -> str:
        lines = []
        if self.step_units:
            lines.append(
                f"Analysed {counted(self.photos, 'photo')} and updated "
                f"{counted(len(self.days), 'day')} of "
                f"{counted(len(self.participants), 'participant')} "
                f"in {sum(self.step_seconds.values()):.0f} s."
            )
        elif not self.reason:
            lines.append("Nothing new: the lake is up to date.")
        if self.failures:
            lines.append(f"Could not read {counted(len(self.failures), 'file')}:")
            lines += [f"  {path}: {reason}" for path, reason in self.failures[:MAX_SHOWN]]
            if len(self.failures) > MAX_SHOWN:
                lines.append("  The `files` and `photos` tables list them all.")
        return "\n".join(lines + self.notes + ([self.found] if self.found else []))


def left_out_sentences(left_out: Mapping[str, str]) -> list[str]:
    names = sorted(left_out)
    sentences = [f"Could not update {name}: {left_out[name].rstrip('.')}." for name in names]
    if unshown := names[MAX_SHOWN:]:
        return [*sentences[:MAX_SHOWN], f"Also not updated: {first_few(unshown)}."]
    return sentences


def first_few(names: list[str]) -> str:
    """The first five names, and how many more there are."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def with_numbers(rows: pd.DataFrame) -> pd.DataFrame:
    """Converts the maps of numbers from the table `runs`, which stores their values as text."""

    def converted(cell: Any, number: type) -> Any:
        return {key: number(text) for key, text in cell.items()} if isinstance(cell, dict) else cell

    maps = _MAPS_OF_NUMBERS.keys() & set(rows)
    return rows.assign(
        **{name: rows[name].apply(converted, args=(_MAPS_OF_NUMBERS[name],)) for name in maps}
    )
