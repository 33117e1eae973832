"""Corrections to a wearer's people, and what a coder chooses from to make them."""

from collections.abc import Collection
from typing import Literal

import numpy as np
import pandas as pd

from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.review.wearer import Wearer, largest, points, positions, thumbnail
from egolake.social.people.corrections import face_runs, is_identified
from egolake.social.people.dissimilarity import evenly_sampled
from egolake.social.people.relationships import RELATIONSHIPS, relationship_word

Status = Literal["not_a_person", "wearer", "person"]
STATUS_NAMES = {
    "person": "a real person",
    "portrait": "a portrait",
    "not_a_person": "not a person",
    "wearer": "the wearer",
}
FACES_PER_TRACK = 3
"""More than one, so that a correction survives the deletion of a photo."""
NEAREST_TRACKS = 100
"""Other people's tracks that a mark is kept apart from. Regrouping would not reach further."""
FACES_PER_RELATIONSHIP = 100


def mark(wearer: Wearer, person_id: str, status: Status, track_id: str | None = None) -> str:
    """Marks the person, or only their faces in one track, and nobody whom they may yet join."""
    whole, chosen = wearer.faces_of(person_id), _chosen(wearer, person_id, track_id)
    others = wearer.faces.drop(whole.index)
    others = others[others["status"] != status]
    others = _by_likeness(wearer, others.assign(run=face_runs(others)), chosen, "run")
    rest = whole.drop(chosen.index)
    apart = pd.concat([rest[rest["status"] != status], others.head(NEAREST_TRACKS)])
    return _store(wearer, {status: pd.concat([chosen.assign(side=0), apart.assign(side=1)])})


def merge(wearer: Wearer, person_ids: Collection[str], status: Status | None = None) -> str:
    """`status` says what the one person is, where they now differ in that."""
    people = {own["person_id"].iloc[0]: own for own in map(wearer.faces_of, person_ids)}
    if len(people) < 2:
        raise EgolakeError("A merge needs at least two different people.")
    faces = pd.concat(people.values()).assign(side=0)
    together = faces[faces.duplicated("photo_id", keep=False)]
    if len(together):
        names = " and ".join(sorted(set(together["stored_id"])))
        raise EgolakeError(f"{names} are seen in one photo, so they are different people.")
    if status is None and faces["status"].nunique() > 1:
        now = (f"{name} is {STATUS_NAMES[own['status'].iloc[0]]}" for name, own in people.items())
        raise EgolakeError(f"{' and '.join(now)}; say with --as what the merged person is.")
    return _store(wearer, dict.fromkeys(["merge", status] if status else ["merge"], faces))


def split(wearer: Wearer, person_id: str, others: Collection[str]) -> str:
    """`others` are the tracks or faces of this person that show someone else."""
    faces = wearer.faces_of(person_id)
    if unknown := set(others) - {*faces["track_id"], *faces["face_id"]}:
        raise EgolakeError(f"{min(unknown)} is not a track or a face of {person_id}.")
    is_other = faces["track_id"].isin(others) | faces["face_id"].isin(others)
    if is_other.all() or not is_other.any():
        raise EgolakeError(f"A split takes out some of the faces of {person_id}, and leaves some.")
    return _store(wearer, {"split": faces.assign(side=is_other.astype(int))})


def relate(wearer: Wearer, person_id: str, relationship: str) -> str:
    """Someone unidentified becomes a person by it, since the coder knows who they are."""
    word = relationship_word(relationship, relationships_in_use(wearer.lake))
    faces = wearer.faces_of(person_id).assign(side=0)
    if word and (status := faces["status"].iloc[0]) != "person":
        raise EgolakeError(
            f"{person_id} is {STATUS_NAMES[status]}. Mark them as a real person first."
        )
    named = {
        "relationship": faces.iloc[evenly_sampled(np.arange(len(faces)), FACES_PER_RELATIONSHIP)]
    }
    if word and not is_identified(faces).any():
        named["person"] = faces
    return _store(wearer, named, word)


def relationships_in_use(lake: Lake) -> list[str]:
    """The built-in relationships, then the study's own."""
    entered = set(lake.read("corrections", columns=["value"])["value"].dropna())
    return [*RELATIONSHIPS, *sorted(entered - set(RELATIONSHIPS))]


