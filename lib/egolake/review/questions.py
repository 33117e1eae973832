"""A day's questions for the coder, with the models' answers and any that were entered."""

from datetime import date

import numpy as np
import pandas as pd

from egolake.review.wearer import Wearer, positions
from egolake.social.window_labels import track_values
from egolake.study.labels.spans import label_at

COLUMNS = ["id", "kind", "first", "last", "guess", "certainty", "answer", "person", "tracks"]


def questions(
    wearer: Wearer, day: date, photos: pd.DataFrame, labels: pd.DataFrame
) -> pd.DataFrame:
    """Least certain first. `first` and `last` are positions among the day's photos."""
    faces = wearer.faces[wearer.faces["day"] == day]
    faces = faces.assign(position=photos.index.get_indexer(faces["photo_id"]))
    rows = [
        *_tracks(wearer, day, faces, labels),
        *_interactions(wearer, day, photos, faces, labels),
        *_events(wearer, day, photos, labels),
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"certainty": float})
    return table.sort_values(["certainty", "first", "id"])


def track_guesses(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The majority of a track's windows, and the mean probability that they give that answer."""
    means = scores.astype({"is_interacting": float}).groupby(by)[["probability", "is_interacting"]]
    probability, is_yes = means.mean()["probability"], means.mean()["is_interacting"] >= 0.5
    guess, certainty = np.where(is_yes, "yes", "no"), probability.where(is_yes, 1 - probability)
    return pd.DataFrame({"guess": guess, "certainty": certainty})


def category_certainty(interactions: pd.DataFrame) -> pd.Series:
    return 0.5 + (interactions["formal_probability"] - 0.5).abs()


def _tracks(wearer: Wearer, day: date, faces: pd.DataFrame, labels: pd.DataFrame) -> list[dict]:
    guesses = track_guesses(wearer.read("track_scores", day=day), ["track_id"]).to_dict("index")
    answers = _interacting(wearer, day, faces, labels)
    position, person = faces["position"].to_numpy(), faces["person_id"].to_numpy()
    is_real = (faces["person_id"].map(wearer.statuses) == "person").to_numpy()
    return [
        {
            "id": track_id,
            "kind": "track",
            "first": position[own[0]],
            "last": position[own[-1]],
            "answer": answers.get(track_id),
            "person": _majority(person[own]) or person[own[0]],
            "tracks": [track_id],
            # A portrait looks attentive, and confirming that would teach the model a falsehood.
            **(guesses.get(track_id, {}) if is_real[own].any() else {}),
        }
        for track_id, own in faces.groupby("track_id").indices.items()
    ]


def _interacting(
    wearer: Wearer, day: date, faces: pd.DataFrame, labels: pd.DataFrame
) -> dict[str, str | None]:
    """Each track's label, read as training reads it."""
    labels = labels[labels["kind"] == "interacting"]
    if labels.empty or faces.empty:
        return {}
    ids, first, last = (labels[name].to_numpy() for name in ("label_id", "first", "last"))
    spans = faces.groupby("track_id")["position"].agg(["min", "max"]).itertuples()
    keys = {track: (track, *ids[(first <= end) & (last >= start)]) for track, start, end in spans}
    known = wearer.track_answers
    if changed := [track for track, key in keys.items() if key not in known]:
        windows = wearer.read("track_windows", day=day)
        windows = windows[windows["track_id"].isin(changed)]
        values = np.array(track_values(windows, faces.drop_duplicates("photo_id"), faces, labels))
        for track, own in windows.groupby("track_id").indices.items():
            known[keys[track]] = _majority(values[own])
    return {track: known.get(key) for track, key in keys.items()}


def _interactions(
    wearer: Wearer, day: date, photos: pd.DataFrame, faces: pd.DataFrame, labels: pd.DataFrame
) -> list[dict]:
    interactions = _placed(wearer.read("interactions", day=day), photos)
    encounters = wearer.read("encounters", day=day)
    answers = _values(photos, labels, "category")
    seen = encounters[["interaction_id", "person_id", "started_at", "ended_at"]].merge(faces)
    seen = seen[seen["taken_at"].between(seen["started_at"], seen["ended_at"])]
    tracks = seen.groupby("interaction_id")["track_id"].unique()
    return [
        {
            "id": row["interaction_id"],
            "kind": "interaction",
            "first": row["first"],
            "last": row["last"],
            "guess": row["category"],
            "certainty": row["certainty"],
            "answer": _majority(answers[row["first"] : row["last"] + 1]),
            "tracks": list(tracks.get(row["interaction_id"], [])),
        }
        for row in interactions.assign(certainty=category_certainty).to_dict("records")
    ]


def _events(wearer: Wearer, day: date, photos: pd.DataFrame, labels: pd.DataFrame) -> list[dict]:
    answers = _values(photos, labels, "activity")
    named = wearer.read("activities", day=day).set_index("photo_id")
    guesses = named["activity"][named["source"] == "model"].reindex(photos.index).to_numpy()
    return [
        {
            "id": row["event_id"],
            "kind": "event",
            "first": row["first"],
            "last": row["last"],
            "guess": _majority(guesses[row["first"] : row["last"] + 1]),
            "answer": _majority(answers[row["first"] : row["last"] + 1]),
            "tracks": [],
        }
        for row in _placed(wearer.read("events", day=day), photos).to_dict("records")
    ]


def _placed(spans: pd.DataFrame, photos: pd.DataFrame) -> pd.DataFrame:
    first, after = positions(photos["taken_at"], spans)
    return spans.assign(first=first, last=after - 1)[first < after]


def _values(photos: pd.DataFrame, labels: pd.DataFrame, kind: str) -> np.ndarray:
    return label_at(photos["taken_at"], labels[labels["kind"] == kind]).to_numpy()


def _majority(values: np.ndarray) -> str | None:
    """The commonest value, where more than half of the photos have one."""
    known = values[pd.notna(values)]
    if 2 * len(known) <= len(values):
        return None
    names, counts = np.unique(known, return_counts=True)
    return names[counts.argmax()]
