"""Rebuilds the head-pose starter from Pointing'04: python -m tools.starters.head_pose DATA"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageEnhance
from tqdm import tqdm

from egolake.vision.facenet import FaceNet
from egolake.vision.faces import FaceBackend, square
from egolake.vision.head_pose import HeadPose, pose_features, save
from egolake.vision.loading import load_backend
from egolake.vision.network import CPU
from egolake.vision.settings import VisionSettings, starter_path

ANGLES = ["yaw", "pitch", "roll"]
STAGED_COPIES = 2
ORIGINAL_IMPORTANCE = 3


def sightings(data: Path, backend: FaceBackend) -> pd.DataFrame:
    """The face in each photo, and in copies that lean, shrink and dim it as a worn camera does.

    The copies are the only source of roll. `features` is None where no face was found.
    """
    random = np.random.default_rng(0)
    labels = pd.read_csv(data / "head_pose" / "labels.csv")
    rows = []
    for label in tqdm(labels.itertuples(), backend.name, len(labels), leave=False, disable=None):
        photo = Image.open(data / "head_pose" / label.file).convert("RGB")
        views = [(photo, 0.0, VisionSettings().detector_size)]
        for _ in range(STAGED_COPIES):
            roll, size = random.normal(0, 13), int(random.uniform(72, 220))
            centre = random.normal([label.face_cx, label.face_cy], 10)
            view = square(photo, centre, 280, size, -roll)
            views.append(
                (ImageEnhance.Brightness(view).enhance(random.uniform(0.4, 1.1)), roll, 64)
            )
        for view, roll, side in views:
            [faces] = backend.detect([view], [side], CPU)
            face = max(faces, key=lambda face: face.height, default=None)
            features = pose_features(view, face) if face else None
            rows.append(
                (label.person, view is photo, label.pan_deg, label.tilt_deg, roll, features)
            )
    return pd.DataFrame(rows, columns=["person", "is_original", *ANGLES, "features"])


def fit(rows: pd.DataFrame) -> HeadPose:
    rows = rows.dropna()
    importance = np.where(rows["is_original"], ORIGINAL_IMPORTANCE, 1)
    return HeadPose.fit(np.stack(rows["features"]), rows[ANGLES].to_numpy(float), importance)


def held_out_errors(rows: pd.DataFrame) -> dict[str, float]:
    """Mean errors with each person left out in turn. Roll is scored on the staged copies."""
    found = rows.dropna()
    errors = pd.concat(
        abs(fit(rows[rows["person"] != person]).predict(np.stack(own["features"])) - own[ANGLES])
        for person, own in found.groupby("person")
    )
    originals, copies = errors.loc[found["is_original"]], errors.loc[~found["is_original"]]
    return {
        "yaw": originals["yaw"].mean(),
        "pitch": originals["pitch"].mean(),
        "roll": copies["roll"].mean(),
        "found": len(originals) / rows["is_original"].sum(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that holds head_pose/")
    parser.add_argument("--out", type=Path, default=starter_path("head_pose"))
    args = parser.parse_args()
    models = {}
    # MTCNN finds faces without the weights of the identity network.
    for backend in (load_backend(VisionSettings()), FaceNet(weights=b"")):
        rows = sightings(args.data, backend)
        scores = ", ".join(f"{name} {value:.2f}" for name, value in held_out_errors(rows).items())
        print(f"{backend.name}, unseen people: {scores}")
        models[backend.name] = fit(rows)
    save(args.out, models)


if __name__ == "__main__":
    main()
