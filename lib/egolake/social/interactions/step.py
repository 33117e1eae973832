"""Turns the models' decisions and coders' labels into interactions, wear time and days."""

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.runs import seconds_of
from egolake.core.step import Frames, Step, Work
from egolake.social.interactions.bouts import (
    NO_INTERACTION,
    members,
    numbered,
    stays,
    with_bout_rules,
)
from egolake.social.interactions.coded import KINDS, Coded
from egolake.social.interactions.head_counts import head_counts
from egolake.social.interactions.labelled_faces import FACE
from egolake.social.interactions.rows import (
    encounter_rows,
    interaction_ids,
    interaction_rows,
    longest,
)
from egolake.social.interactions.social_context import (
    ACCOMPANIED,
    ALONE,
    AMONG_OTHERS,
    INTERACTING,
    social_contexts,
    with_implied_labels,
)
from egolake.social.interactions.wear import observed_moments, wear_periods
from egolake.social.people.corrections import individuals
from egolake.study.labels.spans import label_at

WRITES = (
    "moments",
    "model_interactions",
    "interactions",
    "encounters",
    "wear_periods",
    "participant_days",
)
MOMENT = ["day", "photo_id", "taken_at", "utc_offset_minutes", "minutes"]
PEOPLE_SHOWN = ["together", "meeting", "someone", "strangers"]
PICTURED = 0.5
"""From this probability of a screen or a mirror, a photo's faces add nothing to a head count."""


def run(work: Work) -> Frames:
    found = {table: pd.DataFrame() for table in WRITES}
    if work.tables["photos"].empty:
        return found
    moments = _moments(work)
    if len(moments):
        found |= _interactions(moments, work) | {"wear_periods": wear_periods(moments)}
        moments = found["moments"]
    return found | {"participant_days": _days(moments, work)}


def _moments(work: Work) -> pd.DataFrame:
    """With what every model says of each."""
    tables = work.tables
    photos = tables["photos"].sort_values(["taken_at", "photo_id"], ignore_index=True)
    spans = with_implied_labels(tables["labels"]).query("kind == 'interacting' and point_x.isna()")
    # Only worn photos are scored, but a coder who saw company knows better.
    is_worn = photos["photo_id"].isin(tables["company"]["photo_id"])
    is_worn |= label_at(photos["taken_at"], spans) == "yes"
    moments = observed_moments(
        photos.assign(is_observed=photos["is_usable"] & is_worn),
        _excluded(tables),
        work.settings.wear_gap_minutes * 60,
    )

    def of_photo(table: str, column: str) -> pd.Series:
        return moments["photo_id"].map(tables[table].set_index("photo_id")[column])

    windows = tables["event_scores"].sort_values(["started_at", "window_id"], ignore_index=True)
    window = windows["started_at"].searchsorted(moments["taken_at"], "right") - 1
    scores = windows.reindex(window.clip(0)).set_axis(moments.index)
    places = tables["answers"].query("question == 'place'").set_index("photo_id")
    people_shown = (
        tables["surroundings"].set_index("photo_id")[PEOPLE_SHOWN].astype(float).sum(axis=1)
    )
    return moments.assign(
        place=moments["photo_id"].map(places["answer"]),
        model_place=moments["photo_id"].map(places["model_answer"]),
        others_near=moments["photo_id"].map(people_shown).fillna(0),
        in_company=of_photo("company", "in_company").eq(True),
        company_version=of_photo("company", "model_version"),
        cohesion=of_photo("cohesion", "score").astype(float),
        activity=of_photo("activities", "activity"),
        formal_probability=scores["formal_probability"],
        category_version=scores["model_version"],
    )


def _excluded(tables: Frames) -> np.ndarray:
    """Moments that were not observed on purpose; a span counts even if its files are gone."""
    files = tables["files"]
    hidden = files["taken_at"][files["status"] == "excluded"]
    spans = tables["exclusions"]["started_at"]
    return np.concatenate([seconds_of(times.dropna()) for times in (hidden, spans)])


