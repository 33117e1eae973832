"""Rebuilds the identity starter from labelled faces: python -m tools.starters.identity DATA LAKE

LAKE holds the streams and narrative_day. The test days, and the odd-numbered people of
`identities`, are left out.
"""

import argparse
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from egolake.core.boxes import BOX, faces_under
from egolake.core.runs import unit_rows
from egolake.lake.store import Lake
from egolake.social.people import face_sets, recognition
from egolake.social.people.occasions import FEATURES, OCCASION_SECONDS, DayFaces, pair_features
from egolake.social.people.recognition import (
    RECOGNISABLE,
    STARTER_MODEL,
    IdentityStarter,
    Recognition,
)
from egolake.vision.extractor import Source
from egolake.vision.loading import load_extractor
from egolake.vision.settings import VisionSettings
from tools.starters.held_out import is_held_out_day

LABELS = Path(__file__).parent / "labels" / "faces.csv"
STARTER = Path(recognition.__file__).parent / "starter" / "identity.npz"
UNCLEAR_CONFIDENCE, UNCLEAR_YAW = 0.5, 65
BLURRED = "evening"
"""Its publishers blurred some faces, which no camera does. It is only ever test data."""
UNIFORM_SHARE = 0.15
"""Weight of the staged pairs of two people in the same clothes and seat, against the real pairs."""
SHRINKAGE = 1
"""Times the mean variance, added in every direction before whitening."""


def is_test_day(recording: str, day: date) -> bool:
    return recording == BLURRED or is_held_out_day(recording, day)


def face_labels(lake: Lake) -> pd.Series:
    """The labelled person, by face id. Faces that could not be told are left out."""
    points = pd.read_csv(LABELS).dropna().merge(lake.read("photos", columns=["photo_id", "path"]))
    faces = faces_under(points, lake.read("faces", columns=["photo_id", "face_id", *BOX]))
    return faces.drop_duplicates("face_id").set_index("face_id")["person"]


def day_tables(lake: Lake) -> Iterator[tuple[str, date, dict[str, pd.DataFrame]]]:
    """What the `face_sets` step reads, for each day with labelled faces."""
    faces = lake.read("faces", columns=["participant_id", "day", "face_id"])
    faces = faces[faces["face_id"].isin(face_labels(lake).index)]
    for recording, day in sorted(set(zip(faces["participant_id"], faces["day"], strict=True))):
        yield (
            recording,
            day,
            {
                table: lake.read(table, recording, columns, day if columns else None)
                for table, columns in face_sets.STEP.reads.items()
            },
        )


def identity_faces(data: Path, vision: VisionSettings) -> pd.DataFrame:
    """The middle face of each photo in `identities`, as the job measures it."""
    paths = sorted(data.glob("identities/*/*.jpg"))
    rows = []
    for path, seen in zip(paths, load_extractor(vision).extract(map(Source, paths)), strict=True):
        if seen.faces:
            centres = np.array([[f.x + f.width / 2, f.y + f.height / 2] for f in seen.faces])
            offsets = np.abs(2 * centres - np.array([seen.width, seen.height])).sum(axis=1)
            person = int(path.parent.name.removeprefix("person_"))
            rows.append(vars(seen.faces[offsets.argmin()]) | {"person": person})
    return pd.DataFrame(rows)


def fit(days: list[pd.DataFrame], labels: pd.Series, portraits: pd.DataFrame) -> IdentityStarter:
    """`days` are the `joined_faces` of each day, and `portraits` are `identity_faces`."""
    rows = pd.concat(days)
    unclear = rows[(rows["confidence"] < UNCLEAR_CONFIDENCE) | (rows["yaw"].abs() > UNCLEAR_YAW)]
    [centre] = unit_rows(np.mean(unclear["embedding"].tolist(), axis=0, keepdims=True))
    draft = IdentityStarter(centre, *np.empty((3, 0)))  # The rest is learnt below.
    pairs = pd.concat([_pairs(day, labels, draft) for day in days], ignore_index=True)
    pairs = pd.concat([pairs, _in_uniform(pairs)])
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=1000)
    model.fit(pairs[list(FEATURES)], pairs["is_same"], pairs["weight"])
    rows = rows.assign(person=rows["face_id"].map(labels)).dropna(subset="person")
    (mean, worn), (_, posed) = (_scatter(faces, draft) for faces in (rows, portraits))
    variances, directions = np.linalg.eigh(worn + posed)
    whitening = directions / np.sqrt(variances / variances.mean() + SHRINKAGE)
    return IdentityStarter(centre, model.coef_[0], mean, whitening.astype(np.float32))


def _scatter(faces: pd.DataFrame, draft: IdentityStarter) -> tuple[np.ndarray, np.ndarray]:
    """The mean embedding, and the sum of the covariances over all faces and within people."""
    known = Recognition(faces.assign(identity_model=STARTER_MODEL), draft)
    embeddings, people = known.embeddings, faces["person"].to_numpy()
    sizes = faces.groupby("person")["person"].transform("size").to_numpy()
    weights = known.recognisability / sizes**0.5
    offsets = embeddings - pd.DataFrame(embeddings).groupby(people).transform("mean").to_numpy()
    within = np.cov(offsets.T, aweights=weights * (sizes > 2))
    return np.average(embeddings, 0, weights), np.cov(embeddings.T, aweights=weights) + within


def _pairs(rows: pd.DataFrame, labels: pd.Series, draft: IdentityStarter) -> pd.DataFrame:
    """Labelled pairs within an occasion. Every face has about the same weight in all."""
    faces, person = DayFaces(rows, draft), rows["face_id"].map(labels)
    first, second = np.triu_indices(len(rows), 1)
    is_used = faces.seconds[second] - faces.seconds[first] <= OCCASION_SECONDS
    is_used &= person.notna().values[first] & person.notna().values[second]
    is_used &= faces.photo_of[first] != faces.photo_of[second]
    first, second = first[is_used], second[is_used]
    degree = np.bincount(np.concatenate([first, second]))
    features = pair_features(faces, first, second)
    return pd.DataFrame(features, columns=FEATURES).assign(
        is_same=person.values[first] == person.values[second],
        weight=1 / np.sqrt(degree[first] * degree[second]),
    )


def _in_uniform(pairs: pd.DataFrame) -> pd.DataFrame:
    """Different recognisable faces, staged with one person's clothes and position.

    Nobody in the labelled days wears a uniform, but nurses and carers do.
    """
    different = pairs[~pairs["is_same"] & (pairs["recognisability"] >= RECOGNISABLE)]
    same = pairs[pairs["is_same"]].sample(len(different), replace=True, random_state=0)
    context = {name: same[name].to_numpy() for name in ("head", "torso", "size", "position")}
    scale = UNIFORM_SHARE * pairs["weight"][~pairs["is_same"]].sum() / different["weight"].sum()
    return different.assign(**context, weight=different["weight"] * scale)


def train(lake: Lake, portraits: pd.DataFrame) -> IdentityStarter:
    days = [
        face_sets.joined_faces(tables)
        for recording, day, tables in day_tables(lake)
        if not is_test_day(recording, day)
    ]
    return fit(days, face_labels(lake), portraits[portraits["person"] % 2 == 0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("lake", type=Path, metavar="LAKE")
    args = parser.parse_args()
    starter = train(Lake.open(args.lake), identity_faces(args.data, VisionSettings()))
    np.savez(STARTER, **vars(starter))
    print(*(f"{name}: {w:.2f}" for name, w in zip(FEATURES, starter.pair_weights, strict=True)))


if __name__ == "__main__":
    main()
