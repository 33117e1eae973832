"""Tracks of partners and of strangers, as a chest camera sees them.

Distances follow Hall's proxemic zones: people talk at 45 to 120 cm, and up to about 210 cm across
furniture. Farther away, or steadily turned aside, they are taken to be strangers.
"""

from collections.abc import Iterator

import numpy as np

from egolake.training.examples import Example

LONGEST = 24
# A share of the tracks, whether they are partners, and the ranges of distance and of mean turn.
SITUATIONS = {
    "standing face to face": (0.17, True, (40, 150), (0, 40)),
    "seated across a table": (0.15, True, (60, 170), (0, 35)),
    "across a wide table": (0.06, True, (150, 210), (0, 25)),
    "beside the wearer, or in a circle": (0.12, True, (45, 160), (30, 70)),
    "far away": (0.24, False, (215, 600), (0, 85)),
    "in the next group": (0.12, False, (160, 300), (30, 85)),
    "close but turned away": (0.05, False, (90, 200), (70, 90)),
    "passing by": (0.09, False, (180, 450), (0, 80)),
}


def simulated_tracks(wearers: int, tracks_each: int, seed: int = 0) -> Iterator[Example]:
    random = np.random.default_rng(seed)
    shares = [share for share, *_ in SITUATIONS.values()]
    for wearer in range(wearers):
        for name in random.choice(list(SITUATIONS), tracks_each, p=shares):
            yield Example(f"simulated-{wearer}", track(name, random), int(SITUATIONS[name][1]))


def track(situation: str, random: np.random.Generator) -> dict[str, np.ndarray]:
    _, is_partner, distances, turns = SITUATIONS[situation]
    is_passing = situation == "passing by"
    is_brief = is_passing or random.random() < 0.4
    length = random.integers(1, 6 if is_brief else LONGEST + 1)
    # Face size misjudges distance, by person and again by photo.
    distance = np.exp(random.uniform(*np.log(distances)) + random.normal(0, 0.06))
    wander = 0.3 if is_passing else random.uniform(0.02, 0.2)
    yaw = random.choice([-1, 1]) * random.uniform(*turns) + random.normal(0, 10, length)
    is_glancing = random.random(length) < random.uniform(0, 0.6 if is_partner else 0.3)
    glances = np.where(is_glancing, random.normal(0, 40, length), 0)
    # Partners smile more. That is for tests: the starter learns expressions from real tracks.
    is_smiling = random.random(length) < (0.3 if is_partner else 0.1)
    signals = {
        "distance_cm": distance * np.exp(random.normal(0, wander, length)),
        "yaw": np.clip(yaw + glances, -90, 90),
        "pitch": random.uniform(-30, 30) + random.normal(0, 12, length),
        "roll": random.normal(0, 12, length),
        "expression": 1.0 + is_smiling,
    }
    is_occluded = random.random(length) < random.uniform(0, 0.7)
    is_occluded[[0, -1]] = False
    return {
        name: np.where(is_occluded, np.nan, values).astype(np.float32)[:, None]
        for name, values in signals.items()
    }
