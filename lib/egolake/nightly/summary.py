"""What a run did: for the person at the terminal, and for the `runs` table."""

from dataclasses import dataclass, field
from datetime import date

SHOWN_FAILURES = 10
# One bad file among a night's two is not an outage.
FEWEST_FAILURES = 10


@dataclass
class Summary:
    step_units: dict[str, int] = field(default_factory=dict)
    step_seconds: dict[str, float] = field(default_factory=dict)
    participants: set[str] = field(default_factory=set)
    days: set[tuple[str, date]] = field(default_factory=set)
    photos: int = 0
    new_files: int = 0
    failures: list[tuple[str, str]] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_first: bool = False

    @property
    def mostly_failed(self) -> bool:
        failed = len(self.failures)
        tried = max(self.new_files, self.photos)
        return failed > tried / 2 and (failed >= FEWEST_FAILURES or self.is_first)

    def describe(self) -> str:
        if self.step_units:
            steps = ", ".join(f"{step} {units:,}" for step, units in self.step_units.items())
            lines = [
                f"Analysed {count(self.photos, 'photo')}; updated {count(len(self.days), 'day')} "
                f"of {count(len(self.participants), 'participant')} "
                f"in {sum(self.step_seconds.values()):.0f} s.",
                f"Units redone: {steps}.",
            ]
        else:
            lines = ["Nothing new: the lake is up to date."]
        if self.failures:
            lines.append(f"Could not read {count(len(self.failures), 'file')}:")
            lines += [f"  {path}: {reason}" for path, reason in self.failures[:SHOWN_FAILURES]]
            if len(self.failures) > SHOWN_FAILURES:
                lines.append("  The `files` and `photos` tables list them all.")
        return "\n".join(lines + self.notes)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
