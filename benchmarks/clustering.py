"""Time and memory of the people steps on generated embeddings: python benchmarks/clustering.py"""

import resource
import time
from datetime import date

import numpy as np
import pandas as pd
from social import b_cubed
from threadpoolctl import threadpool_limits

from egolake.core.step import Frames, Step, Work
from egolake.lake.contracts import contracts
from egolake.social.people import links
from egolake.social.people import step as people
from egolake.social.people.step import PeopleSettings

SAME, OTHER = 0.05, 0.16
"""Mean cosine distances of dlib's embeddings in `identities`: within a person, and between two."""
DIMENSIONS, PERSON_DIMENSIONS = 128, 20
"""People differ along few directions, which gives the near misses that real faces have."""
LINK_PARTS = 4
APPEARANCE = 35
EMPTY = {name: contracts()[name].arrow.empty_table().to_pandas() for name in people.STEP.reads}


def generate(
    face_sets: int, contacts: int, seed: int
) -> tuple[dict[str, pd.DataFrame], np.ndarray]:
    """A wearer's tables, and whose each face is. A few people are met often, most seldom."""
    random = np.random.default_rng(seed)

    def spread(count: int, variance: float, dimensions: int) -> np.ndarray:
        values = np.zeros((count, DIMENSIONS), np.float32)
        values[:, -dimensions:] = random.standard_normal((count, dimensions), np.float32)
        return values * np.float32(np.sqrt(variance / dimensions))

    centres = spread(contacts, OTHER - SAME, PERSON_DIMENSIONS)
    centres[:, 0] = np.sqrt(1 - OTHER)
    often = 1 / np.arange(1, contacts + 1)
    track = np.repeat(np.arange(face_sets), random.integers(1, 9, face_sets))
    person = random.choice(contacts, face_sets, p=often / often.sum())[track]
    embeddings = spread(len(track), SAME, DIMENSIONS - 1)
    embeddings *= random.lognormal(-0.05, 0.22, (len(track), 1))
    embeddings += centres[person]
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)

    ids = [f"{face:016d}" for face in range(len(track))]
    rows = pd.DataFrame(
        {"face_id": ids, "photo_id": ids, "track_id": [f"{number:016d}" for number in track]}
        | {"taken_at": pd.date_range("2025-01-01", periods=len(ids), freq="30s", tz="UTC")}
        | {"day": date(2025, 1, 1), "x": 0, "y": 0, "width": 80, "height": 80, "yaw": 0.0}
        | {"confidence": 0.9, "embedding": list(embeddings), "identity_model": "dlib-resnet"}
        | {"appearance": list(spread(len(track), 1, APPEARANCE)[:, -APPEARANCE:].copy())}
    )
    return EMPTY | {"faces": rows, "track_faces": rows}, person


def timed(step: Step, tables: Frames, part: int = 0, parts: int = 1) -> tuple[Frames, float]:
    read = {name: tables[name][list(own or tables[name])] for name, own in step.reads.items()}
    started = time.process_time()
    result = step.run(Work("p", None, read, PeopleSettings(), part=part, parts=parts))
    return result, time.process_time() - started


def cohort(wearers: int) -> float:
    seconds, scores = 0.0, []
    for wearer in range(wearers):
        tables, true = generate(300, 40, wearer)
        result, taken = timed(people.STEP, tables)
        seconds += taken + timed(links.STEP, tables)[1]
        scores.append(b_cubed(result["person_faces"]["person_id"].to_numpy(), true))
    print(f"{wearers} wearers x 300 face-sets: {seconds:.1f} s, B-cubed F {np.mean(scores):.3f}")
    return seconds


def one_large_wearer() -> None:
    tables, true = generate(30_000, 1_000, 0)
    parts = [timed(links.STEP, tables, part, LINK_PARTS) for part in range(LINK_PARTS)]
    tables["face_set_links"] = pd.concat([result["face_set_links"] for result, _ in parts])
    result, seconds = timed(people.STEP, tables)
    score = b_cubed(result["person_faces"]["person_id"].to_numpy(), true)
    # The second night also matches every face with the first night's.
    seconds = max(seconds, timed(people.STEP, tables | result)[1])
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"One wearer, 30,000 face-sets, {len(true):,} faces: neighbours in {LINK_PARTS} tasks of "
        f"{max(taken for _, taken in parts):.1f} s, linkage {seconds:.1f} s, "
        f"peak memory {peak_mb:.0f} MB, B-cubed F {score:.3f}"
    )


def main() -> None:
    threadpool_limits(1)
    small, large = cohort(100), cohort(1_000)
    print(f"Ten times the wearers take {large / small:.1f} times the CPU time", flush=True)
    one_large_wearer()


if __name__ == "__main__":
    main()
