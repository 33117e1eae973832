"""The items to check on a day's timeline: its tracks, interactions and events.

Each has the models' `guess` and any `answer` that a coder has entered.
"""

import numpy as np
import pandas as pd

from egolake.lifestyle.activity.groups import without_group
from egolake.review.day import Day
from egolake.review.frames import records, with_positions
from egolake.social.interactions.social_context import with_implied_labels
from egolake.social.window_labels import track_values

COLUMNS = ["id", "kind", "first", "last", "guess", "certainty", "answer", "person", "people"]
INTERACTION_COLUMNS = ["source", "count", "counted", "awaits_run"]
WITH_SOMEONE = "with someone"
"""Stands for a span of `interacting: yes`, which does not say with whom."""


def items_to_check(day: Day) -> list[dict]:
    """Least certain first."""
    rows = [*tracks(day), *_interactions(day), *events(day)]
    table = pd.DataFrame(rows, columns=COLUMNS + INTERACTION_COLUMNS).astype({"certainty": float})
    return records(table.sort_values(["certainty", "first", "id"]))


def category_certainty(formal_probability: pd.Series | float) -> pd.Series | float:
    return 0.5 + abs(formal_probability - 0.5)


def window_answers(day: Day) -> dict[str, dict[str, str | None]]:
    """By track and window, whether coders have said that this face is interacting."""
    faces, labels = day.faces, with_implied_labels(day.labels)
    labels = labels[labels["kind"] == "interacting"]
    if labels.empty or faces.empty:
        return {}
    is_with_someone = labels["photo_id"].isna() & (labels["value"] == "yes")
    labels = labels.assign(value=labels["value"].mask(is_with_someone, WITH_SOMEONE))
    # A track is worked out again only when the labels that overlap it change.
    ids, first, last = (labels[name].to_numpy() for name in ("label_id", "first", "last"))
    spans = faces.groupby("track_id")["position"].agg(["min", "max"]).itertuples()
    keys = {track: (track, *ids[(first <= end) & (last >= start)]) for track, start, end in spans}
    known: dict[tuple, dict[str, str | None]] = day.wearer.cached("answers", day.date, dict)
    if changed := [track for track, key in keys.items() if key not in known]:
        windows = day.stored("track_windows")
        windows = windows[windows["track_id"].isin(changed)]
        values = track_values(windows, faces.drop_duplicates("photo_id"), faces, labels)
        found: dict[tuple, dict[str, str | None]] = {keys[track]: {} for track in changed}
        for window, value in zip(windows.itertuples(), values, strict=True):
            answer = None if value == WITH_SOMEONE else value
            found[keys[window.track_id]][window.window_id] = answer
        known |= found
    return {track: known[key] for track, key in keys.items()}


def tracks(day: Day) -> list[dict]:
    """A track's guess is what the results say, since that is what a coder would be agreeing to."""
    scores = day.stored("track_scores").groupby("track_id")["probability"].mean()
    faces, answers = day.faces, window_answers(day)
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


def events(day: Day) -> list[dict]:
    guesses, answers, rows = day.of_model("activity"), day.coded("activity"), []
    for event in with_positions(day.stored("events"), day.photos).itertuples():
        own = slice(event.first, event.last + 1)
        guess = _majority(guesses[own])
        # Confirming labels only the photos that have the guess, and that answers the item.
        answer = _majority(answers[own][guesses[own] == guess] if guess else answers[own])
        row = {"id": event.event_id, "kind": "event", "first": event.first, "last": event.last}
        rows.append(row | {"guess": guess, "answer": answer and without_group(answer)})
    return rows


def _interactions(day: Day) -> list[dict]:
    return [
        {
            "id": it.id,
            "kind": "interaction",
            "first": it.first,
            "last": it.last,
            "guess": it.details.get("category"),
            "certainty": category_certainty(it.formal_probability),
            "answer": it.coded.get("category"),
            "source": it.source,
            "count": it.details.get("people"),
            "counted": "people" in it.coded,
            "people": it.people,
            "awaits_run": bool(day.awaits_run[it.photos].any()),
        }
        for it in day.interactions
    ]


def _majority(values: np.ndarray) -> str | None:
    """The most common value, if more than half of the photos have a value."""
    known = values[pd.notna(values)]
    if 2 * len(known) <= len(values):
        return None
    names, counts = np.unique(known, return_counts=True)
    return names[counts.argmax()]