def reach(wearer: Wearer, person_id: str, track_id: str | None = None) -> dict[str, int]:
    """What a mark would touch."""
    faces = _chosen(wearer, person_id, track_id)
    encounters, touched = wearer.read("encounters"), set()
    for stored_id, times in faces.groupby("stored_id")["taken_at"]:
        own = encounters[encounters["person_id"] == stored_id]
        first, after = positions(times, own)
        touched |= set(own["interaction_id"][first < after])
    return {"faces": len(faces), "days": faces["day"].nunique(), "interactions": len(touched)}


def lookalikes(wearer: Wearer, person_id: str) -> list[dict]:
    """The wearer's other people, the most alike first, but nobody who shares a photo with them."""
    faces, own = wearer.faces, wearer.faces_of(person_id)
    beside = faces["person_id"][faces["photo_id"].isin(own["photo_id"])]
    return _tiles(_by_likeness(wearer, faces[~faces["person_id"].isin(beside)], own, "person_id"))


def acquaintances(wearer: Wearer, photo_id: str) -> list[dict]:
    """The wearer's real people, those seen nearest in time to that photo first."""
    moment = wearer.photo(photo_id)["taken_at"]
    faces = wearer.faces[(wearer.faces["status"] == "person") & is_identified(wearer.faces)]
    nearest = (faces["taken_at"] - moment).abs().groupby(faces["person_id"]).min()
    clearest = largest(faces, ["person_id"])
    return _tiles(clearest.sort_values("person_id", key=lambda ids: ids.map(nearest)))


def parts_of(wearer: Wearer, person_id: str, track_id: str | None) -> list[dict]:
    """The person's tracks on all days or, given one of them, its faces."""
    faces = _chosen(wearer, person_id, track_id)
    faces = faces.assign(track_id=faces["track_id"].fillna(faces["face_id"]))
    return [
        {
            "id": face["face_id" if track_id else "track_id"],
            "caption": f"{wearer.local(face['taken_at']):%d %b %H:%M}",
            "face": thumbnail(face),
        }
        for _, face in (faces if track_id else largest(faces, ["track_id"])).iterrows()
    ]


def _chosen(wearer: Wearer, person_id: str, track_id: str | None) -> pd.DataFrame:
    faces = wearer.faces_of(person_id)
    if track_id and (faces := faces[faces["track_id"] == track_id]).empty:
        raise EgolakeError(f"That is no longer a track of {person_id}.")
    return faces


def _by_likeness(wearer: Wearer, faces: pd.DataFrame, to: pd.DataFrame, by: str) -> pd.DataFrame:
    """The clearest face of each group, the group that is most like `to` first."""
    embeddings = wearer.read("faces", columns=["face_id", "embedding"]).set_index("face_id")

    def mean(own: pd.DataFrame) -> np.ndarray:
        return np.mean(embeddings["embedding"].loc[own["face_id"]].tolist(), axis=0)

    middle = mean(to)
    distances = {name: np.linalg.norm(mean(own) - middle) for name, own in faces.groupby(by)}
    return largest(faces, [by]).sort_values(by, key=lambda names: names.map(distances))


def _tiles(faces: pd.DataFrame) -> list[dict]:
    return [
        {"id": face["person_id"], "status": face["status"], "face": thumbnail(face)}
        for _, face in faces.iterrows()
    ]


def _store(wearer: Wearer, faces_by_kind: dict[str, pd.DataFrame], value: str | None = None) -> str:
    now = pd.Timestamp.now("UTC")
    rows = pd.concat(
        _named(faces, kind).assign(
            kind=kind, correction_id=digest(wearer.id, kind, now.isoformat())
        )
        for kind, faces in faces_by_kind.items()
    )
    rows = rows.assign(participant_id=wearer.id, coder=wearer.session.coder, entered_at=now)
    rows["value"] = rows["kind"].map({"relationship": value})
    wearer.lake.add("corrections", rows)
    return rows["correction_id"].min()


def _named(faces: pd.DataFrame, kind: str) -> pd.DataFrame:
    """A few faces of each track, and every face that is taken out or whose track is cut in two."""
    faces = faces.assign(run=face_runs(faces))
    tracks = faces.groupby("run")
    position, size = tracks.cumcount(), tracks["side"].transform("size")
    is_cut = tracks["side"].transform("nunique") > 1
    is_cut |= (faces["side"] > 0) & (kind == "split")
    part = position.where(is_cut, position * FACES_PER_TRACK // size)
    named = largest(faces.assign(part=part), ["run", "part"])
    return points(named).assign(side=named["side"])