def _faces(moments: pd.DataFrame, tables: Frames) -> pd.DataFrame:
    """Every face with its window and its `moment`, which is -1 if it was not observed.

    For an unidentified face, the id of its face set stands in for `person_id`.
    """
    windows = (
        tables["track_windows"]
        .merge(tables["track_scores"], on="window_id")
        .explode("face_ids")
        .rename(
            columns={
                "face_ids": "face_id",
                "model_version": "detection_version",
                "started_at": "window_start",
                "ended_at": "window_end",
            }
        )
    )
    faces = tables["person_faces"].assign(person_id=individuals)
    labelled = tables["labelled_faces"]
    if len(of_other_days := labelled[~labelled["photo_id"].isin(tables["photos"]["photo_id"])]):
        faces = pd.concat([rows for rows in (faces, of_other_days) if len(rows)]).reindex(
            columns=faces.columns
        )
    faces = faces.merge(windows, on="face_id", how="left")
    return faces.assign(moment=pd.Index(moments["photo_id"]).get_indexer(faces["photo_id"]))


def _interactions(moments: pd.DataFrame, work: Work) -> dict[str, pd.DataFrame]:
    faces, seconds = _faces(moments, work.tables), seconds_of(moments["taken_at"])
    coded = Coded(work.tables["labels"], moments, faces)
    faces = faces[faces["moment"] >= 0]
    partners = faces.merge(work.tables["partner_faces"])

    moments.loc[partners["moment"], "others_near"] = 1.0

    in_company = with_bout_rules(moments, work.settings)
    model = numbered(in_company, (moments["period"].diff() == 0).to_numpy())
    model_ids = interaction_ids(work.participant_id, moments, model)
    model_people = members(model, seconds, partners, work.settings)
    model_rows = interaction_rows(
        moments.assign(interaction_id=model_ids), model, model_people, faces
    )
    in_person = _in_person(faces, work.tables)
    model_rows["n_people"] = _head_counts(model, model_people, in_person, work)

    final = coded.numbers(model, model_people)
    moments = moments.assign(interaction_id=interaction_ids(work.participant_id, moments, final))
    people = coded.members(final, members(final, seconds, partners, work.settings))
    rows = interaction_rows(moments, final, people, faces)
    categories = longest(coded.said("category"), moments, final)
    rows.update(categories.rename("category"))
    counts = longest(coded.said("people"), moments, final).astype(int)
    rows["n_people"] = _head_counts(
        final, people, in_person[~coded.is_denied(in_person, final)], work
    )
    rows["n_people"] = counts.reindex(rows.index).fillna(rows["n_people"])
    for column, is_coded in {"category": categories.index, "n_people": counts.index}.items():
        rows[f"{column}_source"] = np.where(rows.index.isin(is_coded), "coder", "model")
    rows["source"] = np.where(coded.touched(final, model), "coder", "model")
    met = stays(people, final)
    met = met[_is_identified(met, work)]
    n_identified = np.bincount(met["interaction"], minlength=len(rows))
    rows["n_unidentified"] = (rows["n_people"] - n_identified).clip(lower=0)
    there = [coded.there(stay) for stay in met.to_dict("records")]
    contexts = _social_contexts(moments, final, people, partners)
    unlabelled = moments.assign(place=moments["model_place"])
    said = coded.said("social_context")
    is_said = said.notna() & (said != INTERACTING) & (final == NO_INTERACTION)
    return {
        "moments": moments[[*MOMENT, "interaction_id"]].assign(
            model_interaction_id=model_ids,
            social_context=np.where(is_said, said, contexts),
            model_social_context=_social_contexts(unlabelled, model, model_people, partners),
        ),
        "model_interactions": model_rows,
        "interactions": rows,
        "encounters": encounter_rows(moments, met["person_id"], there),
    }


