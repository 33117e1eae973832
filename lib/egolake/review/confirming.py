"""Agreeing with what the page shows, and finishing a day.

Agreeing labels only what no coder has labelled yet, so it never replaces an answer, and it stores
only labels that leave every result as it is.
"""

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.review.editing import DayEditor
from egolake.review.entries import entry_rows, on_photos
from egolake.review.questions import day_faces, events, model_activities, tracks, window_answers
from egolake.review.results import Interaction, awaiting_run, results_with
from egolake.review.subjects import known_activity
from egolake.social.interactions.social_context import INTERACTING
from egolake.study.labels.rows import Label


def confirm(editor: DayEditor, item_id: str) -> list[Label]:
    """The labels that agree with an interaction, a track or an event."""
    wearer, day = editor.wearer, editor.day
    if wearer.session.is_blind:
        raise EgolakeError("This day is coded blind, so there is no answer to confirm.")
    for find, agree in ((tracks, _track), (events, _event)):
        for item in find(wearer, day):
            if item["id"] == item_id:
                if not item.get("guess"):
                    raise EgolakeError("The models have no answer here to confirm.")
                return agree(editor, item)
    interaction = editor.interaction(item_id)
    if awaiting_run(wearer, day)[interaction.photos].any():
        raise EgolakeError(
            "Someone in this interaction was corrected, so the next run will redo it. To settle "
            "it now, say yourself whether the wearer was interacting."
        )
    return _interaction(editor, interaction) + _bystanders(editor, [interaction])


def finish_as_shown(editor: DayEditor) -> list[Label]:
    """Agrees with the whole day, except where the models' answer is out of date."""
    if editor.wearer.session.is_blind:
        raise EgolakeError("This day is coded blind, so there is no answer to confirm.")
    is_stale = awaiting_run(editor.wearer, editor.day)
    agreed = [it for it in editor.results.interactions if not is_stale[it.photos].any()]
    labels = [label for it in agreed for label in _interaction(editor, it)]
    is_outside = ~is_stale
    for it in editor.results.interactions:
        is_outside[it.photos] = False
    labels += _fill(editor, "interacting", "no", is_outside)
    # A dark photo has no context, but need not cut a span that has the same one on either side.
    shown = pd.Series(editor.results.contexts)
    is_dark = ~editor.photos["is_usable"].to_numpy(bool)
    for context in shown.dropna().unique():
        is_shown = shown.eq(context).astype(float).mask(is_dark)
        is_inside = (is_shown.ffill().eq(1) & is_shown.bfill().eq(1)).to_numpy()
        labels += _fill(editor, "social_context", context, is_outside & is_inside)
    return labels + _bystanders(editor, agreed)


def finish_with_rest(editor: DayEditor, context: str) -> list[Label]:
    """Gives every uncoded photo this context, except in interactions that a coder has vouched for
    by a category, a head count or a partner's face."""
    is_uncoded = pd.isna(editor.coded("interacting"))
    is_described = pd.notna(editor.coded("category")) | pd.notna(editor.coded("people"))
    partners = editor.labels.query("point_x.notna() and value == 'yes'")["first"]
    labels, is_kept = [], np.zeros(len(editor.times), bool)
    for it in editor.results.interactions:
        has_partner = is_uncoded[it.photos].all() and partners.between(it.first, it.last).any()
        is_kept[it.photos] = is_described[it.photos] | has_partner | ~is_uncoded[it.photos]
        labels += _interacting(editor, _photos_of(editor, it) & is_kept)
    return labels + editor.not_interacting(is_uncoded & ~is_kept, context)


def _interaction(editor: DayEditor, interaction: Interaction) -> list[Label]:
    own = _photos_of(editor, interaction)
    return [
        *_interacting(editor, own),
        *_fill(editor, "category", str(interaction.category), own),
        *_fill(editor, "people", str(interaction.n_people), own),
    ]


def _interacting(editor: DayEditor, chosen: np.ndarray) -> list[Label]:
    chosen = chosen & pd.isna(editor.coded("interacting"))
    return [
        *on_photos(editor.wearer, "interacting", "yes", editor.times, chosen),
        *on_photos(editor.wearer, "social_context", INTERACTING, editor.times, chosen),
    ]


def _photos_of(editor: DayEditor, interaction: Interaction) -> np.ndarray:
    """Without those taken for non-wear, which a label would turn into observed time."""
    positions = np.arange(len(editor.times))
    is_inside = (positions >= interaction.first) & (positions <= interaction.last)
    is_dark = ~editor.photos["is_usable"].to_numpy(bool)
    return is_inside & (np.isin(positions, editor.results.moments) | is_dark)


def _track(editor: DayEditor, track: dict) -> list[Label]:
    faces = editor.track_faces(track["id"])
    faces = faces[faces["is_partner"] == (track["guess"] == "yes")]
    labels = editor.on_faces(track["guess"], faces, skip=_answered_windows(editor))
    if not labels or _changes_nothing(editor, labels):
        return labels
    # A yes on a face speaks for its whole window, which may reach beyond the interaction.
    harmless: list[Label] = []
    for label in labels:
        if _changes_nothing(editor, [*harmless, label]):
            harmless.append(label)
    if not harmless and not track["answer"]:
        raise EgolakeError(
            "This track reaches beyond its interaction, so confirming it would change the "
            "results. Press y or n to decide it, or \N{DOWNWARDS ARROW} to go on."
        )
    return harmless


def _event(editor: DayEditor, event: dict) -> list[Label]:
    """Photos in which the model found another activity keep it."""
    chosen = model_activities(editor.wearer, editor.day) == event["guess"]
    chosen[: event["first"]] = chosen[event["last"] + 1 :] = False
    name = known_activity(editor.wearer, event["guess"]) or event["guess"]
    return _fill(editor, "activity", name, chosen)


def _bystanders(editor: DayEditor, interactions: list[Interaction]) -> list[Label]:
    """Without labels of their own, training would take their faces for partners'."""
    wearer, day = editor.wearer, editor.day
    faces, is_inside = day_faces(wearer, day), np.zeros(len(editor.times), bool)
    for it in interactions:
        is_inside[it.photos] = True
    scores = wearer.of_day("track_scores", day).astype({"is_interacting": float})
    is_denied = faces["track_id"].map(scores.groupby("track_id")["is_interacting"].mean()) < 0.5
    faces = faces[is_inside[faces["position"]] & is_denied & ~faces["is_partner"]]
    return editor.on_faces("no", faces, skip=_answered_windows(editor))


def _answered_windows(editor: DayEditor) -> list[str]:
    answers = window_answers(editor.wearer, editor.day).values()
    return [window for track in answers for window, answer in track.items() if answer]


def _fill(editor: DayEditor, kind: str, value: str, chosen: np.ndarray) -> list[Label]:
    return on_photos(editor.wearer, kind, value, editor.times, chosen & pd.isna(editor.coded(kind)))


def _changes_nothing(editor: DayEditor, labels: list[Label]) -> bool:
    rows = [
        *editor.labels.to_dict("records"),
        *entry_rows(editor.wearer, labels).to_dict("records"),
    ]
    table = pd.DataFrame(rows, columns=editor.labels.columns)
    return results_with(editor.wearer, editor.day, table).version == editor.results.version
