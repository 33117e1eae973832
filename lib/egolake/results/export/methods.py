"""Methods that a paper can start from, with this release's own counts, settings and check."""

import textwrap
from collections.abc import Iterator

import egolake
from egolake.nightly.freshness import has_applied_labels
from egolake.nightly.migrations import awaits_first_run
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort
from egolake.results.provenance import ModelUsed
from egolake.study.zones import stored_day_start


def methods(cohort: Cohort, settings: Settings, models: list[ModelUsed], check: list[str]) -> str:
    if awaits_first_run(cohort.lake):
        return (
            "# Methods\n\nAn earlier release of egolake made these results, by its own methods. "
            "`egolake run` makes them\nagain by this release's, which an export then describes.\n"
        )
    paragraphs = (_data(cohort, settings), _models(cohort, settings, models), check)
    filled = (textwrap.fill(" ".join(each), 100, break_on_hyphens=False) for each in paragraphs)
    return "\n\n".join(["# Methods", *filled]) + "\n"


def _data(cohort: Cohort, settings: Settings) -> Iterator[str]:
    days, summary = cohort.stored("participant_days"), settings.summary
    own_starts = cohort.stored("participants", ["day_starts_at"])["day_starts_at"]
    n_participants = len(own_starts)
    starts = " or ".join(sorted({f"{stored_day_start(each):%H:%M}" for each in own_starts}))
    yield (
        f"Wearable-camera photos were analysed with egolake {egolake.__version__}, following "
        "the paper 'Towards social pattern characterization in egocentric photo-streams'. "
        f"Of {n_participants:,} participants, {days['participant_id'].nunique():,} gave photos: "
        f"{days['n_photos'].sum():,} in all, on {len(days):,} days. Each day started at {starts} "
        "local time. Each photo represented the time until the next. Black, covered, unreadable "
        "and excluded photos were not wear time, nor were those of a camera that was not being "
        f"worn, nor gaps of over {summary.wear_gap_minutes:g} minutes. Time that was not "
        f"observed is missing, not zero. A day with at least {summary.valid_day_hours:g} usable "
        f"hours was valid; {days['is_valid'].sum():,} were. Frequency is interactions per valid "
        "day, including days with none; social trend is each category's share of the "
        "interactions; diversity is half the exponential of the Shannon entropy of those shares."
    )
    has_valid_day = days[days["usable_hours"] > 0].groupby("participant_id")["is_valid"].any()
    if provisional := len(has_valid_day) - has_valid_day.sum():
        yield (
            f"Participants with no valid day (n = {provisional:,}, marked is_provisional) have "
            "these figures from their short days."
        )


def _models(cohort: Cohort, settings: Settings, models: list[ModelUsed]) -> Iterator[str]:
    if extractors := cohort.lake.extractors():
        yield (
            f"Faces were found by {extractors['detector']} and grouped into people, within each "
            f"wearer only, by {extractors['identity']}; scenes were described by "
            f"{extractors['scene']}."
        )
        yield (
            "A face that was too dark, blurred or turned to recognise was counted as someone "
            "present, but made no contact. Network size is the number of different identified "
            "people in the valid days' interactions, without those marked as strangers."
        )
    if not settings.vision.expressions:
        yield "Facial expressions were not analysed."
    if settings.context.enabled:
        yield (
            f"The image-text model {settings.context.model} described a sample of each day's "
            "photos, from which these were inferred: "
            f"activity, {', '.join(settings.questions.asked())}."
        )
    yield (
        "An LSTM network scored from each face's time series whether the person was interacting "
        "with the wearer. A further model decided for each photo whether the wearer was "
        "interacting with anyone. An interaction was an unbroken period of such photos, whether or "
        "not a face was in view, and counted once however many people took part. A second LSTM "
        "network classified it as formal or informal. Other observed time was classified as "
        "accompanied (with a companion), among others (only strangers near) or alone."
    )
    for model in models:
        yield f"The {model.task} model was version {model.version} ({model.origin})."
        if model.caution:
            yield model.caution
    if has_applied_labels(cohort.lake):
        yield "Where coders had labelled photos, their labels replaced the models' answers."
    if cohort.stored("participant_days", ["lifestyle_score"])["lifestyle_score"].count():
        yield (
            "The lifestyle score is 1 minus the mean of hunger, thirst and fatigue, estimated from "
            "the time since the last relieving activity. Across gaps it is the expected score, "
            "given what was seen."
        )
