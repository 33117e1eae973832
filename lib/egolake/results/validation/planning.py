"""How much more coding an interval of a given width needs."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from egolake.core.statistics import FEWEST_PARTICIPANTS
from egolake.core.words import counted
from egolake.results.validation import moment_inference
from egolake.results.validation.day_inference import CodedDays, expected_widths
from egolake.results.validation.evidence import Evidence
from egolake.results.validation.moment_design import pick
from egolake.results.validation.moment_inference import CodedMoments
from egolake.results.validation.moment_sample import MOST_MOMENTS
from egolake.results.validation.progress import Progress, sample_command
from egolake.results.validation.subjects import INTERACTING

ASSUMED_WRONG = 0.15
"""Until it is measured: the share of an answer's time that the model misses, and that it adds."""
ASSUMED_SIZE, FEWEST_FOR_FORECAST, STEP = 4000, 50, 10


def coding_needed(
    evidence: Evidence, totals: pd.DataFrame, width: float, progress: Progress
) -> Iterator[str]:
    """Sentences, given the model's minutes by day and answer. The width is in minutes a day."""
    if evidence.days.days["participant_id"].nunique() < FEWEST_PARTICIPANTS:
        yield f"An interval needs valid days from {FEWEST_PARTICIPANTS} participants."
        return
    is_social = evidence.subject.name == INTERACTING
    of = "the cohort's social minutes a day" if is_social else "each answer's minutes a day"
    yield f"For an interval {width:g} minutes wide around {of}:"
    yield from _with_moments(
        evidence, totals, ["yes"] if is_social else list(totals), width, progress
    )
    if is_social:
        yield from _with_days(CodedDays.of(evidence.days.minutes("yes", totals)), width)


def _with_moments(
    evidence: Evidence, totals: pd.DataFrame, answers: list[str], width: float, progress: Progress
) -> Iterator[str]:
    forecasts = [_forecast(evidence, totals, answer) for answer in answers]

    def width_at(size: int) -> float:
        return max(forecast(size) for forecast in forecasts)

    n_used = len(evidence.moments.rows)
    sizes = range((n_used // STEP + 1) * STEP, MOST_MOMENTS + 1, STEP)
    enough = bisect_left(sizes, True, key=lambda size: width_at(size) <= width)
    if n_used >= FEWEST_FOR_FORECAST and width_at(n_used) <= width:
        yield "Sampled moments: it needs no more moments."
    elif enough == len(sizes):
        yield (
            "Sampled moments: it needs more participants. However many moments are coded, it "
            f"stays about {width_at(MOST_MOMENTS):.0f} wide, because people differ."
        )
    else:
        n_more = max(sizes[enough], FEWEST_FOR_FORECAST) - n_used
        counts = evidence.moments.counts
        size = counts.n_used + counts.n_skipped + n_more
        draw = sample_command(evidence.subject.name, size)
        yield (
            f"Sampled moments: it needs about {counted(n_more, 'more coded moment')}, which take "
            f"{progress.coding_time(n_more)}"
            + (f": {draw}." if size > counts.n_drawn else ". They are drawn already.")
        )
    if n_used < FEWEST_FOR_FORECAST:
        yield (
            f"  That assumes that the model misses {ASSUMED_WRONG:.0%} of the time and adds as "
            f"much. Ask again when {FEWEST_FOR_FORECAST} moments are coded."
        )


def _forecast(evidence: Evidence, totals: pd.DataFrame, answer: str) -> Callable[[int], float]:
    """The width of an answer's interval, by the number of moments coded."""
    days = evidence.days.days
    sample, minutes = evidence.moments.of_answer(answer, totals, days)
    n_days = days.groupby("participant_id").size().to_numpy()
    if len(sample.weight) < FEWEST_FOR_FORECAST or sample.n_participants < FEWEST_PARTICIPANTS:
        sample = _assumed_sample(minutes)

    def width(size: int) -> float:
        growth = size / len(sample.weight)
        _, low, high = moment_inference.corrected_mean(sample, minutes, n_days, growth)
        return high - max(low, 0)

    return width


def _assumed_sample(minutes: np.ndarray) -> CodedMoments:
    random = np.random.default_rng(0)
    counts = np.ceil(minutes).astype(int) + np.array([0, 1])
    who, stratum, _, chance = pick(counts, random.random(counts.shape), ASSUMED_SIZE)
    found, other = counts.sum(axis=0)
    wrong = np.where(stratum == 0, ASSUMED_WRONG, min(ASSUMED_WRONG * found / other, 0.5))
    is_wrong = random.random(len(who)) < wrong
    return CodedMoments(who, 1 / chance, stratum == 0, (stratum == 0) != is_wrong)


def _with_days(days: CodedDays, width: float) -> Iterator[str]:
    widths, n_used = expected_widths(days).dropna(), int(days.is_coded.sum())
    if widths.empty:
        yield "Whole days: there is no forecast, since the days do not vary."
        return
    if (enough := widths.index[widths <= width]).empty:
        yield (
            "Whole days: it needs more participants, since with every day coded it would be about "
            f"{widths.iloc[-1]:.0f} wide."
        )
    elif enough[0] <= n_used:
        yield "Whole days: it needs no more days."
    else:
        yield (
            f"Whole days: it needs about {counted(enough[0] - n_used, 'more coded day')}: "
            f"`egolake sample --days {enough[0]}`. Allow up to an hour for each."
        )
    if n_used < FEWEST_PARTICIPANTS:
        yield (
            "  That assumes that the model's error varies half as much as its minutes do. Ask "
            "again when 10 days are coded."
        )
