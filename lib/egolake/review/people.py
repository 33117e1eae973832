"""Corrections to a wearer's people, and what a coder chooses from to make them.

A `person`, `track` or `photo` is given by its id. Each correction returns its entry's id.
Within one correction, faces with different numbers under `side` are different people.
"""

from collections.abc import Sequence
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.digest import digest
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.review.entries import Text
from egolake.review.frames import face_points, largest_faces, with_positions
from egolake.review.wearer import Wearer
from egolake.social.people.dissimilarity import evenly_sampled
from egolake.social.people.person_faces import is_identified, track_groups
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
"""A mark also names this many similar tracks of other people, as not being the marked person."""
FACES_PER_RELATIONSHIP = 100


def mark(wearer: Wearer, person: str, status: Status, track: str | None = None) -> str:
    """Marks the person, or only their faces in one track.

    It also names the most similar other faces, so that the mark cannot spread to them later.
    """
    whole, chosen = wearer.faces_of(person), _chosen(wearer, person, track)
    others = wearer.faces.drop(whole.index)
    others = others[others["status"] != status]
    others = _by_likeness(wearer, others.assign(group=track_groups(others)), chosen, "group")
    rest = whole.drop(chosen.index)
    apart = pd.concat([rest[rest["status"] != status], others.head(NEAREST_TRACKS)])
    return _store(wearer, {status: pd.concat([chosen.assign(side=0), apart.assign(side=1)])})


def merge(wearer: Wearer, people: Sequence[str], status: Status | None = None) -> str:
    """Says that these people are one. If their statuses differ, `status` chooses one."""
    by_id = {own["person_id"].iloc[0]: own for own in map(wearer.faces_of, people)}
    if len(by_id) < 2:
        raise EgolakeError("A merge needs at least two different people.")
    faces = pd.concat(by_id.values()).assign(side=0)
    together = faces[faces.duplicated("photo_id", keep=False)]
    if len(together):
        names = " and ".join(sorted(set(together["stored_id"])))
        raise EgolakeError(f"{names} are seen in one photo, so they are different people.")
    if status is None and faces["status"].nunique() > 1:
        now = (f"{name} is {STATUS_NAMES[own['status'].iloc[0]]}" for name, own in by_id.items())
        raise EgolakeError(f"{' and '.join(now)}; say with --as what the merged person is.")
    return _store(wearer, dict.fromkeys(["merge", status] if status else ["merge"], faces))


def split(
    wearer: Wearer, person: str, others: Sequence[str] = (), days: Sequence[date] = ()
) -> str:
    """Says that these tracks or faces, and all of the person's on these days, show someone else."""
    faces = wearer.faces_of(person)
    if unseen := set(days) - set(faces["day"]):
        raise EgolakeError(f"{person} was not seen on {min(unseen)}.")
    if unknown := set(others) - {*faces["track_id"], *faces["face_id"]}:
        raise EgolakeError(f"{min(unknown)} is not a track or a face of {person}.")
    is_other = faces[["track_id", "face_id"]].isin(others).any(axis=1) | faces["day"].isin(days)
    if is_other.all() or not is_other.any():
        raise EgolakeError(f"A split takes out some of the faces of {person}, and leaves some.")
    return _store(wearer, {"split": faces.assign(side=is_other.astype(int))})


def relate(wearer: Wearer, person: str, value: Text) -> str:
    """Gives a relationship. Someone unidentified becomes a person, since the coder knows them."""
    word = relationship_word(value, relationships_in_use(wearer.lake))
    faces = wearer.faces_of(person).assign(side=0)
    if word and (status := faces["status"].iloc[0]) != "person":
        raise EgolakeError(f"{person} is {STATUS_NAMES[status]}. Mark them as a real person first.")
    sampled = evenly_sampled(np.arange(len(faces)), FACES_PER_RELATIONSHIP)
    named = {"relationship": faces.iloc[sampled]}
    if word and not is_identified(faces).any():
        named["person"] = faces
    return _store(wearer, named, word)


def relationships_in_use(lake: Lake) -> list[str]:
    """The built-in relationships, then the study's own."""
    entered = set(lake.read("corrections", columns=["value"])["value"].dropna())
    return [*RELATIONSHIPS, *sorted(entered - set(RELATIONSHIPS))]