def _in_person(faces: pd.DataFrame, tables: Frames) -> pd.DataFrame:
    """Unlike `partner_faces`, these include the faces that are too doubtful to track."""
    shown = tables["surroundings"].set_index("photo_id")[["screen", "mirror"]].astype(float)
    is_pictured = faces["photo_id"].isin(shown.index[shown.sum(axis=1) >= PICTURED])
    faces = faces[~is_pictured & (faces["status"].isna() | (faces["status"] == "person"))]
    return faces.merge(tables["faces"]).merge(tables["partner_faces"], how="left")


def _head_counts(
    numbers: np.ndarray, people: pd.DataFrame, faces: pd.DataFrame, work: Work
) -> np.ndarray:
    people = people.assign(is_identified=_is_identified(people, work))
    faces = faces.assign(interaction=numbers[faces["moment"]])
    return head_counts(numbers, people, faces, work.settings)


def _is_identified(people: pd.DataFrame, work: Work) -> pd.Series:
    return ~people["person_id"].isin(work.tables["person_faces"]["face_set_id"])


def _social_contexts(
    moments: pd.DataFrame, numbers: np.ndarray, people: pd.DataFrame, partners: pd.DataFrame
) -> np.ndarray:
    ends = stays(people, numbers).melt("person_id", ["first", "last"], value_name="moment")
    seen = pd.concat([ends, partners])[["person_id", "moment"]].astype({"moment": int})
    seen["day"] = moments["day"].to_numpy()[seen["moment"]]
    companions = seen[: len(ends)][["person_id", "day"]].drop_duplicates()
    return social_contexts(moments, numbers != NO_INTERACTION, seen.merge(companions))


def _days(moments: pd.DataFrame, work: Work) -> pd.DataFrame:
    days = work.tables["photos"].groupby("day").size().to_frame("n_photos")
    columns = ["day", "minutes", "interaction_id", "model_interaction_id", "social_context"]
    moments = moments.reindex(columns=columns)

    def minutes(is_counted: pd.Series) -> pd.Series:
        # Rounded, so that a day of exactly the required hours is not a hair short.
        totals = (moments["minutes"] * is_counted).groupby(moments["day"]).sum()
        return totals.astype(float).round(6).reindex(days.index)

    hours = minutes(moments["day"].notna()) / 60
    return (
        days.assign(
            usable_hours=hours.fillna(0),
            is_valid=hours >= work.settings.valid_day_hours,
            n_interactions=moments.groupby("day")["interaction_id"].nunique(),
            social_minutes=minutes(moments["interaction_id"].notna()),
            model_social_minutes=minutes(moments["model_interaction_id"].notna()),
            **{
                f"{context}_minutes": minutes(moments["social_context"] == context)
                for context in (ACCOMPANIED, AMONG_OTHERS, ALONE)
            },
        )
        .join(work.tables["lifestyle_days"].set_index("day"))
        .reset_index()
    )


STEP = Step(
    name="summary",
    version=5,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at", "day", "utc_offset_minutes", "is_usable"),
        "files": ("status", "taken_at"),
        "exclusions": ("started_at",),
        "labels": None,
        "company": ("photo_id", "in_company", "model_version"),
        "partner_faces": ("face_id", "is_engaged"),
        "person_faces": ("person_id", "face_set_id", "face_id", "photo_id", *BOX, "status"),
        "faces": ("face_id", "distance_cm"),
        "labelled_faces": FACE,
        "track_windows": ("window_id", "face_ids", "started_at", "ended_at"),
        "track_scores": ("window_id", "probability", "model_version"),
        "event_scores": ("window_id", "started_at", "formal_probability", "model_version"),
        "surroundings": ("photo_id", *PEOPLE_SHOWN, "screen", "mirror"),
        "answers": ("photo_id", "question", "answer", "model_answer"),
        "activities": ("photo_id", "activity"),
        "lifestyle_days": (
            "day",
            "lifestyle_score",
            "lifestyle_score_low",
            "lifestyle_score_high",
            "lifestyle_coverage",
        ),
        "cohesion": ("photo_id", "score"),
    },
    writes=WRITES,
    run=run,
    section="summary",
    label_kinds=KINDS,
)
