"""Turns the models' decisions and coders' labels into interactions, wear time and days."""

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.runs import seconds_of
from egolake.core.step import Frames, Step, Work
from egolake.social.company.faces import MIN_IN_PERSON, in_person
from egolake.social.interactions.bouts import NO_INTERACTION, model_interactions
from egolake.social.interactions.coded import KINDS, Coded
from egolake.social.interactions.labelled_faces import FACE
from egolake.social.interactions.members import head_counts, members, stays
from egolake.social.interactions.rows import encounter_rows, interaction_rows, longest
from egolake.social.interactions.social_context import (
    ACCOMPANIED,
    ALONE,
    AMONG_OTHERS,
    INTERACTING,
    social_contexts,
    with_implied_labels,
)
from egolake.social.interactions.wear import observed_moments, wear_periods
from egolake.social.people.person_faces import individuals
from egolake.study.labels.spans import label_at

WRITES = (
    "moments",
    "model_interactions",
    "interactions",
    "encounters",
    "wear_periods",
    "participant_days",
)
MOMENT = ["photo_id", "taken_at", "utc_offset_minutes", "minutes"]
PEOPLE_SHOWN = ["together", "meeting", "someone", "strangers"]


def run(work: Work) -> Frames:
    found = {table: pd.DataFrame() for table in WRITES}
    if work.tables["photos"].empty:
        return found
    moments = _moments(work)
    if len(moments):
        found |= _interactions(moments, work) | {"wear_periods": wear_periods(moments)}
    return found | {"participant_days": _day(found["moments"], work)}


def _moments(work: Work) -> pd.DataFrame:
    """The observed photos in order, with every model's answer."""
    tables = work.tables
    photos = tables["photos"].sort_values(["taken_at", "photo_id"], ignore_index=True)
    spans = with_implied_labels(tables["labels"]).query("kind == 'interacting' and point_x.isna()")
    # `company` has rows only for worn photos. A coder's yes overrides the model's non-wear.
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
    """The times of exclusions. An excluded span counts even if its files are gone."""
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
    for details in (windows, tables["faces"], tables["partner_faces"].assign(is_partner=True)):
        faces = faces.merge(details, on="face_id", how="left")
    shown = tables["surroundings"]
    is_pictured = faces["photo_id"].isin(shown["photo_id"][in_person(shown) < MIN_IN_PERSON])
    return faces.assign(
        moment=pd.Index(moments["photo_id"]).get_indexer(faces["photo_id"]),
        is_partner=faces["is_partner"].notna(),
        is_engaged=faces["is_engaged"].eq(True),
        # Unlike partners, these include the faces that are too doubtful to track.
        is_counted=~is_pictured & (faces["status"].isna() | (faces["status"] == "person")),
    )


def _interactions(moments: pd.DataFrame, work: Work) -> dict[str, pd.DataFrame]:
    """Finds the interactions twice: by the models alone, and with the coders' labels."""
    faces, seconds = _faces(moments, work.tables), seconds_of(moments["taken_at"])
    coded = Coded(work.tables["labels"], moments, faces)
    faces = faces[faces["moment"] >= 0]
    partners = faces[faces["is_partner"]]
    moments.loc[partners["moment"], "others_near"] = 1.0

    model = model_interactions(moments, work.settings)
    model_people = members(model, seconds, partners, work.settings)
    unlabelled = moments.assign(place=moments["model_place"])
    model_rows, model_moments, _ = _described(unlabelled, model, model_people, faces, work)

    final = coded.numbers(model, model_people)
    people = coded.members(final, members(final, seconds, partners, work.settings))
    faces = faces.assign(is_counted=faces["is_counted"] & ~coded.is_denied(faces, final))
    rows, moments, contacts = _described(moments, final, people, faces, work)
    for column, kind, dtype in (("category", "category", object), ("n_people", "people", int)):
        given = longest(coded.values(kind), moments).astype(dtype)
        rows.loc[given.index, column] = given
        rows[f"{column}_source"] = np.where(rows.index.isin(given.index), "coder", "model")
    rows["source"] = np.where(coded.has_labels(final, model), "coder", "model")
    n_identified = np.bincount(contacts["interaction"], minlength=len(rows))
    rows["n_unidentified"] = (rows["n_people"] - n_identified).clip(lower=0)

    given = coded.values("social_context")
    is_given = given.notna() & (given != INTERACTING) & (final == NO_INTERACTION)
    present = [coded.present(stay) for stay in contacts.to_dict("records")]
    return {
        "moments": moments[[*MOMENT, "interaction_id"]].assign(
            social_context=np.where(is_given, given, moments["social_context"]),
            model_interaction_id=model_moments["interaction_id"],
            model_social_context=model_moments["social_context"],
        ),
        "model_interactions": model_rows,
        "interactions": rows,
        "encounters": encounter_rows(moments, contacts["person_id"], present),
    }


def _described(
    moments: pd.DataFrame,
    numbers: np.ndarray,
    people: pd.DataFrame,
    faces: pd.DataFrame,
    work: Work,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The interactions' rows, the moments with their id and context, and identified members."""
    moments = moments.assign(interaction=numbers)
    faces = faces.assign(interaction=numbers[faces["moment"]])
    people = stays(people, numbers)
    people["is_identified"] = ~people["person_id"].isin(work.tables["person_faces"]["face_set_id"])
    rows = interaction_rows(work.participant_id, moments, people, faces)
    rows["n_people"] = head_counts(numbers, people, faces[faces["is_counted"]], work.settings)
    moments["interaction_id"] = np.array([*rows["interaction_id"], None], object)[numbers]
    moments["social_context"] = social_contexts(moments, people, faces[faces["is_partner"]])
    return rows, moments, people[people["is_identified"]]


def _day(moments: pd.DataFrame, work: Work) -> pd.DataFrame:
    """The row of `participant_days`. With no observed moment, its counts are NULL and not zero."""

    def minutes(is_counted: pd.Series | bool) -> float:
        # Rounded, so that a day of exactly the required hours is valid.
        return round((moments["minutes"] * is_counted).sum(), 6)

    row = {"n_photos": len(work.tables["photos"]), "usable_hours": 0.0, "is_valid": False}
    if len(moments):
        row["usable_hours"] = minutes(True) / 60
        row["is_valid"] = row["usable_hours"] >= work.settings.valid_day_hours
        row["n_interactions"] = moments["interaction_id"].nunique()
        row["social_minutes"] = minutes(moments["interaction_id"].notna())
        row["model_social_minutes"] = minutes(moments["model_interaction_id"].notna())
        for context in (ACCOMPANIED, AMONG_OTHERS, ALONE):
            row[f"{context}_minutes"] = minutes(moments["social_context"] == context)
    return pd.DataFrame([row]).join(work.tables["lifestyle_days"].drop(columns="day"))


STEP = Step(
    name="summary",
    version=6,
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
