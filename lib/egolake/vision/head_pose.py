"""Head pose from five landmarks and HOG features, by kernel ridge regression."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from PIL import Image

from egolake.core.errors import EgolakeError
from egolake.vision.faces import DetectedFace, square

CROP_SPAN, CROP_SIDE = 1.35, 36
"""The side of the grey crop around a face: in heights of the box, and in pixels."""
CELLS, DIRECTIONS, HOG_WEIGHT = 6, 8, 0.35
CENTRES, KERNEL_WIDTH, RIDGE = 400, 5.0, 1.0
FRONTAL_YAW = (20, 45)
"""Degrees over which a face stops being frontal."""
_GEOMETRY = 13
_MIRRORED_ANGLES = np.array([-1, 1, -1])


def pose_features(image: Image.Image, face: DetectedFace) -> np.ndarray:
    """One face's features, which do not depend on its position, size or brightness."""
    crop = np.asarray(square(image, face.centre, CROP_SPAN * face.height, CROP_SIDE).convert("L"))
    size = face.box[2:] - face.box[:2]
    points = np.vstack([face.landmarks, face.box[:2] + size / 2]) - face.landmarks.mean(0)
    return np.append(np.append(points, size[0]) / size[1], HOG_WEIGHT * _hog(crop))


def _hog(crop: np.ndarray) -> np.ndarray:
    """Histograms of oriented gradients. In profile, landmarks cannot tell pitch from roll."""
    down, across = (slope[..., None] for slope in np.gradient(np.sqrt(crop.astype(float))))
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    along = np.maximum(across * np.cos(angles) + down * np.sin(angles), 0)
    votes = along**2 / (np.hypot(across, down) + 1e-3)
    cells = np.sqrt(votes.reshape(CELLS, -1, CELLS, CROP_SIDE // CELLS, DIRECTIONS).mean((1, 3)))
    contrast = np.linalg.norm(cells, axis=2, keepdims=True)
    cells /= contrast + contrast.mean() / 2 + 1e-6
    return cells.ravel() / (np.linalg.norm(cells) + 1e-6)


def _mirrored(features: np.ndarray) -> np.ndarray:
    count = len(features)
    points = features[:, :12].reshape(count, 6, 2)[:, [1, 0, 2, 4, 3, 5]] * [-1, 1]
    cells = features[:, _GEOMETRY:].reshape(count, CELLS, CELLS, DIRECTIONS)
    cells = cells[:, :, ::-1, (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS]
    return np.column_stack([points.reshape(count, -1), features[:, 12], cells.reshape(count, -1)])


def _basis(features: np.ndarray, centres: np.ndarray) -> np.ndarray:
    distances = (features**2).sum(1)[:, None] + (centres**2).sum(1) - 2 * features @ centres.T
    kernel = np.exp(-distances * KERNEL_WIDTH)
    return np.column_stack([kernel, features[:, :_GEOMETRY], np.ones(len(features))])


@dataclass(frozen=True)
class HeadPose:
    """A kernel ridge regression from a face's features to its yaw, pitch and roll."""

    centres: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, angles: np.ndarray, importance: np.ndarray) -> "HeadPose":
        features = np.vstack([features, _mirrored(features)])
        angles = np.vstack([angles, angles * _MIRRORED_ANGLES])
        centres = np.random.default_rng(0).permutation(features)[:CENTRES]
        centres = centres.astype(np.float16).astype(float)  # so that the file compresses well
        basis = _basis(features, centres)
        weighted = basis.T * np.tile(importance, 2)
        normal = weighted @ basis + RIDGE * np.eye(basis.shape[1])
        return cls(centres, np.linalg.solve(normal, weighted @ angles))

    @classmethod
    def load(cls, path: Path, backend: str) -> "HeadPose":
        try:
            with np.load(path) as saved:
                return cls(saved[f"{backend}_centres"], saved[f"{backend}_weights"])
        except (ValueError, KeyError, EOFError, BadZipFile) as error:
            raise EgolakeError(f"{path} holds no head-pose model for {backend}.") from error

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Yaw, pitch and roll in degrees for each row; a mirrored face gets mirrored angles."""
        both = _basis(np.vstack([features, _mirrored(features)]), self.centres) @ self.weights
        direct, mirrored = np.split(both, 2)
        yaw, pitch, roll = ((direct + mirrored * _MIRRORED_ANGLES) / 2).T
        # Regression shrinks roll towards zero. In a frontal face, eyes and mouth give it exactly.
        points = features[:, :10].reshape(-1, 5, 2) @ [1, 1j]
        line = np.angle(points[:, 1] - points[:, 0] + points[:, 4] - points[:, 3], deg=True)
        roll += np.interp(abs(yaw), FRONTAL_YAW, [1, 0]) * (line - roll)
        return np.column_stack([yaw, pitch, roll]).clip(-90, 90)


def save(path: Path, by_backend: dict[str, HeadPose]) -> None:
    arrays = {
        f"{backend}_{name}": array
        for backend, model in by_backend.items()
        for name, array in vars(model).items()
    }
    np.savez_compressed(path, **arrays)
