"""Measures everything in a photo: whether it is usable, its faces and its scene features."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from upath import UPath

from egolake.vision import expression
from egolake.vision.appearance import appearance
from egolake.vision.decode import Picture, UnreadablePhotoError, read_picture
from egolake.vision.distance import Calibration
from egolake.vision.faces import DetectedFace, FaceBackend, square
from egolake.vision.head_pose import HeadPose, pose_features
from egolake.vision.network import CPU, Device, Network
from egolake.vision.quality import brightened, coarse_grid, unusable_reason

DECODED_PER_SEARCHED = 1.8
"""Photos are decoded at this many times the detector's input size, for sharper face crops."""
PHOTOS_AT_ONCE = 8
"""Each network runs on this many photos in a row, while its weights are in the CPU's cache."""
USUAL_FOCAL = 0.8
"""Focal length over the long side when the lens is unknown: a view of 64 degrees."""
NARROW_FOCAL = 0.9
"""Focal length over the mean side below which a lens is wide, and gets a larger search."""


@dataclass(frozen=True)
class Source:
    """A photo or video frame to measure, and what is known of its camera."""

    path: Path | UPath
    orientation: int | None = 1
    video_seconds: float | None = None
    focal_px: float | None = None
    camera: str | None = None


@dataclass(frozen=True)
class Face:
    """One measured face, with the columns of the `faces` table."""

    x: int
    y: int
    width: int
    height: int
    confidence: float
    distance_cm: float
    calibration: str | None
    yaw: float
    pitch: float
    roll: float
    expression: str | None
    expression_probabilities: np.ndarray | None
    embedding: np.ndarray
    appearance: np.ndarray


@dataclass
class Signals:
    """Everything that was measured in one photo."""

    width: int | None = None
    height: int | None = None
    unusable_reason: str | None = None
    faces: list[Face] = field(default_factory=list)
    """From left to right."""
    scene: np.ndarray | None = None


@dataclass(frozen=True)
class _OpenPhoto:
    """A decoded photo, while it is being measured."""

    source: Source
    picture: Picture
    lit: Image.Image
    """The picture, brightened if it is dim. Faces are found and measured in this."""
    search_side: float
    signals: Signals


