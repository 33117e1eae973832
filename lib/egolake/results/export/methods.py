"""Methods that a paper can start from, with this release's own counts, settings and check."""

from collections.abc import Iterator

import egolake
from egolake.results.findings import Findings
from egolake.results.validation.statement import paragraphs
from egolake.results.wording import filled


def methods(findings: Findings) -> str:
    if findings.awaits_first_run:
        return (
            "# Methods\n\nAn earlier release of egolake made these results, by its own methods. "
            "`egolake run` makes them\nagain by this release's, which an export then describes.\n"
        )
    check = [sentence for topic in paragraphs(findings.validation) for sentence in topic]
    parts = map(filled, (_data(findings), _models(findings), check))
    return "\n\n".join(["# Methods", *parts]) + "\n"


def _data(findings: Findings) -> Iterator[str]:
    days, summary = findings["participant_days"], findings.settings.summary
    n_participants = len(findings["participants"])
    starts = " or ".join(f"{start:%H:%M}" for start in findings.day_starts)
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
    if provisional := findings["social_patterns"]["is_provisional"].sum():
        yield (
            f"Participants with no valid day (n = {provisional:,}, marked is_provisional) have "
            "these figures from their short days."
        )


def _models(findings: Findings) -> Iterator[str]:
    settings = findings.settings
    if extractors := findings.extractors:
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
    for model in findings.models:
        yield f"The {model.task} model was version {model.version} ({model.origin})."
        if model.caution:
            yield model.caution
    if findings.uses_labels:
        yield "Where coders had labelled photos, their labels replaced the models' answers."
    if findings["participant_days"]["lifestyle_score"].count():
        yield (
            "The lifestyle score is 1 minus the mean of hunger, thirst and fatigue, estimated from "
            "the time since the last relieving activity. Across gaps it is the expected score, "
            "given what was seen."
        )
