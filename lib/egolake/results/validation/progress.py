"""How far the samples are coded, and what is left to do."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from egolake.core.words import counted
from egolake.results.validation.day_sample import LEAST_CODED
from egolake.results.validation.evidence import CodedStudy
from egolake.results.validation.moment_sample import FEWEST_MOMENTS, USUAL_MOMENTS
from egolake.results.validation.sampling import SampleCounts
from egolake.results.validation.subjects import INTERACTING
from egolake.study.labels.rows import REVIEW

ASSUMED_SECONDS_PER_MOMENT = 8
LONGEST_PAUSE_SECONDS, FEWEST_TIMED = 120, 20
"""A longer wait between two answers is a break. The coders' own pace needs this many answers."""


@dataclass(frozen=True)
class Progress:
    """The state of the sample of days, and of each subject's sample of moments."""

    days: SampleCounts
    moments: dict[str, SampleCounts]
    seconds_per_moment: float | None
    """The coders' own pace in review, once it is known."""

    @property
    def has_sample(self) -> bool:
        return bool(self.days.n_drawn or self.moments)

    def coding_time(self, n_moments: int) -> str:
        minutes = n_moments * (self.seconds_per_moment or ASSUMED_SECONDS_PER_MOMENT) / 60
        if minutes >= 90:
            return f"about {minutes / 60:.1f} hours"
        return f"about {counted(max(round(minutes), 1), 'minute')}"


def progress_of(study: CodedStudy) -> Progress:
    subjects = study.answers.subjects
    moments = {name: study.moment_sample(name, subjects[name]).counts for name in study.sampled}
    days = study.day_sample(subjects[INTERACTING]).counts
    return Progress(days, moments, _seconds_per_moment(study))


def what_is_left(progress: Progress) -> Iterator[str]:
    """Sentences on where each sample stands, and what it still needs."""
    if not progress.has_sample:
        yield (
            f"No sample has been drawn. {sample_command(INTERACTING, USUAL_MOMENTS)} draws one, "
            f"which takes {progress.coding_time(USUAL_MOMENTS)} to code in `egolake review`."
        )
    if progress.days.n_drawn:
        to_do = (
            f"A day is coded when {LEAST_CODED:.0%} of its time is marked as interacting or not. "
            "`egolake review` lists the remaining days first."
        )
        yield from _state("The sample", "day", progress.days, to_do, "`egolake sample`")
    for name, counts in progress.moments.items():
        n_left = counts.n_drawn - counts.n_coded - counts.n_skipped
        to_do = (
            f"The other {n_left:,} will take {progress.coding_time(n_left)} in `egolake review`."
        )
        command = sample_command(name, counts.n_drawn)
        yield from _state(f"The sample for {name}", "moment", counts, to_do, command)


def sample_command(subject: str, size: int) -> str:
    name = f'"{subject}"' if " " in subject else subject
    return f"`egolake sample --moments {size}{f' --for {name}' if subject != INTERACTING else ''}`"


def _state(name: str, unit: str, counts: SampleCounts, to_do: str, command: str) -> Iterator[str]:
    skipped = f" and {counts.n_skipped:,} skipped" if counts.n_skipped else ""
    size = counted(counts.n_drawn, unit)
    yield f"{name} has {size}, {counts.n_coded:,} of them coded blind{skipped}."
    if counts.n_coded + counts.n_skipped < counts.n_drawn:
        yield to_do
    if unit == "moment" and counts.n_coded and not counts.n_used:
        yield f"Figures come once the first {FEWEST_MOMENTS} are coded."
    elif n_waiting := counts.n_coded - counts.n_used:
        yield f"{n_waiting:,} were coded out of order, and will count when the earlier ones are."
    if counts.needs_new_draw:
        yield f"Days have come in or dropped out since the draw, so run {command} again."


def _seconds_per_moment(study: CodedStudy) -> float | None:
    labels, key = study.answers.labels, ["participant_id", "taken_at"]
    labels = labels[(labels["source"] == REVIEW) & (labels["started_at"] == labels["ended_at"])]
    if labels.empty or study.drawn_moments.empty:
        return None
    answered = labels.rename(columns={"started_at": "taken_at"}).merge(study.drawn_moments[key])
    answered = answered.sort_values("entered_at").drop_duplicates([*key, "coder"])
    waits = answered.groupby("coder")["entered_at"].diff() / pd.Timedelta(seconds=1)
    waits = waits[waits.between(0, LONGEST_PAUSE_SECONDS, "right")]
    return float(waits.mean()) if len(waits) >= FEWEST_TIMED else None
