"""Time and memory of the `people` step on generated embeddings: python benchmarks/clustering.py"""

import argparse
import resource
import time
from datetime import date

import numpy as np
import pandas as pd
from identity import NO_HISTORY
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from egolake.core.runs import groups_of
from egolake.core.step import Frames, Work
from egolake.social.people import step as people
from egolake.social.people.recognition import SHARP, STARTER_MODEL, Recognition, starter
from egolake.social.people.settings import PeopleSettings

SAME, OTHER = 0.05, 0.16
"""Mean cosine distances of dlib's embeddings in `identities`: within a person, and between two."""
DIMENSIONS, PERSON_DIMENSIONS = 128, 20
"""People differ along few directions, which gives the near misses that real faces have."""
SETS_A_DAY, CONTACTS_A_DAY = 12, 2


def generate(face_sets: int, contacts: int, seed: int) -> tuple[Frames, np.ndarray]:
    """A wearer's tables, and whose each face is. A few people are met often, most seldom."""
    random = np.random.default_rng(seed)

    def spread(count: int, variance: float, dimensions: int) -> np.ndarray:
        values = np.zeros((count, DIMENSIONS), np.float32)
        values[:, -dimensions:] = random.standard_normal((count, dimensions), np.float32)
        return values * np.float32(np.sqrt(variance / dimensions))

    centres = spread(contacts, OTHER - SAME, PERSON_DIMENSIONS)
    centres += starter().mean_face
    often = 1 / np.arange(1, contacts + 1)
    track = np.repeat(np.arange(face_sets), random.integers(1, 20, face_sets))
    person = random.choice(contacts, face_sets, p=often / often.sum())[track]
    embeddings = spread(len(track), SAME, DIMENSIONS - 1)
    embeddings *= random.lognormal(-0.05, 0.22, (len(track), 1))
    embeddings += centres[person]
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)

    ids = [f"{face:016d}" for face in range(len(track))]
    faces = pd.DataFrame(
        {"face_id": ids, "photo_id": ids, "face_set_id": [f"{number:016d}" for number in track]}
        | {"taken_at": pd.date_range("2025-01-01", periods=len(ids), freq="30s", tz="UTC")}
        | {"day": date(2025, 1, 1), "x": 0, "y": 0, "width": 80, "height": 80}
        | {"track_id": None, "is_recognisable": True}
    )
    clear = {"confidence": 1, "yaw": 0, "identity_model": STARTER_MODEL}
    known = Recognition(pd.DataFrame({"embedding": list(embeddings), **clear}))
    known.distinctness[:], known.recognisability[:] = SHARP, 1
    sets = pd.DataFrame(
        {"face_set_id": faces["face_set_id"].iat[own[0]], "n_faces": len(own), "n_views": len(own)}
        | {"embeddings": known.template(own)}
        | {"embedding_length": 2 * DIMENSIONS + 1, "identity_model": STARTER_MODEL}
        | {"appearances": None, "appearance_length": 0, "is_in_mirror": False}
        for own in groups_of(track)
    )
    return NO_HISTORY | {"face_set_faces": faces, "face_sets": sets}, person


def measure(days: int) -> dict[str, float]:
    """The second night is timed, since it also matches every face with the first night's."""
    tables, true = generate(SETS_A_DAY * days, CONTACTS_A_DAY * days, days)
    first = people.run(Work("p", None, tables, PeopleSettings()))
    stored = {name: rows.reindex(columns=people.STEP.reads[name]) for name, rows in first.items()}
    started = time.process_time()
    people.run(Work("p", None, {**tables, **stored}, PeopleSettings()))
    return {
        "days": days,
        "face sets": SETS_A_DAY * days,
        "faces": len(true),
        "CPU seconds": time.process_time() - started,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="+", default=[18, 180, 1800])
    threadpool_limits(1)
    print(tabulate(map(measure, parser.parse_args().days), "keys", floatfmt=".2f"))


if __name__ == "__main__":
    main()
