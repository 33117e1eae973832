"""Reads a camera's calibration: measurements in a CSV file, or photos named by their distance."""

import re
from pathlib import Path

import numpy as np

from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import read_sheet
from egolake.vision.decode import SUFFIXES, UnreadablePhotoError, read_picture
from egolake.vision.distance import Calibration, calibrate
from egolake.vision.faces import FaceBackend
from egolake.vision.network import CPU

SEARCH_SIDE = 512
_DISTANCE = re.compile(r"(\d+(?:[.,]\d+)?)[ _-]?cm", re.IGNORECASE)


def read_calibration(path: Path, backend: FaceBackend) -> Calibration:
    if path.is_dir():
        photos = [
            file
            for file in sorted(path.iterdir())
            if file.suffix.lower() in SUFFIXES and not file.name.startswith(".")
        ]
        distances = np.array([_distance_cm(photo) for photo in photos])
        heights = np.array([_face_height_px(photo, backend) for photo in photos])
    else:
        columns = ("face_height_px", "distance_cm")
        sheet = read_sheet(path, columns)
        heights, distances = (sheet.numbers(name, required=True).to_numpy() for name in columns)
    try:
        return calibrate(heights, distances)
    except ValueError as error:
        raise EgolakeError(f"Cannot calibrate from {path}: {error}.") from error


def _distance_cm(photo: Path) -> float:
    if not (match := _DISTANCE.search(photo.stem)):
        raise EgolakeError(f"Put the distance in the name of {photo}, as in 70cm.jpg.")
    return float(match[1].replace(",", "."))


def _face_height_px(photo: Path, backend: FaceBackend) -> float:
    """The height of the photo's largest face, in pixels of the full photo."""
    try:
        picture = read_picture(photo, orientation=None, side=2 * SEARCH_SIDE)
    except UnreadablePhotoError as error:
        raise EgolakeError(f"Cannot use the calibration photo {photo}: {error}.") from error
    [faces] = backend.detect([picture.image], [SEARCH_SIDE], CPU)
    if not faces:
        raise EgolakeError(f"No face was found in {photo}: turn it upright, or leave it out.")
    return max(face.height for face in faces) * picture.height / picture.image.height
