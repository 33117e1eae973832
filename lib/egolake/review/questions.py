"""A day's questions for the coder, each with the models' answer and any that was entered."""

from datetime import date

import numpy as np
import pandas as pd

from egolake.lifestyle.activity.groups import without_group
from egolake.review.results import awaiting_run, coded_values, day_labels, day_results
from egolake.review.wearer import Wearer, placed
from egolake.social.interactions.social_context import with_implied_labels
from egolake.social.window_labels import track_values

COLUMNS = ["id", "kind", "first", "last", "guess", "certainty", "answer", "person"]
OF_INTERACTIONS = ["source", "count", "people", "counted", "awaits_run"]
WITH_SOMEONE = "with someone"
"""Stands for a span of `interacting: yes`, which does not say with whom."""


def questions(wearer: Wearer, day: date) -> pd.DataFrame:
    """Least certain first. `first` and `last` are positions among the day's photos."""
    rows = [*tracks(wearer, day), *_interactions(wearer, day), *events(wearer, day)]
    table = pd.DataFrame(rows, columns=[*COLUMNS, *OF_INTERACTIONS]).astype({"certainty": float})
    return table.sort_values(["certainty", "first", "id"])


def category_certainty(formal_probability: pd.Series | float) -> pd.Series | float:
    return 0.5 + abs(formal_probability - 0.5)


def day_faces(wearer: Wearer, day: date) -> pd.DataFrame:
    """With each face's `position` among the photos, and whether it `is_partner` there."""
    faces = wearer.faces[wearer.faces["day"] == day]
    position = wearer.photos_on(day).index.get_indexer(faces["photo_id"])
    is_partner = np.zeros(len(faces), bool)
    for it in day_results(wearer, day).interactions:
        is_inside = (position >= it.first) & (position <= it.last)
        is_partner |= is_inside & faces["person_id"].isin(it.people).to_numpy()
    return faces.assign(position=position, is_partner=is_partner)


def window_answers(wearer: Wearer, day: date) -> dict[str, dict[str, str | None]]:
    """By track and window, whether coders have said that this face is interacting."""
    faces, labels = day_faces(wearer, day), with_implied_labels(day_labels(wearer, day))
    labels = labels[labels["kind"] == "interacting"]
    if labels.empty or faces.empty:
        return {}
    is_company = labels["photo_id"].isna() & (labels["value"] == "yes")
    labels = labels.assign(value=labels["value"].mask(is_company, WITH_SOMEONE))
    # A track is worked out again only when the labels that overlap it change.
    ids, first, last = (labels[name].to_numpy() for name in ("label_id", "first", "last"))
    spans = faces.groupby("track_id")["position"].agg(["min", "max"]).itertuples()
    keys = {track: (track, *ids[(first <= end) & (last >= start)]) for track, start, end in spans}
    known: dict[tuple[str, ...], dict[str, str | None]] = wearer.keep("answers", day, dict)
    if changed := [track for track, key in keys.items() if key not in known]:
        windows = wearer.of_day("track_windows", day)
        windows = windows[windows["track_id"].isin(changed)]
        values = track_values(windows, faces.drop_duplicates("photo_id"), faces, labels)
        found: dict[tuple[str, ...], dict[str, str | None]] = {keys[track]: {} for track in changed}
        for window, value in zip(windows.itertuples(), values, strict=True):
            answer = None if value == WITH_SOMEONE else value
            found[keys[window.track_id]][window.window_id] = answer
        known |= found
    return {track: known[key] for track, key in keys.items()}


def tracks(wearer: Wearer, day: date) -> list[dict]:
    """A track's guess is what the results say, since that is what a coder would be agreeing to."""
    scores = wearer.of_day("track_scores", day).groupby("track_id")["probability"].mean()
    faces, answers = day_faces(wearer, day), window_answers(wearer, day)
    position, person = faces["position"].to_numpy(), faces["person_id"].to_numpy()
    is_real, is_partner = (faces["status"] == "person").to_numpy(), faces["is_partner"].to_numpy()
    rows = []
    for track_id, own in faces.groupby("track_id").indices.items():
        row = {
            "id": track_id,
            "kind": "track",
            "first": position[own[0]],
            "last": position[own[-1]],
            "answer": _majority(np.array([*answers.get(track_id, {}).values()], object)),
            "person": _majority(person[own]),
            "people": sorted(set(person[own])),
        }
        # A portrait looks attentive, so an answer about it would mislead the detection model.
        if track_id in scores and is_real[own].any():
            is_yes, score = is_partner[own].mean() >= 0.5, scores[track_id]
            row |= {"guess": "yes" if is_yes else "no", "certainty": score if is_yes else 1 - score}
        rows.append(row)
    return rows


def model_activities(wearer: Wearer, day: date) -> np.ndarray:
    """For each photo of the day."""
    named = wearer.of_day("activities", day, ["photo_id", "model_activity"]).set_index("photo_id")
    return named["model_activity"].reindex(wearer.photos_on(day).index).to_numpy(object)


def events(wearer: Wearer, day: date) -> list[dict]:
    photos, guesses = wearer.photos_on(day), model_activities(wearer, day)
    answers = coded_values(photos["taken_at"], day_labels(wearer, day), "activity")
    rows = []
    for event in placed(wearer.of_day("events", day), photos).itertuples():
        own = slice(event.first, event.last + 1)
        guess = _majority(guesses[own])
        # Confirming labels only the photos that have the guess, and that answers the question.
        answer = _majority(answers[own][guesses[own] == guess] if guess else answers[own])
        row = {"id": event.event_id, "kind": "event", "first": event.first, "last": event.last}
        rows.append(row | {"guess": guess, "answer": answer and without_group(answer)})
    return rows


def _interactions(wearer: Wearer, day: date) -> list[dict]:
    is_stale = awaiting_run(wearer, day)
    return [
        {
            "id": it.id,
            "kind": "interaction",
            "first": it.first,
            "last": it.last,
            "guess": it.category,
            "certainty": category_certainty(it.formal_probability),
            "answer": it.category if it.has_coded_category else None,
            "source": it.source,
            "count": it.n_people,
            "counted": it.has_coded_count,
            "people": it.people,
            "awaits_run": bool(is_stale[it.photos].any()),
        }
        for it in day_results(wearer, day).interactions
    ]


def _majority(values: np.ndarray) -> str | None:
    """The most common value, if more than half of the photos have a value."""
    known = values[pd.notna(values)]
    if 2 * len(known) <= len(values):
        return None
    names, counts = np.unique(known, return_counts=True)
    return names[counts.argmax()]
