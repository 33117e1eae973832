"""Confirming what the page shows, and finishing a day. Each returns the labels to store.

Confirming labels only what no coder has labelled yet, so it never replaces an answer, and it stores
only labels that leave every result as it is.
"""

from typing import Literal

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.review.day import Day
from egolake.review.editing import not_interacting
from egolake.review.entries import entry_rows
from egolake.review.items import events, tracks, window_answers
from egolake.review.results import Interaction, day_results
from egolake.review.subjects import known_activity
from egolake.social.interactions.social_context import INTERACTING
from egolake.study.labels.rows import Label

Rest = Literal["as_shown", "accompanied", "among_others", "alone", "not_interacting"]


def confirm(day: Day, item: str) -> list[Label]:
    """Agrees with the interaction, track or event that has this id."""
    _refuse_if_blind(day)
    for shown in [*tracks(day), *events(day)]:
        if shown["id"] == item:
            if not shown.get("guess"):
                raise EgolakeError("The models have no answer here to confirm.")
            return (_confirm_track if shown["kind"] == "track" else _confirm_event)(day, shown)
    interaction = day.interaction(item)
    if day.awaits_run[interaction.photos].any():
        raise EgolakeError(
            "Someone in this interaction was corrected, so the next run will redo it. To settle "
            "it now, say yourself whether the wearer was interacting."
        )
    return _confirm_interactions(day, interaction)


def finish(day: Day, rest: Rest) -> list[Label]:
    """Codes all the photos that are left, as they are shown or with one social context."""
    return _finish_as_shown(day) if rest == "as_shown" else _finish_with(day, rest)


def _finish_as_shown(day: Day) -> list[Label]:
    """Agrees with the whole day, except where the models' answer is out of date."""
    _refuse_if_blind(day)
    current = [it for it in day.interactions if not day.awaits_run[it.photos].any()]
    is_outside = ~day.awaits_run & ~day.within(*day.interactions)
    labels = _confirm_interactions(day, *current) + _fill(day, "interacting", "no", is_outside)
    # A dark photo has no context, but need not cut a span that has the same one on either side.
    shown = pd.Series(day.results.contexts)
    for context in shown.dropna().unique():
        is_shown = shown.eq(context).astype(float).where(day.is_usable)
        is_inside = (is_shown.ffill().eq(1) & is_shown.bfill().eq(1)).to_numpy()
        labels += _fill(day, "social_context", context, is_outside & is_inside)
    return labels


def _finish_with(day: Day, context: str) -> list[Label]:
    """Gives every uncoded photo this context.

    It keeps the interactions in which a coder has labelled a category, a head count or a partner.
    """
    is_uncoded = pd.isna(day.coded("interacting"))
    is_described = pd.notna(day.coded("category")) | pd.notna(day.coded("people"))
    partners = day.labels.query("point_x.notna() and value == 'yes'")["first"]
    labels, is_kept = [], np.zeros(len(day.photos), bool)
    for it in day.interactions:
        has_partner = is_uncoded[it.photos].all() and partners.between(it.first, it.last).any()
        is_kept[it.photos] = is_described[it.photos] | has_partner | ~is_uncoded[it.photos]
        labels += _fill_interacting(day, _worn_photos(day, it) & is_kept)
    return labels + not_interacting(day, is_uncoded & ~is_kept, context)


def _confirm_interactions(day: Day, *interactions: Interaction) -> list[Label]:
    labels = []
    for it in interactions:
        own = _worn_photos(day, it)
        labels += _fill_interacting(day, own)
        for kind, value in it.details.items():
            labels += _fill(day, kind, value, own)
    # Without labels of their own, training would take bystanders' faces for partners'.
    faces, scores = day.faces, day.stored("track_scores").astype({"is_interacting": float})
    is_denied = faces["track_id"].map(scores.groupby("track_id")["is_interacting"].mean()) < 0.5
    is_bystander = day.within(*interactions)[faces["position"]] & is_denied & ~faces["is_partner"]
    return labels + _fill_faces(day, "no", faces[is_bystander])


def _confirm_track(day: Day, track: dict) -> list[Label]:
    faces, guess = day.faces[day.faces["track_id"] == track["id"]], track["guess"]
    labels = _fill_faces(day, guess, faces[faces["is_partner"] == (guess == "yes")])
    if not labels or _changes_nothing(day, labels):
        return labels
    # A yes on a face applies to its whole window, which may reach beyond the interaction.
    harmless: list[Label] = []
    for label in labels:
        if _changes_nothing(day, [*harmless, label]):
            harmless.append(label)
    if not harmless and not track["answer"]:
        raise EgolakeError(
            "This track reaches beyond its interaction, so confirming it would change the "
            "results. Press y or n to decide it, or \N{DOWNWARDS ARROW} to go on."
        )
    return harmless


def _confirm_event(day: Day, event: dict) -> list[Label]:
    """Photos in which the model found another activity keep it."""
    chosen = day.of_model("activity") == event["guess"]
    chosen[: event["first"]] = chosen[event["last"] + 1 :] = False
    name = known_activity(day.wearer, event["guess"]) or event["guess"]
    return _fill(day, "activity", name, chosen)


def _refuse_if_blind(day: Day) -> None:
    if day.wearer.session.is_blind:
        raise EgolakeError("This day is coded blind, so there is no answer to confirm.")


def _worn_photos(day: Day, interaction: Interaction) -> np.ndarray:
    """Its photos without those taken for non-wear, which a label would turn into observed time."""
    is_observed = np.isin(np.arange(len(day.photos)), day.results.observed)
    return day.within(interaction) & (is_observed | ~day.is_usable)


def _fill(day: Day, kind: str, value: str, chosen: np.ndarray) -> list[Label]:
    """Labels those of the chosen photos that have no label of this kind."""
    return day.photo_labels(kind, value, chosen & pd.isna(day.coded(kind)))


def _fill_interacting(day: Day, chosen: np.ndarray) -> list[Label]:
    chosen = chosen & pd.isna(day.coded("interacting"))
    return [
        *day.photo_labels("interacting", "yes", chosen),
        *day.photo_labels("social_context", INTERACTING, chosen),
    ]


def _fill_faces(day: Day, value: str, faces: pd.DataFrame) -> list[Label]:
    answers = window_answers(day).values()
    answered = [window for track in answers for window, answer in track.items() if answer]
    return day.face_labels(value, faces, answered)


def _changes_nothing(day: Day, labels: list[Label]) -> bool:
    new = entry_rows(day.wearer.session, labels)
    rows = [*day.labels.to_dict("records"), *new.to_dict("records")]
    both = pd.DataFrame(rows, columns=day.labels.columns)
    return day_results(day.wearer, day.date, both).version == day.results.version
