"""Accuracy of conversations, events and people: python benchmarks/social.py DATA"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from identity import b_cubed
from options import data_and_vision
from scipy import sparse

from egolake.core.runs import groups_of
from egolake.lake.store import Lake
from egolake.nightly.run import run_nightly
from egolake.nightly.running.executor import run_task
from egolake.nightly.settings import Settings
from egolake.social.people.dissimilarity import link_face_sets
from egolake.social.people.recognition import Recognition
from egolake.social.people.settings import PeopleSettings
from egolake.social.thresholds import THRESHOLDS
from egolake.vision.settings import VisionSettings
from tools.starters.identity import identity_faces

Figure = tuple[str, float, str]
BOUNDARY_PHOTOS = 5
MINUTE = pd.Timedelta(minutes=1)
SET_SIZES = {"sets of 1 to 4 faces": (4, 2, 1, 1), "sets of one face": (1,) * 8}
"""How each person's eight photos are dealt into face sets."""


def measure(data: Path, vision: VisionSettings | None = None) -> list[Figure]:
    vision = vision or VisionSettings()
    return figures(data, identity_faces(data, vision), vision)


def figures(data: Path, faces: pd.DataFrame, vision: VisionSettings) -> list[Figure]:
    day = data / "narrative_day"
    return [*narrative_day(day, day / "photos", vision), *identities(faces, vision)]


def narrative_day(folder: Path, study: Path, vision: VisionSettings) -> Iterator[Figure]:
    """The job's results on the photos in `study`, against the labels in `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        run_nightly(
            study,
            Path(scratch, "lake"),
            Settings(vision=vision),
            engine=lambda job, tasks, _: [run_task(job, task) for task in tasks],
        )
        lake = Lake.open(Path(scratch, "lake"))
        interactions, events, photos = map(lake.read, ("interactions", "events", "photos"))
    listed = pd.read_csv(folder / "conversations.csv")
    for end in ("start", "end"):
        listed[end] = pd.to_datetime(f"{photos['day'][0]} " + listed[f"{end}_utc"], utc=True)
    yield from conversations(interactions, listed)

    photos = photos.sort_values("taken_at")
    names = pd.Index([Path(path).name for path in photos["path"]])
    true = names.get_indexer(pd.read_csv(folder / "events.csv")["first"])[1:]
    found = photos["taken_at"].searchsorted(events["started_at"].sort_values())[1:]
    yield "events: boundary F within 5 photos", boundary_f(found, true), ">= 0.70"


def conversations(interactions: pd.DataFrame, listed: pd.DataFrame) -> Iterator[Figure]:
    right = wrong = 0
    for row in listed.itertuples():
        ends = interactions["ended_at"].clip(upper=row.end)
        shared = (ends - interactions["started_at"].clip(lower=row.start)) / MINUTE
        there = interactions[shared >= 0]
        if row.expected == "none":
            wrong += len(there)
        elif row.expected == "found":
            is_like = there[["category", "n_people"]].values.tolist() == [
                [row.category, row.people]
            ]
            right += is_like and shared.max() >= (row.end - row.start) / MINUTE / 2
    expected = (listed["expected"] == "found").sum()
    yield "conversations: found, with the right category and people", right, f">= {expected}"
    yield "conversations: interactions at the poster", wrong, "<= 0"


def boundary_f(found: np.ndarray, true: np.ndarray) -> float:
    """Each true boundary can be claimed once."""
    free = sorted(true)
    for boundary in sorted(found):
        if near := [other for other in free if abs(other - boundary) <= BOUNDARY_PHOTOS]:
            free.remove(near[0])
    return 2 * (len(true) - len(free)) / (len(found) + len(true))


def identities(faces: pd.DataFrame, vision: VisionSettings) -> Iterator[Figure]:
    """On the odd-numbered people; the thresholds were set on the even-numbered."""
    held_out = faces[faces["person"] % 2 == 1]
    for name, sizes in SET_SIZES.items():
        score, error = score_people(held_out, sizes, vision.identity_model)
        yield f"identities, {name}: B-cubed F", score, ">= 0.95"
        yield f"identities, {name}: error in the number of people", abs(error), "<= 0.10"


def score_people(
    faces: pd.DataFrame,
    sizes: tuple[int, ...],
    model: str,
    dissimilarity: Literal["mean", "paper"] = "mean",
    threshold: float | None = None,
) -> tuple[float, float]:
    """B-cubed F over faces, and the relative error in the number of people."""
    people = faces["person"].to_numpy()
    dealt = np.repeat(np.arange(len(sizes)), sizes)[faces.groupby("person").cumcount()]
    set_of = pd.factorize(people * len(sizes) + dealt)[0]
    known = Recognition(faces.assign(identity_model=model))
    descriptors = [
        known.embeddings[own] if dissimilarity == "paper" else known.template(own)[None]
        for own in groups_of(set_of)
    ]
    settings = PeopleSettings(dissimilarity=dissimilarity, threshold=threshold)
    apart = sparse.csr_array((len(descriptors),) * 2, dtype=bool)
    found = link_face_sets(descriptors, apart, settings, THRESHOLDS[model])[set_of]
    return b_cubed(found, people)[2], len(set(found)) / len(set(people)) - 1


def compare_dissimilarities(faces: pd.DataFrame, model: str) -> Iterator[str]:
    even, odd = (faces[faces["person"] % 2 == half] for half in (0, 1))
    for name in ("mean", "paper"):
        default = getattr(THRESHOLDS[model], name)
        scores = {
            threshold: sum(
                score_people(even, sizes, model, name, threshold)[0] for sizes in SET_SIZES.values()
            )
            for threshold in default * np.arange(0.5, 1.55, 0.05)
        }
        best = max(scores, key=scores.__getitem__)
        yield f"{name}: threshold {default}; best on the even-numbered people {best:.3f}"
        for label, sizes in SET_SIZES.items():
            score, error = score_people(odd, sizes, model, name)
            yield f"  odd-numbered, {label}: B-cubed F {score:.3f}, people {error:+.1%}"


def main() -> None:
    data, vision = data_and_vision(__doc__)
    faces = identity_faces(data, vision)
    for name, value, bar in figures(data, faces, vision):
        print(f"{name:<68}{value:7.3f}  {bar}")
    print(*compare_dissimilarities(faces, vision.identity_model), sep="\n")


if __name__ == "__main__":
    main()
