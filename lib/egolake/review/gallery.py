"""A wearer's people as the page of people shows them: their time, faces and likely doubles."""

import numpy as np
import pandas as pd

from egolake.core.runs import groups_of, unit_rows
from egolake.review.wearer import Wearer, records, thumbnail
from egolake.social.people.corrections import confirmed_faces, is_identified, locate, relationships
from egolake.social.people.dissimilarity import cannot_link, evenly_sampled
from egolake.social.people.recognition import Recognition

TYPICAL_FACES, LEAST_ALIKE_FACES, SUGGESTIONS = 3, 8, 3
SUGGESTED_WITHIN = 1.3
"""In units of the distance within which the run itself merges two face sets."""


class Gallery:
    """One wearer's people as corrections will leave them, those with most time first."""

    def __init__(self, wearer: Wearer) -> None:
        self.wearer = wearer
        columns = ["face_id", "embedding", "confidence", "yaw", "identity_model"]
        self.faces = faces = wearer.faces.merge(wearer.read("faces", columns=columns))
        self.person_of, self.ids = pd.factorize(faces["person_id"])
        self.is_covered = faces["photo_id"].map(wearer.photos["is_covered"]).to_numpy(bool)
        self.members = groups_of(self.person_of)
        self.corrections = locate(wearer.read("corrections"), faces)
        self.people = self._people()
        if len(faces):
            self._compare_faces()

    def listing(self, count: int, with_unidentified: bool) -> dict:
        people = self.people
        listed = people if with_unidentified else people[people["is_identified"]]
        unidentified = people[~people["is_identified"]]
        return {
            "total": len(listed),
            "unidentified": {"sets": len(unidentified), "faces": int(unidentified["faces"].sum())},
            "people": [
                row
                | {
                    "typical": self._tiles(self._typical(person)),
                    "least_alike": self.least_alike(row["id"], LEAST_ALIKE_FACES),
                    "suggestions": self._suggestions(person),
                }
                for person, row in zip(listed.index, records(listed.head(count)), strict=False)
            ],
        }

    def least_alike(self, person_id: str, count: int) -> list[dict]:
        """The person's other faces than the typical ones, the least like the rest first."""
        current_id = person_id if person_id in self.ids else self._current_id(person_id)
        person = self.ids.get_loc(current_id)
        rest = np.setdiff1d(self.members[person], self._typical(person))
        return self._tiles(rest[np.argsort(self.likeness[rest], kind="stable")[:count]])

    def _current_id(self, person_id: str) -> str:
        return self.wearer.faces_of(person_id)["person_id"].iloc[0]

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
        encounters = self.wearer.read("encounters", columns=["person_id", "minutes"])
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
        threshold = self.wearer.session.settings.people.threshold
        is_mean = self.wearer.session.settings.people.dissimilarity == "mean"
        self.reach = SUGGESTED_WITHIN * (
            threshold if threshold and is_mean else known.thresholds.mean
        )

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
        is_offered = (distances <= self.reach) & ~self.apart[[person]].toarray()[0]
        is_offered &= (people["is_identified"] & (people["status"] == "person")).to_numpy()
        offered = np.flatnonzero(is_offered)
        return [
            self._tiles(self._typical(other))[0]
            | {"id": self.ids[other], "faces": len(self.members[other])}
            for other in offered[np.argsort(distances[offered], kind="stable")[:SUGGESTIONS]]
        ]

    def _tiles(self, positions: np.ndarray) -> list[dict]:
        def tile(face: pd.Series) -> dict:
            time = f"{self.wearer.local(face['taken_at']):%d %b %H:%M}".lstrip("0")
            return {"id": face["face_id"], "caption": time, "face": thumbnail(face)}

        return [tile(face) for _, face in self.faces.iloc[positions].iterrows()]
