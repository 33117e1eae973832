"""Joins a wearer's face sets into people, applies coders' corrections, and keeps the ids."""

import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.step import Frames, Step, Work
from egolake.social.people.corrections import locate, relationships
from egolake.social.people.identify import identify
from egolake.social.people.person_ids import carry_over_ids, newly_merged, renamed_faces

COPIED = ("day", "face_set_id", "track_id", "face_id", "photo_id", *BOX, "is_recognisable")
MERGE = ("person_id", "own_face_id", "joined_face_id")
RETIRED = {"status": "retired", "n_faces": 0}


def run(work: Work) -> Frames:
    known, previous = work.tables["people"], work.tables["person_faces"].dropna()
    renamed = renamed_faces(work.tables["person_faces"], work.tables["face_set_faces"])
    previous = previous.set_index(previous["face_id"].to_numpy())
    previous.update(renamed)
    new_id = renamed["face_id"].get
    # After a crash between the two commits, `person_faces` can still hold a retired id.
    previous = previous[~previous["person_id"].isin(known["person_id"][known.status == "retired"])]
    people = dict.fromkeys([*known["person_id"], *previous["person_id"].unique()], RETIRED)
    merged = {
        person_id: (new_id(own, own), new_id(joined, joined))
        for person_id, own, joined in known[list(MERGE)].dropna().to_numpy()
    }
    person_faces = pd.DataFrame()
    if not work.tables["face_set_faces"].empty:
        faces = _clustered_faces(work)
        identified = faces[faces["is_identified"]]
        ids = carry_over_ids(work.participant_id, identified, previous, people, merged)
        person_faces = faces[[*COPIED, "status", "correction"]].assign(
            person_id=faces["cluster"].map(ids)
        )
        clusters = identified.groupby("cluster").agg(
            status=("status", "first"),
            relationship=("relationship", "first"),
            n_faces=("status", "size"),
        )
        people |= clusters.rename(index=ids).to_dict("index")
        merged |= newly_merged(person_faces.dropna(subset="person_id"), previous)
    face_ids = set(person_faces.get("face_id", ()))
    for person_id, (own, joined) in merged.items():
        if people[person_id] == RETIRED and face_ids >= {own, joined}:
            people[person_id] = RETIRED | {"own_face_id": own, "joined_face_id": joined}
    rows = pd.DataFrame({"person_id": each, **people[each]} for each in sorted(people))
    return {"people": rows, "person_faces": person_faces}


def _clustered_faces(work: Work) -> pd.DataFrame:
    faces = work.tables["face_set_faces"].sort_values("taken_at", kind="stable", ignore_index=True)
    set_of, set_ids = pd.factorize(faces["face_set_id"])
    sets = work.tables["face_sets"].set_index("face_set_id").loc[set_ids]
    corrections = locate(work.tables["corrections"], faces)
    photo_of = pd.factorize(faces["photo_id"])[0]
    faces = faces.join(identify(sets, set_of, photo_of, corrections, work.settings))
    given = relationships(
        faces["cluster"].to_numpy(), faces["is_identified"].to_numpy(), corrections
    )
    return faces.assign(relationship=faces["cluster"].map(given))


STEP = Step(
    name="people",
    version=5,
    grain="participant",
    reads={
        "face_sets": (
            "face_set_id",
            "n_faces",
            "n_views",
            "is_in_mirror",
            "identity_model",
            "embedding_length",
            "embeddings",
            "appearance_length",
            "appearances",
        ),
        "face_set_faces": ("taken_at", *COPIED),
        "corrections": None,
        "people": ("person_id", "status", "own_face_id", "joined_face_id"),
        "person_faces": ("person_id", "face_id", "photo_id", *BOX),
    },
    writes=("people", "person_faces"),
    run=run,
    section="people",
)