def scope_of_mark(wearer: Wearer, person: str, track: str | None = None) -> dict[str, int]:
    """How many faces, days and interactions a mark would affect."""
    faces = _chosen(wearer, person, track)
    encounters, touched = wearer.read("encounters"), set()
    for stored_id, own in faces.groupby("stored_id"):
        met = with_positions(encounters[encounters["person_id"] == stored_id], own)
        touched |= set(met["interaction_id"])
    return {"faces": len(faces), "days": faces["day"].nunique(), "interactions": len(touched)}


def lookalikes(wearer: Wearer, person: str) -> list[dict]:
    """The wearer's other people, the most alike first, but nobody who shares a photo with them."""
    faces, own = wearer.faces, wearer.faces_of(person)
    beside = faces["person_id"][faces["photo_id"].isin(own["photo_id"])]
    others = faces[~faces["person_id"].isin(beside)]
    return face_tiles(_by_likeness(wearer, others, own, "person_id"))


def acquaintances(wearer: Wearer, photo: str) -> list[dict]:
    """The wearer's real people, those seen nearest in time to that photo first."""
    taken_at = wearer.photo(photo)["taken_at"]
    faces = wearer.faces[(wearer.faces["status"] == "person") & is_identified(wearer.faces)]
    nearest = (faces["taken_at"] - taken_at).abs().groupby(faces["person_id"]).min()
    clearest = largest_faces(faces, "person_id")
    return face_tiles(clearest.sort_values("person_id", key=lambda ids: ids.map(nearest)))


def parts_of(wearer: Wearer, person: str, track: str | None = None) -> list[dict]:
    """The person's tracks on all days or, given one of them, its faces."""
    faces = _chosen(wearer, person, track)
    parts = faces["face_id"] if track else faces["track_id"].fillna(faces["face_id"])
    return face_tiles(largest_faces(faces.assign(part=parts), "part"), "part")


def face_tiles(faces: pd.DataFrame, id_column: str = "person_id") -> list[dict]:
    """Faces as the pages show them."""
    return [
        {
            "id": face[id_column],
            "status": face["status"],
            "day": str(face["day"]),
            "caption": f"{face['local_time']:%d %b %H:%M}".lstrip("0"),
            "face": {"photo": face["photo_id"], "box": ",".join(str(face[side]) for side in BOX)},
        }
        for face in faces.to_dict("records")
    ]


def _chosen(wearer: Wearer, person_id: str, track_id: str | None) -> pd.DataFrame:
    faces = wearer.faces_of(person_id)
    if track_id and (faces := faces[faces["track_id"] == track_id]).empty:
        raise EgolakeError(f"That is no longer a track of {person_id}.")
    return faces


def _by_likeness(wearer: Wearer, faces: pd.DataFrame, to: pd.DataFrame, by: str) -> pd.DataFrame:
    """The clearest face of each group, the group that is most like `to` first."""
    embeddings = wearer.read("faces", ["face_id", "embedding"]).set_index("face_id")

    def mean(own: pd.DataFrame) -> np.ndarray:
        return np.mean(embeddings["embedding"].loc[own["face_id"]].tolist(), axis=0)

    middle = mean(to)
    distances = {name: np.linalg.norm(mean(own) - middle) for name, own in faces.groupby(by)}
    return largest_faces(faces, by).sort_values(by, key=lambda names: names.map(distances))


def _store(wearer: Wearer, faces_by_kind: dict[str, pd.DataFrame], value: str | None = None) -> str:
    now = pd.Timestamp.now("UTC")
    rows = pd.concat(
        _named_faces(faces, kind).assign(
            kind=kind, correction_id=digest(wearer.id, kind, now.isoformat())
        )
        for kind, faces in faces_by_kind.items()
    )
    rows = rows.assign(participant_id=wearer.id, coder=wearer.session.coder, entered_at=now)
    rows["value"] = rows["kind"].map({"relationship": value})
    wearer.lake.add("corrections", rows)
    return rows["correction_id"].min()


def _named_faces(faces: pd.DataFrame, kind: str) -> pd.DataFrame:
    """A few faces of each track, and every face that is taken out or whose track is cut in two."""
    faces = faces.assign(group=track_groups(faces))
    tracks = faces.groupby("group")
    position, size = tracks.cumcount(), tracks["side"].transform("size")
    is_cut = tracks["side"].transform("nunique") > 1
    is_cut |= (faces["side"] > 0) & (kind == "split")
    part = position.where(is_cut, position * FACES_PER_TRACK // size)
    named = largest_faces(faces.assign(part=part), "group", "part")
    return face_points(named).assign(side=named["side"])
