"""What a cohesion model can read of one photo."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from egolake.cohesion.keypoints import INPUT_NAMES, KeypointFinder
from egolake.cohesion.skeletons import KEYPOINTS, in_unit_square
from egolake.training.predictor import Series

SIDE = 224
MOST_PEOPLE = 32
FINDERS = {input_name: finder for finder, input_name in INPUT_NAMES.items()}


def stored_features(
    embedding: np.ndarray | None, expressions: Sequence[np.ndarray | None]
) -> dict[str, np.ndarray]:
    """The features that the lake holds: the image-text embedding and the faces' expressions."""
    features = {} if embedding is None else {"context": embedding[None]}
    if known := [each for each in expressions if each is not None]:
        features["expressions"] = np.mean(known, axis=0)[None]
    return features


@dataclass(frozen=True)
class GroupPhoto(Mapping[str, np.ndarray]):
    """Stored features, and a picture and keypoints that are made only when a model reads them.

    Training stores its examples in the lake, which must never hold a picture.
    """

    stored: Series
    open: Callable[[], Image.Image]
    faces: np.ndarray
    """Rows of x, y, width and height, as shares of the photo's width."""
    finder_named: Callable[[str], KeypointFinder]

    def __getitem__(self, name: str) -> np.ndarray:
        if name == "picture":
            picture = self.open().resize((SIDE, SIDE), Image.Resampling.BILINEAR)
            return np.asarray(picture).reshape(1, -1)
        return self._keypoints(FINDERS[name]) if name in FINDERS else self.stored[name]

    def __iter__(self) -> Iterator[str]:
        return iter(["picture", *FINDERS, *self.stored])

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __len__(self) -> int:
        return 1 + len(FINDERS) + len(self.stored)

    def _keypoints(self, finder: str) -> np.ndarray:
        image = self.open()
        people = self.finder_named(finder)(image, self.faces * image.width)[:MOST_PEOPLE]
        keypoints = np.full((MOST_PEOPLE, KEYPOINTS, 2), np.nan, np.float32)
        keypoints[: len(people)] = in_unit_square(people, *image.size)
        return keypoints.reshape(1, -1)
