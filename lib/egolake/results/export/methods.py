"""A methods paragraph that a paper can start from, with this release's own counts and settings."""

import textwrap

import pandas as pd

import egolake
from egolake.nightly.settings import Settings
from egolake.results.provenance import ModelUsed


def methods_paragraph(
    participants: pd.DataFrame,
    days: pd.DataFrame,
    settings: Settings,
    models: list[ModelUsed],
    extractors: dict[str, str],
) -> str:
    summary = settings.summary
    sentences = [
        f"Wearable-camera photos were analysed with egolake {egolake.__version__}, following "
        "the paper 'Towards social pattern characterization in egocentric photo-streams'.",
        f"Of {len(participants):,} participants, {days['participant_id'].nunique():,} gave photos: "
        f"{days['n_photos'].sum():,} in all, on {len(days):,} days.",
        "A day ran from 04:00 to 04:00 local time. Black, covered, unreadable and excluded photos "
        f"were not wear time, nor were gaps of over {summary.wear_gap_minutes:g} minutes.",
        f"A day with at least {summary.valid_day_hours:g} usable hours was valid; "
        f"{days['is_valid'].sum():,} were.",
    ]
    if extractors:
        sentences.append(
            f"Faces were found by {extractors['detector']} and grouped into people, within each "
            f"wearer only, by {extractors['identity']}; scenes were described by "
            f"{extractors['scene']}."
        )
    if not settings.vision.expressions:
        sentences.append("Facial expressions were not analysed.")
    sentences += [
        "LSTM networks decided from each face's time series whether the person was interacting "
        "with the wearer, and from the scene whether the interaction was formal or informal.",
        *(
            f"The {model.task} model was version {model.version} ({model.origin})."
            for model in models
        ),
        f"People seen in fewer than {summary.min_sightings} photos or for under "
        f"{summary.min_seconds:g} seconds were taken as passers-by. An interaction lasted from "
        "its first to its last sighting, and counted once however many people took part.",
        "Frequency is interactions per valid day, including days with none; social trend is each "
        "category's share of the interactions; diversity is half the exponential of the Shannon "
        "entropy of those shares.",
    ]
    if provisional := participants["is_provisional"].sum():
        sentences.append(
            f"Participants with no valid day (n = {provisional:,}, marked is_provisional) have "
            "these figures from their short days."
        )
    if days["lifestyle_score"].count():
        sentences.append(
            "The lifestyle score is 1 minus the mean of hunger, thirst and fatigue, estimated from "
            "the time since the last relieving activity, as named by coders or the activity model."
        )
    sentences.append("Time that was not observed is missing, not zero.")
    return f"# Methods\n\n{textwrap.fill(' '.join(sentences), 100, break_on_hyphens=False)}\n"
