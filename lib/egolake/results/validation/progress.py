"""How far the samples are coded, and what is left to do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from egolake.core.words import counted
from egolake.results.validation.day_sample import LEAST_CODED, DaySample
from egolake.results.validation.evidence import Evidence, StudyCheck
from egolake.results.validation.moment_sample import FEWEST_MOMENTS, USUAL_MOMENTS, MomentSample
from egolake.results.validation.subjects import INTERACTING
from egolake.study.labels.rows import REVIEW

ASSUMED_SECONDS_PER_MOMENT = 8
LONGEST_PAUSE_SECONDS, FEWEST_TIMED = 120, 20
"""A longer wait between two answers is a break. The coders' own pace needs this many answers."""


@dataclass(frozen=True)
class SampleCounts:
    """The days or the moments of one sample."""

    n_drawn: int = 0
    n_coded: int = 0
    n_used: int = 0
    needs_new_draw: bool = False
    """Whether days have come in or dropped out, so that it no longer represents the cohort."""
    n_skipped: int = 0
    """The moments that coders passed over."""


@dataclass(frozen=True)
class Progress:
    """The state of the sample of days, and of each subject's sample of moments."""

    days: SampleCounts = SampleCounts()
    n_days_due: int = 0
    moments: dict[str, SampleCounts] = field(default_factory=dict)
    seconds_per_moment: float | None = None
    """The coders' own pace in review, once it is known."""

    def coding_time(self, n_moments: int) -> str:
        minutes = n_moments * (self.seconds_per_moment or ASSUMED_SECONDS_PER_MOMENT) / 60
        if minutes >= 90:
            return f"about {minutes / 60:.1f} hours"
        return f"about {counted(max(round(minutes), 1), 'minute')}"


def progress_of(study: StudyCheck, known: Sequence[Evidence] = ()) -> Progress:
    """`known` saves working out a subject's evidence a second time."""
    subjects, evidence = study.answers.subjects, {each.subject.name: each for each in known}
    sampled = sorted(subjects.keys() & set(study.drawn_moments["subject"]))
    for name in {INTERACTING, *sampled} - evidence.keys():
        evidence[name] = study.evidence(subjects[name])
    days, moments = evidence[INTERACTING].days, {}
    for name in sampled:
        sample = study.moments_drawn_for(name, subjects[name], evidence[name].rows)
        moments[name] = SampleCounts(*_counts(sample), sample.is_outgrown, sample.n_skipped)
    of_days = SampleCounts(*_counts(days), days.count("due") > 0)
    return Progress(of_days, days.count("due"), moments, _seconds_per_moment(study))


def what_is_left(progress: Progress) -> list[str]:
    """Sentences on where each sample stands, and what it still needs."""
    sentences = list(_of_days(progress))
    for name, counts in progress.moments.items():
        sentences += _of_moments(name, counts, progress)
    return sentences or [
        f"No sample has been drawn. `egolake sample --moments {USUAL_MOMENTS}` draws one, which "
        f"takes {progress.coding_time(USUAL_MOMENTS)} to code in `egolake review`."
    ]


def sample_command(subject: str, size: int) -> str:
    name = f'"{subject}"' if " " in subject else subject
    return f"`egolake sample --moments {size}{f' --for {name}' if subject != INTERACTING else ''}`"


def _counts(sample: DaySample | MomentSample) -> tuple[int, int, int]:
    return sample.count("drawn"), sample.count("coded"), sample.count("used")


def _of_moments(subject: str, counts: SampleCounts, progress: Progress) -> Iterator[str]:
    skipped = f" and {counts.n_skipped:,} skipped" if counts.n_skipped else ""
    yield (
        f"The sample for {subject} has {counted(counts.n_drawn, 'moment')}, "
        f"{counts.n_coded:,} of them coded blind{skipped}."
    )
    if n_left := counts.n_drawn - counts.n_coded - counts.n_skipped:
        yield f"The other {n_left:,} will take {progress.coding_time(n_left)} in `egolake review`."
    if counts.n_coded and not counts.n_used:
        yield f"Figures come once the first {FEWEST_MOMENTS} are coded."
    elif n_waiting := counts.n_coded - counts.n_used:
        yield f"{n_waiting:,} coded ones will count once more of those before them are coded."
    if counts.needs_new_draw:
        yield (
            "Many days have come in since the draw, so run "
            f"{sample_command(subject, counts.n_drawn)} again."
        )


def _of_days(progress: Progress) -> Iterator[str]:
    counts = progress.days
    if not counts.n_drawn:
        return
    n_days = counted(counts.n_drawn, "day")
    yield f"The sample has {n_days}, {counts.n_coded:,} of them coded blind."
    if counts.n_coded < counts.n_drawn:
        yield (
            f"A day is coded when {LEAST_CODED:.0%} of its time is marked as interacting or not. "
            "`egolake review` lists the remaining days first."
        )
    if n_waiting := counts.n_coded - counts.n_used:
        yield f"{n_waiting:,} coded ones will count once the days drawn before them are coded."
    if counts.needs_new_draw:
        yield (
            f"Days have come in or dropped out since the draw, and the sample lacks "
            f"{progress.n_days_due:,}: run `egolake sample` again."
        )


def _seconds_per_moment(study: StudyCheck) -> float | None:
    labels, key = study.answers.labels, ["participant_id", "taken_at"]
    labels = labels[(labels["source"] == REVIEW) & (labels["started_at"] == labels["ended_at"])]
    if labels.empty or study.drawn_moments.empty:
        return None
    answered = labels.rename(columns={"started_at": "taken_at"}).merge(study.drawn_moments[key])
    answered = answered.sort_values("entered_at").drop_duplicates([*key, "coder"])
    waits = answered.groupby("coder")["entered_at"].diff() / pd.Timedelta(seconds=1)
    waits = waits[waits.between(0, LONGEST_PAUSE_SECONDS, "right")]
    return float(waits.mean()) if len(waits) >= FEWEST_TIMED else None
