"""A day's questions for the coder, with the models' answers and any that were entered."""

from datetime import date

import numpy as np
import pandas as pd

from egolake.lifestyle.activity.groups import without_group
from egolake.review.results import day_results
from egolake.review.wearer import Wearer, placed
from egolake.social.window_labels import track_values
from egolake.study.labels.spans import label_at

COLUMNS = ["id", "kind", "first", "last", "guess", "certainty", "answer", "person"]
OF_INTERACTIONS = ["source", "count", "people"]
UNSAID = "unsaid"


def questions(wearer: Wearer, day: date, labels: pd.DataFrame) -> pd.DataFrame:
    """Least certain first. `first` and `last` are positions among the day's photos."""
    rows = [
        *_tracks(wearer, day),
        *_interactions(wearer, day, labels),
        *_events(wearer, day, labels),
    ]
    table = pd.DataFrame(rows, columns=[*COLUMNS, *OF_INTERACTIONS]).astype({"certainty": float})
    return table.sort_values(["certainty", "first", "id"])


def track_guesses(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The majority of a track's windows, and the mean probability that they give that answer."""
    means = scores.astype({"is_interacting": float}).groupby(by)[["probability", "is_interacting"]]
    probability, is_yes = means.mean()["probability"], means.mean()["is_interacting"] >= 0.5
    guess, certainty = np.where(is_yes, "yes", "no"), probability.where(is_yes, 1 - probability)
    return pd.DataFrame({"guess": guess, "certainty": certainty})


def category_certainty(formal_probability: pd.Series | float) -> pd.Series | float:
    return 0.5 + abs(formal_probability - 0.5)


def window_answers(wearer: Wearer, day: date) -> dict[str, dict[str, str | None]]:
    """By track and window, the label as training reads it. But company does not say with whom."""
    faces = _faces(wearer, day)
    labels = placed(wearer.labels.query("kind == 'interacting'"), wearer.photos_on(day))
    if labels.empty or faces.empty:
        return {}
    is_company = labels["photo_id"].isna() & (labels["value"] == "yes")
    labels = labels.assign(value=labels["value"].mask(is_company, UNSAID))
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
            found[keys[window.track_id]][window.window_id] = None if value == UNSAID else value
        known |= found
    return {track: known[key] for track, key in keys.items()}


def _faces(wearer: Wearer, day: date) -> pd.DataFrame:
    faces = wearer.faces[wearer.faces["day"] == day]
    return faces.assign(position=wearer.photos_on(day).index.get_indexer(faces["photo_id"]))


def _tracks(wearer: Wearer, day: date) -> list[dict]:
    guesses = track_guesses(wearer.of_day("track_scores", day), ["track_id"]).to_dict("index")
    faces, answers = _faces(wearer, day), window_answers(wearer, day)
    position, person = faces["position"].to_numpy(), faces["person_id"].to_numpy()
    is_real = (faces["status"] == "person").to_numpy()
    return [
        {
            "id": track_id,
            "kind": "track",
            "first": position[own[0]],
            "last": position[own[-1]],
            "answer": _majority(np.array([*answers.get(track_id, {}).values()], object)),
            "person": _majority(person[own]),
            "people": sorted(set(person[own])),
            # A portrait looks attentive, and confirming that would teach the model a falsehood.
            **(guesses.get(track_id, {}) if is_real[own].any() else {}),
        }
        for track_id, own in faces.groupby("track_id").indices.items()
    ]


def _interactions(wearer: Wearer, day: date, labels: pd.DataFrame) -> list[dict]:
    answers = _values(wearer.photos_on(day), labels, "category")
    return [
        {
            "id": it.id,
            "kind": "interaction",
            "first": it.first,
            "last": it.last,
            "guess": it.category,
            "certainty": category_certainty(it.formal_probability),
            "answer": it.category if pd.notna(answers[it.first : it.last + 1]).any() else None,
            "source": it.source,
            "count": it.n_people,
            "people": it.people,
        }
        for it in day_results(wearer, day).interactions
    ]


def _events(wearer: Wearer, day: date, labels: pd.DataFrame) -> list[dict]:
    photos = wearer.photos_on(day)
    answers = _values(photos, labels.assign(value=labels["value"].map(without_group)), "activity")
    named = wearer.of_day("activities", day, ["photo_id", "model_activity"]).set_index("photo_id")
    guesses = named["model_activity"].reindex(photos.index).to_numpy()
    return [
        {
            "id": row["event_id"],
            "kind": "event",
            "first": row["first"],
            "last": row["last"],
            "guess": _majority(guesses[row["first"] : row["last"] + 1]),
            "answer": _majority(answers[row["first"] : row["last"] + 1]),
        }
        for row in placed(wearer.of_day("events", day), photos).to_dict("records")
    ]


def _values(photos: pd.DataFrame, labels: pd.DataFrame, kind: str) -> np.ndarray:
    return label_at(photos["taken_at"], labels[labels["kind"] == kind]).to_numpy()


def _majority(values: np.ndarray) -> str | None:
    """The commonest value, where more than half of the photos have one."""
    known = values[pd.notna(values)]
    if 2 * len(known) <= len(values):
        return None
    names, counts = np.unique(known, return_counts=True)
    return names[counts.argmax()]