@dataclass
class Extractor:
    """Runs the models on photos. It holds them as bytes, so executors download nothing."""

    backend: FaceBackend
    head_pose: HeadPose
    expression: Network | None
    scene: Network
    detector_size: int
    calibrations: dict[str, Calibration]

    def extract(self, sources: Iterable[Source], device: Device = CPU) -> Iterator[Signals]:
        """One result for each source, in order. Raises EgolakeError if a file cannot be read."""
        remaining = iter(sources)
        while batch := list(islice(remaining, max(device.batch_size, PHOTOS_AT_ONCE))):
            yield from self._extract_batch(batch, device)

    def scene_features(self, images: Sequence[Image.Image], device: Device = CPU) -> np.ndarray:
        """One row for each upright RGB image, of any size."""
        side = self.scene.input_side(device)
        inputs = [
            image.resize((side, side), Image.Resampling.BILINEAR, reducing_gap=1.0)
            for image in images
        ]
        return np.array([outputs[0] for outputs in self.scene.run(inputs, device)])

    def _extract_batch(self, sources: list[Source], device: Device) -> list[Signals]:
        results, photos = [], []
        for source in sources:
            try:
                photo = self._open(source, device)
            except UnreadablePhotoError as error:
                results.append(Signals(unusable_reason=f"unreadable: {error}"))
                continue
            results.append(photo.signals)
            if photo.signals.unusable_reason != "black":
                photos.append(photo)

        images = [photo.lit for photo in photos]
        found = self.backend.detect(images, [photo.search_side for photo in photos], device)
        detections = [
            (photo, face)
            for photo, faces in zip(photos, found, strict=True)
            for face in sorted(faces, key=lambda face: tuple(face.box))
            if _is_inside(face, photo.lit)
        ]
        for (photo, _), face in zip(detections, self._describe(detections, device), strict=True):
            photo.signals.faces.append(face)
            photo.signals.unusable_reason = None  # A visible face shows that the lens is clear.

        usable = [photo for photo in photos if photo.signals.unusable_reason is None]
        features = self.scene_features([photo.picture.image for photo in usable], device)
        for photo, row in zip(usable, features, strict=True):
            photo.signals.scene = row
        return results

    def _open(self, source: Source, device: Device) -> _OpenPhoto:
        scene_side = self.scene.input_side(device)

        def search_side(width: int, height: int) -> float:
            wide = NARROW_FOCAL * math.sqrt(width * height) / (source.focal_px or math.inf)
            return self.detector_size * min(max(wide, 1), 2)

        def decoded_side(width: int, height: int) -> float:
            return max(DECODED_PER_SEARCHED * search_side(width, height), scene_side)

        picture = read_picture(source.path, source.orientation, source.video_seconds, decoded_side)
        grid = coarse_grid(picture.image)
        signals = Signals(picture.width, picture.height, unusable_reason(grid))
        lit = brightened(picture.image, grid)
        return _OpenPhoto(source, picture, lit, search_side(picture.width, picture.height), signals)

    def _describe(
        self, detections: list[tuple[_OpenPhoto, DetectedFace]], device: Device
    ) -> Iterator[Face]:
        if not detections:
            return
        faces = [(photo.lit, face) for photo, face in detections]
        poses = [self.head_pose.predict(pose_features(*face)[None])[0] for face in faces]
        expressions = self._expressions(faces, poses, device)
        embeddings = self.backend.embed(faces, device)
        for index, (photo, face) in enumerate(detections):
            yield self._face(photo, face, poses[index], expressions[index], embeddings[index])

    def _expressions(
        self, faces: list[tuple[Image.Image, DetectedFace]], poses: list[np.ndarray], device: Device
    ) -> list[np.ndarray | None]:
        if self.expression is None:
            return [None] * len(faces)
        size = self.expression.input_side(device)
        side, drop = self.backend.expression_frame
        crops = []
        for (image, face), (_, _, roll) in zip(faces, poses, strict=True):
            centre = face.centre + np.array([0, drop * face.height])
            crops.append(square(image, centre, side * face.height, size, roll).convert("L"))
        return [expression.probabilities(out[0]) for out in self.expression.run(crops, device)]

    def _face(
        self,
        photo: _OpenPhoto,
        found: DetectedFace,
        pose: np.ndarray,
        probabilities: np.ndarray | None,
        embedding: np.ndarray,
    ) -> Face:
        size = np.array([photo.picture.width, photo.picture.height])
        face = found.moved(size / photo.picture.image.size)
        left, top, right, bottom = face.box.clip(0, np.tile(size, 2)).round().astype(int).tolist()
        # Use the unclipped box, or a face that is cut by the edge would seem far away.
        if calibration := self.calibrations.get(photo.source.camera or ""):
            distance = calibration.distance_cm(face.height)
        else:
            focal = photo.source.focal_px or USUAL_FOCAL * int(size.max())
            distance = focal * self.backend.face_height_cm / face.height  # a pinhole camera
        yaw, pitch, roll = pose.round(2).tolist()
        name = None if probabilities is None else expression.EXPRESSIONS[probabilities.argmax()]
        return Face(
            x=left,
            y=top,
            width=right - left,
            height=bottom - top,
            confidence=round(face.confidence, 4),
            distance_cm=round(distance, 1),
            calibration=photo.source.camera if calibration else None,
            yaw=yaw,
            pitch=pitch,
            roll=roll,
            expression=name,
            expression_probabilities=probabilities,
            embedding=embedding / np.linalg.norm(embedding),
            appearance=appearance(photo.lit, found),
        )


def _is_inside(face: DetectedFace, image: Image.Image) -> bool:
    return bool((face.box[2:] > 2).all() and (face.box[:2] < np.array(image.size) - 2).all())
