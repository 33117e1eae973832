"""Measures the colours of each face's head and upper body, which match it within an occasion."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from PIL import Image

from egolake.core.boxes import BOX
from egolake.core.locations import locate
from egolake.core.step import Frames, Step, Work
from egolake.vision.stored import PICTURE_COLUMNS, picture_of

REGIONS = {"head": (-0.6, -0.75, 0.6, 0.5), "torso": (-0.6, 0.7, 0.6, 1.8)}
"""Left, top, right and bottom, in face sizes from the middle of the face."""
MIN_VISIBLE = 0.2
"""In face sizes. A region is not measured if the photo's edge leaves less of it."""
DECODED_SIDE, SAMPLED_SIDE = 240, 16
BINS = (4, 6, 6)
"""Of log brightness, log(red / green) and log(blue / green). Ratios do not depend on exposure."""
LOWEST, HIGHEST = np.array([2.8, -0.54, -0.6]), np.array([5.5, 0.66, 0.6])
NOISE_FLOOR = 8
"""Grey levels added before taking logs, so that sensor noise gives black no colour."""


def colour_histogram(picture: Image.Image, box: np.ndarray, region: str) -> np.ndarray | None:
    """The square root of the region's histogram, so a dot product is a Bhattacharyya coefficient.

    `box` is the face's x, y, width and height in `picture`.
    """
    size, middle = box[2:].max(), box[:2] + box[2:] / 2
    edges = (np.tile(middle, 2) + size * np.array(REGIONS[region])).clip(0, picture.size * 2)
    if (edges[2:] - edges[:2]).min() < max(MIN_VISIBLE * size, 1):
        return None
    sample = picture.resize((SAMPLED_SIDE, SAMPLED_SIDE), Image.Resampling.BOX, tuple(edges))
    red, green, blue = np.log(np.asarray(sample, float).reshape(-1, 3).T + NOISE_FLOOR)
    colours = np.column_stack([(red + green + blue) / 3, red - green, blue - green])
    scaled = ((colours - LOWEST) / (HIGHEST - LOWEST)).clip(0, 1)
    # Each pixel is shared between its two nearest bins on every axis.
    shares = [
        (1 - np.abs(values[:, None] * (bins - 1) - np.arange(bins))).clip(0)
        for values, bins in zip(scaled.T, BINS, strict=True)
    ]
    return np.sqrt(np.einsum("pa,pb,pc->abc", *shares).ravel() / len(colours)).astype(np.float32)


def run(work: Work) -> Frames:
    faces, known = work.tables["faces"], work.tables["clothes"]
    photo_ids = np.array_split(np.unique(faces["photo_id"]), work.parts)[work.part]
    faces = faces[faces["photo_id"].isin(photo_ids)]
    rows = known[known["face_id"].isin(faces["face_id"])].to_dict("records")
    rows += _measure(faces[~faces["face_id"].isin(known["face_id"])], work)
    return {"clothes": pd.DataFrame(rows)}


def _measure(faces: pd.DataFrame, work: Work) -> Iterator[dict]:
    root, photos = locate(work.photos_root), work.tables["photos"]
    face_ids, boxes = faces["face_id"].to_numpy(), faces[BOX].to_numpy(float)
    positions = faces.groupby("photo_id").indices
    # In order of time, so that a video is read once.
    for photo in photos[photos["photo_id"].isin(positions)].sort_values("taken_at").itertuples():
        picture = picture_of(root, photo, DECODED_SIDE)
        for face in positions[photo.photo_id]:
            box = boxes[face] * picture.width / photo.width
            colours = {region: colour_histogram(picture, box, region) for region in REGIONS}
            yield {"photo_id": photo.photo_id, "face_id": face_ids[face], **colours}


STEP = Step(
    name="clothes",
    version=1,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at", "width", *PICTURE_COLUMNS),
        "faces": ("photo_id", "face_id", *BOX),
        "clothes": ("photo_id", "face_id", *REGIONS),
    },
    writes=("clothes",),
    run=run,
    photos_per_part=2_000,
)
