"""Groups one day's faces into face sets, each of which shows one individual."""

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.digest import digest
from egolake.core.runs import groups_of
from egolake.core.step import Frames, Step, Work
from egolake.social.people.clothes import REGIONS
from egolake.social.people.clustering import link_graph
from egolake.social.people.corrections import Correction, divide_sets, locate
from egolake.social.people.dissimilarity import cannot_link, evenly_sampled, link_face_sets
from egolake.social.people.fragments import attach_fragments
from egolake.social.people.occasions import DayFaces, Pairs, scored_pairs
from egolake.social.people.portraits import count_views, find_portraits, may_be_portrait
from egolake.social.people.recognition import RECOGNISABLE
from egolake.social.people.settings import PeopleSettings

IN_MIRROR = 0.5
"""A set shows the wearer from this mean probability that its face is alone in a mirror."""


def run(work: Work) -> Frames:
    if work.tables["faces"].empty:
        return dict.fromkeys(STEP.writes, pd.DataFrame())
    rows = joined_faces(work.tables)
    day = _Day(rows, work.settings)
    sets = day.face_sets(locate(work.tables["corrections"], rows))
    set_ids = np.empty(len(rows), object)
    for own in sets:
        set_ids[own] = digest(work.participant_id, "face set", rows["face_id"].iat[own[0]])
    return {
        "face_sets": pd.DataFrame({"face_set_id": set_ids[own[0]]} | day.row(own) for own in sets),
        "face_set_faces": rows[["face_id", "photo_id", "track_id", "taken_at", *BOX]].assign(
            face_set_id=set_ids, is_recognisable=day.recognisability >= RECOGNISABLE
        ),
    }


def joined_faces(tables: Frames) -> pd.DataFrame:
    """The faces in order of time, with their photo, track, clothes and surroundings."""
    photos = tables["photos"].rename(columns={"width": "photo_width", "height": "photo_height"})
    return (
        tables["faces"]
        .merge(photos, on="photo_id")
        .merge(tables["surroundings"], on="photo_id", how="left")
        .merge(tables["track_faces"].dropna(), on="face_id", how="left")
        .merge(tables["clothes"], on="face_id", how="left")
        .sort_values(["taken_at", "photo_id", "x", "face_id"], ignore_index=True)
    )


class _Day(DayFaces):
    """Groups a day's faces. A group or a face set is an array of their positions."""

    def __init__(self, rows: pd.DataFrame, settings: PeopleSettings) -> None:
        super().__init__(rows)
        self.settings = settings
        self.appearances = np.stack(rows["appearance"].tolist())
        self.track_of = pd.factorize(rows["track_id"])[0]
        # Of several faces in a mirror, nothing says which one is the wearer's.
        is_alone = np.bincount(self.photo_of)[self.photo_of] == 1
        self.mirror = rows["mirror"].astype(float).fillna(0).to_numpy() * is_alone

    def face_sets(self, corrections: list[Correction]) -> list[np.ndarray]:
        """Matches faces within each occasion, and then joins occasions by recognisable faces."""
        pairs = scored_pairs(self)
        linked = link_graph(len(self.photo_of), *pairs)
        group_of = pd.factorize(divide_sets(linked, self.embeddings, self.track_of, corrections))[0]
        groups = groups_of(group_of)
        in_mirror = np.array([self._is_in_mirror(own) for own in groups])
        descriptors = [self._descriptor(own) for own in groups]
        is_recognisable = np.array([each is not None for each in descriptors])

        apart = cannot_link(group_of, self.photo_of, corrections)
        in_person = [None if in_mirror[at] else each for at, each in enumerate(descriptors)]
        labels = link_face_sets(in_person, apart, self.settings, self.thresholds)
        is_kept = ~(in_mirror[group_of[pairs.first]] | in_mirror[group_of[pairs.second]])
        pairs = Pairs(*(values[is_kept] for values in pairs))
        labels = attach_fragments(labels, group_of, pairs, is_recognisable, apart)

        if self.settings.find_portraits:
            views = np.array([count_views(self.seconds[own]) for own in groups])
            appearances = [self._appearances_if_still(own) for own in groups]
            for portrait in find_portraits(labels, appearances, views):
                labels[portrait] = len(groups) + portrait[0]
        return groups_of(labels[group_of])

    def row(self, own: np.ndarray) -> dict[str, object]:
        """The set's row of `face_sets`."""
        descriptor, appearances = self._descriptor(own), self._appearances_if_still(own)
        return {
            "n_faces": len(own),
            "n_views": count_views(self.seconds[own]),
            "is_in_mirror": self._is_in_mirror(own),
            "identity_model": self.model,
            "embedding_length": 0 if descriptor is None else descriptor.shape[1],
            "embeddings": None if descriptor is None else descriptor.ravel(),
            "appearance_length": self.appearances.shape[1],
            "appearances": None if appearances is None else evenly_sampled(appearances).ravel(),
        }

    def _is_in_mirror(self, own: np.ndarray) -> bool:
        return bool(self.mirror[own].mean() >= IN_MIRROR)

    def _descriptor(self, own: np.ndarray) -> np.ndarray | None:
        """What `link_face_sets` compares. None if no face is recognisable."""
        if not len(recognisable := own[self.recognisability[own] >= RECOGNISABLE]):
            return None
        if self.settings.dissimilarity == "paper":
            return self.embeddings[evenly_sampled(recognisable)]
        return self.template(own)[None]

    def _appearances_if_still(self, own: np.ndarray) -> np.ndarray | None:
        return self.appearances[own] if may_be_portrait(self.appearances[own]) else None


STEP = Step(
    name="face_sets",
    version=3,
    grain="day",
    reads={
        "photos": ("photo_id", "day", "taken_at", "width", "height"),
        "faces": (
            "face_id",
            "photo_id",
            *BOX,
            "confidence",
            "yaw",
            "embedding",
            "appearance",
            "identity_model",
        ),
        "clothes": ("face_id", *REGIONS),
        "track_faces": ("track_id", "face_id"),
        "surroundings": ("photo_id", "mirror"),
        "corrections": None,
    },
    writes=("face_sets", "face_set_faces"),
    run=run,
    section="people",
)
