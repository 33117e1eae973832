"""The keypoints of the body below each face, by Google's BlazePose."""

import hashlib
import subprocess
import sys
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw

from egolake.cohesion.skeletons import KEYPOINTS
from egolake.core.boxes import corners
from egolake.core.errors import EgolakeError
from egolake.vision.model_cache import cached
from egolake.vision.network import Network

# The last release that holds the weights. It needs an older NumPy, so it is never installed.
RELEASE = "mediapipe==0.10.21"
WHEEL = ("--platform", "manylinux_2_28_x86_64", "--python-version", "3.11")
MEMBER = PurePosixPath("mediapipe/modules/pose_landmark/pose_landmark_full.tflite")
SHA256 = "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"

SIDE = 256
BODY_SPAN, HIPS_BELOW = 9.75, 3.3
"""In face heights: the side of the square around a body, and its centre's depth below the brow."""
COCO_ROWS = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]


def load(folder: Path | None) -> Callable[[Image.Image, np.ndarray], np.ndarray]:
    model = _converted(folder) if folder else cached(f"blazepose-{SHA256[:12]}.onnx", _downloaded)
    return partial(_find, Network(model))


def _find(network: Network, image: Image.Image, faces: np.ndarray) -> np.ndarray:
    """BlazePose finds one person in a crop, so it is run for each face, the largest first."""
    faces = faces[np.argsort(-faces[:, 3], kind="stable")]
    people = [_body(network, image, face, np.delete(faces, at, 0)) for at, face in enumerate(faces)]
    return np.reshape([each for each in people if each is not None], (-1, KEYPOINTS, 2))


def _body(
    network: Network, image: Image.Image, face: np.ndarray, others: np.ndarray
) -> np.ndarray | None:
    x, y, width, height = face
    span = BODY_SPAN * height
    corner = np.array([x + (width - span) / 2, y + HIPS_BELOW * height - span / 2])
    # The network follows the head that it sees, so the others are hidden.
    pen = ImageDraw.Draw(alone := image.copy())
    for box in corners(others):
        pen.rectangle(box.tolist(), "black")
    step = max(1, round(span / SIDE))
    extent = (np.concatenate([corner, corner + span]) / step).tolist()
    crop = alone.reduce(step).transform(
        (SIDE, SIDE), Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR
    )
    [[landmarks, [is_body]]] = network.run([crop])
    # Each row is x, y, depth, and the logits of being visible and of being in the crop.
    rows = landmarks.reshape(-1, 5)[COCO_ROWS]
    points = corner + rows[:, :2] * span / SIDE
    is_own = (np.abs(points[0] - face[:2] - face[2:] / 2) <= face[2:] * 0.75).all()
    if is_body < 0.5 or not is_own:
        return None
    is_seen = (rows[:, 3] > 0) & ((points >= 0) & (points < image.size)).all(axis=1)
    return np.where(is_seen[:, None], points, np.nan)


def _downloaded() -> bytes:
    """pip knows the user's package index, proxy and certificates."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        command += ["--no-input", *WHEEL, "--dest", folder, RELEASE]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise EgolakeError(
                f"pip could not download {RELEASE}, which holds BlazePose; put any of that "
                "release's wheels in a folder and set cohesion.keypoints_folder."
            )
        return _converted(Path(folder))


def _converted(folder: Path) -> bytes:
    from egolake.cohesion.tflite_onnx import to_onnx

    files = [*folder.glob(MEMBER.name), *sorted(folder.glob("mediapipe-*.whl"))]
    if not files:
        raise EgolakeError(
            f"{folder} holds neither {MEMBER.name} nor a wheel of {RELEASE}. For a .pth file, set "
            "`cohesion.keypoints: keypointrcnn_resnet50_fpn`."
        )
    problem = EgolakeError(f"{files[0]} does not hold the BlazePose of {RELEASE}.")
    try:
        is_wheel = files[0].suffix == ".whl"
        content = (zipfile.Path(files[0], str(MEMBER)) if is_wheel else files[0]).read_bytes()
    except (zipfile.BadZipFile, OSError) as error:
        raise problem from error
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise problem
    return to_onnx(content, n_outputs=2)
