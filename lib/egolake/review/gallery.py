"""A wearer's people as the People page lists them: their time, faces and likely duplicates."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from egolake.core.runs import groups_of, unit_rows
from egolake.review.frames import records
from egolake.review.people import face_tiles, relationships_in_use
from egolake.review.wearer import Wearer
from egolake.social.people.corrections import confirmed_faces, locate, relationships
from egolake.social.people.dissimilarity import cannot_link, evenly_sampled
from egolake.social.people.person_faces import is_identified
from egolake.social.people.recognition import Recognition

TYPICAL_FACES, LEAST_ALIKE_FACES, SUGGESTIONS = 3, 8, 3
SUGGESTED_WITHIN = 1.3
"""In units of the distance within which the run itself merges two face sets."""


def list_people(wearer: Wearer, count: PositiveInt = 30, unidentified: bool = False) -> dict:
    """The first `count` people. Unidentified face sets are listed last, if they are asked for."""
    gallery = _gallery(wearer)
    people = gallery.people
    listed = people if unidentified else people[people["is_identified"]]
    return {
        "total": len(listed),
        "unidentified_faces": int(people["faces"][~people["is_identified"]].sum()),
        "relationships": relationships_in_use(wearer.lake),
        "people": [
            row | gallery.tiles(person)
            for person, row in zip(listed.index, records(listed.head(count)), strict=False)
        ],
    }


def list_faces(wearer: Wearer, person: str, count: PositiveInt) -> list[dict]:
    gallery, current_id = _gallery(wearer), wearer.faces_of(person)["person_id"].iloc[0]
    return gallery.least_alike(gallery.ids.get_loc(current_id), count)


def _gallery(wearer: Wearer) -> "Gallery":
    return wearer.cached("gallery", None, lambda: Gallery(wearer))


class Gallery:
    """One wearer's people as corrections will leave them, those with most time first."""

    def __init__(self, wearer: Wearer) -> None:
        self.wearer = wearer
        columns = ["face_id", "embedding", "confidence", "yaw", "identity_model"]
        self.faces = faces = wearer.faces.merge(wearer.read("faces", columns=columns))
        self.person_of, self.ids = pd.factorize(faces["person_id"])
        self.is_covered = faces["photo_id"].map(wearer.photos["is_covered"]).to_numpy(bool)
        self.members = groups_of(self.person_of)
        self.corrections = locate(wearer.stored("corrections"), faces)
        self.people = self._people()
        if len(faces):
            self._compare_faces()

    def tiles(self, person: int) -> dict[str, list[dict]]:
        return {
            "typical": self._tiles(self._typical(person)),
            "least_alike": self.least_alike(person, LEAST_ALIKE_FACES),
            "suggestions": self._suggestions(person),
        }

    def least_alike(self, person: int, count: int) -> list[dict]:
        """The person's faces other than the typical ones, the least like the rest first."""
        rest = np.setdiff1d(self.members[person], self._typical(person))
        return self._tiles(rest[np.argsort(self.likeness[rest], kind="stable")[:count]])

    def _people(self) -> pd.DataFrame:
        faces = self.faces.assign(is_identified=is_identified(self.faces))
        faces.loc[confirmed_faces(self.corrections), "is_identified"] = True
        people = faces.groupby(self.person_of).agg(
            id=("person_id", "first"),
            status=("status", "first"),
            is_identified=("is_identified", "any"),
            faces=("face_id", "size"),
            days=("day", "nunique"),
        )
        given = relationships(self.person_of, np.ones(len(faces), bool), self.corrections)
        stored = self._stored_people().groupby("person")
        people = people.assign(relationship=people.index.map(given), minutes=0.0)
        people.update(stored["minutes"].sum())
        # Ranked by what the last run stored, so that an entry does not move rows about.
        ranks = stored["rank"].min().reindex(people.index)
        order = np.lexsort([-people["faces"], ranks.fillna(np.inf), ~people["is_identified"]])
        return people.iloc[order]

    def _stored_people(self) -> pd.DataFrame:
        """The last run's people, each with the `person` who now has most of their faces."""
        parts = self.faces.assign(person=self.person_of).groupby(["stored_id", "person"]).size()
        parts = parts.sort_values(ascending=False, kind="stable").reset_index(name="faces")
        stored = parts.groupby("stored_id").agg(person=("person", "first"), faces=("faces", "sum"))
        encounters = self.wearer.read("encounters", ["person_id", "minutes"])
        minutes = encounters.groupby("person_id")["minutes"].sum()
        stored["minutes"] = minutes.reindex(stored.index, fill_value=0.0)
        stored = stored.sort_values(["minutes", "faces"], ascending=False, kind="stable")
        return stored.assign(rank=np.arange(len(stored)))

    def _compare_faces(self) -> None:
        faces = self.faces
        known = Recognition(faces)
        embeddings, self.clarity = known.embeddings, known.recognisability
        self.templates = np.stack([known.template(own) for own in self.members])
        means = unit_rows(np.stack([self.clarity[own] @ embeddings[own] for own in self.members]))
        self.likeness = np.einsum("ij,ij->i", embeddings, means[self.person_of])
        self.apart = cannot_link(
            self.person_of, pd.factorize(faces["photo_id"])[0], self.corrections
        )
        settings = self.wearer.settings.people
        threshold = settings.threshold if settings.dissimilarity == "mean" else None
        self.max_distance = SUGGESTED_WITHIN * (threshold or known.thresholds.mean)

    def _typical(self, person: int) -> np.ndarray:
        """The clearest face of each of several days, spread over the study."""
        own = self.members[person]
        own = own[
            np.lexsort([-self.likeness[own], -self.clarity[own].round(1), self.is_covered[own]])
        ]
        _, first = np.unique(self.faces["day"].to_numpy()[own], return_index=True)
        typical = evenly_sampled(own[first], TYPICAL_FACES)
        # With few days, further clear faces fill the places, if enough are left to compare.
        spare = np.delete(own, first)[: max(len(own) - len(first) - LEAST_ALIKE_FACES, 0)]
        return np.concatenate([typical, spare])[:TYPICAL_FACES]

    def _suggestions(self, person: int) -> list[dict]:
        """The most alike people who never share a photo with this one, and were not split off."""
        people = self.people.sort_index()
        distances = 1 - self.templates @ self.templates[person]
        is_offered = (distances <= self.max_distance) & ~self.apart[[person]].toarray()[0]
        is_offered &= (people["is_identified"] & (people["status"] == "person")).to_numpy()
        offered = np.flatnonzero(is_offered)
        return [
            self._tiles(self._typical(other))[0]
            | {"id": self.ids[other], "faces": len(self.members[other])}
            for other in offered[np.argsort(distances[offered], kind="stable")[:SUGGESTIONS]]
        ]

    def _tiles(self, positions: np.ndarray) -> list[dict]:
        return face_tiles(self.faces.iloc[positions], "face_id")
