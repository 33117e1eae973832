"""Groups one day's faces into face sets, each of which shows one individual."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from egolake.core.boxes import BOX
from egolake.core.digest import digest
from egolake.core.runs import groups_of, seconds_of
from egolake.core.step import Frames, Step, Work
from egolake.social.people import recognition
from egolake.social.people.clothes import BINS, REGIONS
from egolake.social.people.clustering import link_graph
from egolake.social.people.corrections import Correction, divide_sets, locate
from egolake.social.people.dissimilarity import cannot_link, evenly_sampled, link_face_sets
from egolake.social.people.fragments import attach_fragments
from egolake.social.people.occasions import DayFaces, Pairs, scored_pairs
from egolake.social.people.portraits import count_views, find_portraits, may_be_portrait
from egolake.social.people.recognition import RECOGNISABLE, IdentityStarter
from egolake.social.people.settings import PeopleSettings
from egolake.social.thresholds import thresholds_for

IN_MIRROR = 0.5
"""The mean probability of a mirror from which a set that is alone in its photos is the wearer."""


def run(work: Work) -> Frames:
    return find_face_sets(work, recognition.starter())


def find_face_sets(work: Work, starter: IdentityStarter) -> Frames:
    if work.tables["faces"].empty:
        return dict.fromkeys(STEP.writes, pd.DataFrame())
    rows = joined_faces(work.tables)
    day = _Day(rows, work.settings, starter)
    sets = day.face_sets(locate(work.tables["corrections"], rows))
    set_ids = np.empty(len(rows), object)
    for own in sets:
        set_ids[own] = digest(work.participant_id, "face set", rows["face_id"].iat[own[0]])
    return {
        "face_sets": pd.DataFrame({"face_set_id": set_ids[own[0]]} | day.row(own) for own in sets),
        "face_set_faces": rows[["face_id", "photo_id", "track_id", "taken_at", *BOX]].assign(
            face_set_id=set_ids, is_recognisable=day.faces.recognisability >= RECOGNISABLE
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


def day_faces(rows: pd.DataFrame, unclear_centre: np.ndarray) -> DayFaces:
    embeddings = np.stack(rows["embedding"].tolist())
    distinct = recognition.distinctness(embeddings, rows["identity_model"].iat[0], unclear_centre)
    unseen = np.zeros(np.prod(BINS), np.float32)
    boxes = rows[BOX].to_numpy(float)
    return DayFaces(
        frames=pd.factorize(rows["photo_id"])[0],
        seconds=seconds_of(rows["taken_at"]),
        embeddings=embeddings,
        distinctness=distinct,
        recognisability=recognition.recognisability(
            distinct, rows["confidence"].to_numpy(), rows["yaw"].to_numpy()
        ),
        middles=(boxes[:, :2] + boxes[:, 2:] / 2)
        / rows[["photo_width", "photo_height"]].to_numpy(float),
        heights=boxes[:, 3],
        **{
            region: np.stack([cell if np.ndim(cell) else unseen for cell in rows[region]])
            for region in REGIONS
        },
    )


class _Day:
    """A day's faces. A face set is an array of their positions."""

    def __init__(
        self, rows: pd.DataFrame, settings: PeopleSettings, starter: IdentityStarter
    ) -> None:
        self.settings, self.starter = settings, starter
        self.identity_model = rows["identity_model"].iat[0]
        self.thresholds = thresholds_for(rows["identity_model"].unique())
        self.faces = faces = day_faces(rows, starter.unclear_centre)
        self.appearances = np.stack(rows["appearance"].tolist())
        self.tracks = pd.factorize(rows["track_id"])[0]
        # Of several faces in a mirror, nothing says which one is the wearer's.
        is_alone = np.bincount(faces.frames)[faces.frames] == 1
        self.mirror = rows["mirror"].astype(float).fillna(0).to_numpy() * is_alone

    def face_sets(self, corrections: list[Correction]) -> list[np.ndarray]:
        """Matches faces within each occasion, and then joins occasions by recognisable faces."""
        faces = self.faces
        pairs = scored_pairs(faces, self.starter.pair_weights, self.thresholds.track)
        matched = link_graph(len(faces.frames), *pairs)
        group_of = pd.factorize(divide_sets(matched, faces.embeddings, self.tracks, corrections))[0]
        groups = groups_of(group_of)
        is_recognisable = np.array([self._is_recognisable(own) for own in groups])
        is_in_person = ~np.array([self._is_in_mirror(own) for own in groups])
        known = np.flatnonzero(is_recognisable & is_in_person)
        apart = cannot_link(group_of, faces.frames, corrections)
        descriptors = [self._descriptor(groups[index]) for index in known]
        labels = np.arange(len(groups))
        labels[known] = known[
            link_face_sets(descriptors, apart[known][:, known], self.settings, self.thresholds)
        ]
        in_person = is_in_person[group_of[pairs.first]] & is_in_person[group_of[pairs.second]]
        pairs = Pairs(*(values[in_person] for values in pairs))
        labels = attach_fragments(labels, group_of, pairs, is_recognisable, apart)
        for person in groups_of(labels) if self.settings.find_portraits else ():
            for picture in self._portraits(person, groups):
                labels[picture] = len(groups) + picture[0]
        return groups_of(labels[group_of])

    def row(self, own: np.ndarray) -> dict[str, object]:
        """The set's row of `face_sets`."""
        descriptor = self._descriptor(own) if self._is_recognisable(own) else None
        appearances = self.appearances[own]
        return {
            "n_faces": len(own),
            "n_views": count_views(self.faces.seconds[own]),
            "is_in_mirror": self._is_in_mirror(own),
            "identity_model": self.identity_model,
            "embedding_length": 0 if descriptor is None else descriptor.shape[1],
            "embeddings": None if descriptor is None else descriptor.ravel(),
            "appearance_length": appearances.shape[1],
            "appearances": (
                evenly_sampled(appearances).ravel() if may_be_portrait(appearances) else None
            ),
        }

    def _is_recognisable(self, own: np.ndarray) -> bool:
        return bool(self.faces.recognisability[own].max() >= RECOGNISABLE)

    def _is_in_mirror(self, own: np.ndarray) -> bool:
        return bool(self.mirror[own].mean() >= IN_MIRROR)

    def _descriptor(self, own: np.ndarray) -> np.ndarray:
        embeddings, weights = self.faces.embeddings[own], self.faces.recognisability[own]
        if self.settings.dissimilarity == "paper":
            return evenly_sampled(embeddings[weights >= RECOGNISABLE])
        distinct = self.faces.distinctness[own]
        found = recognition.template(
            embeddings, weights, distinct, self.identity_model, self.starter
        )
        return found[None]

    def _portraits(self, person: np.ndarray, groups: list[np.ndarray]) -> Iterator[np.ndarray]:
        """The groups that show a picture of the person, which must not share a set with them."""
        if len(person) > 1:
            still = person[[may_be_portrait(self.appearances[groups[at]]) for at in person]]
            views = np.array([count_views(self.faces.seconds[groups[at]]) for at in still])
            for found in find_portraits([self.appearances[groups[at]] for at in still], views):
                yield still[found]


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
