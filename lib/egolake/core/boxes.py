"""Boxes in a photo: how much two overlap, and which one holds a point."""

import numpy as np
import pandas as pd

BOX = ["x", "y", "width", "height"]


def overlap(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Intersection over union of boxes given as left, top, right and bottom. It broadcasts."""
    sides = np.minimum(ours[..., 2:], theirs[..., 2:]) - np.maximum(ours[..., :2], theirs[..., :2])
    shared = sides.clip(0).prod(-1)
    areas = [(each[..., 2:] - each[..., :2]).prod(-1) for each in (ours, theirs)]
    return shared / (areas[0] + areas[1] - shared)


def corners(boxes: np.ndarray) -> np.ndarray:
    """From rows of BOX to left, top, right and bottom."""
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def faces_under(points: pd.DataFrame, faces: pd.DataFrame) -> pd.DataFrame:
    """Each row whose point is in a face, joined to the face whose centre is nearest."""
    pairs = points.assign(point=np.arange(len(points))).merge(faces, on="photo_id")
    across = ((pairs["point_x"] - pairs["x"]) / pairs["width"] - 0.5).abs()
    down = ((pairs["point_y"] - pairs["y"]) / pairs["height"] - 0.5).abs()
    pairs = pairs.assign(off_centre=np.maximum(across, down))
    hits = pairs[pairs["off_centre"] <= 0.5].sort_values(["point", "off_centre", *BOX])
    return hits.drop_duplicates("point").drop(columns=["point", "off_centre"])
