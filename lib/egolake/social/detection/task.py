"""Is a tracked person interacting with the wearer?"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
from egolake.core.spreadsheets import YES_NO
from egolake.social.detection.step import SIGNALS, track_series
from egolake.social.lstm import baselines
from egolake.social.lstm.augmentation import resample_track
from egolake.social.lstm.baselines import window_statistics
from egolake.social.lstm.classifier import SeriesClassifier
from egolake.social.lstm.encoders import Geometry, TrackEncoder
from egolake.social.lstm.series_file import labelled_series, read_series, signal
from egolake.social.lstm.task import BASELINE_SAMPLE, BinaryTask, LstmConfiguration, majority_class
from egolake.social.window_labels import track_values
from egolake.training.examples import Dataset, Example
from egolake.training.predictor import Scorer, Series
from egolake.training.task import Fitting, PinnedLake, Source
from egolake.vision.expression import EXPRESSIONS
from egolake.vision.settings import VisionSettings

EXPRESSION_NUMBERS = {
    spelling: float(number)
    for number, name in enumerate(EXPRESSIONS, 1)
    for spelling in (name, str(number), f"{number}.0")
}
LABELS = {**YES_NO, "1.0": True, "0.0": False}


class DetectionConfiguration(LstmConfiguration):
    """Which of a track's signals the LSTM reads, and how the training set is enlarged."""

    features: tuple[Literal["distance_cm", "yaw", "pitch", "roll", "expression"], ...] = (
        "distance_cm",
        "yaw",
    )
    geometry: Geometry = "raw"
    resampled: int = Field(default=0, ge=0, le=10_000_000)
    """Trains on this many resampled tracks, half of each class, in place of the originals."""

    @field_validator("features")
    @classmethod
    def _in_order_with_geometry(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not {"distance_cm", "yaw"} <= set(names):
            raise ValueError("distance_cm and yaw must be among them")
        return tuple(name for name in SIGNALS if name in names)


class Detection(BinaryTask):
    """Learns from windows of tracks whether a person is interacting with the wearer."""

    name = "detection"
    configuration_type = DetectionConfiguration
    reads = ("track_windows", "photos", "faces")
    label_kind = "interacting"
    class_names = ("no", "yes")

    def lake_examples(
        self, lake: PinnedLake, participant_id: str, labels: pd.DataFrame
    ) -> Iterator[Example]:
        for day in lake.days("track_windows", participant_id):
            windows = lake.read("track_windows", participant_id, day=day)
            photos = lake.read("photos", participant_id, ["photo_id", "taken_at"], day)
            boxes = ["photo_id", "face_id", "x", "y", "width", "height"]
            faces = lake.read("faces", participant_id, boxes, day)
            values = track_values(windows, photos, faces, labels)
            for series, value in zip(track_series(windows), values, strict=True):
                if value:
                    yield Example(participant_id, series, int(value == "yes"))

    def file_examples(self, source: Source) -> Iterator[Example]:
        if source.series is None:
            raise EgolakeError("The detection model is trained from the lake or from --series.")
        sheet = read_series(source.series, SIGNALS[:2], SIGNALS[2:])
        features = {
            "distance_cm": signal(sheet, "distance_cm", required=True, within=(0, 100_000)),
            "yaw": signal(sheet, "yaw", required=True, within=(-180, 180)),
        }
        if np.median(features["distance_cm"]) < 10:
            raise EgolakeError(f"{sheet.name} has distances under 10 cm; are they in metres?")
        for name in ("pitch", "roll"):
            if name in sheet:
                features[name] = signal(sheet, name, within=(-180, 180))
        if "expression" in sheet:
            numbers = sheet.choices("expression", {**EXPRESSION_NUMBERS, "nan": None, "na": None})
            features["expression"] = numbers.to_numpy(np.float32)[:, None]
        return labelled_series(sheet, features, LABELS)

    def fit_encoder(
        self, train: Dataset, configuration: DetectionConfiguration, job: Fitting
    ) -> TrackEncoder:
        names = configuration.features
        plain = TrackEncoder(names, configuration.geometry, np.zeros(()), np.ones(()))
        columns = [name for name in names if (name, plain.geometry) != ("yaw", "o_space")]
        count, total, squares = np.zeros((3, len(columns)))
        for example in train:
            signals = plain.signals(example.features).astype(float)
            count += np.isfinite(signals).sum(axis=0)
            total += np.nansum(signals, axis=0)
            squares += np.nansum(signals**2, axis=0)
        if absent := [name for name, n in zip(columns, count, strict=True) if not n]:
            raise EgolakeError(
                f"This configuration uses {', '.join(absent)}, of which the training data has "
                "only NaN or no column; choose one that does not, such as SID1."
            )
        mean = total / count
        spread = np.sqrt(np.maximum(squares / count - mean**2, 0))
        return replace(plain, mean=mean, scale=np.where(spread > 1e-3, spread, 1))

    def enlarged(
        self, train: Dataset, configuration: DetectionConfiguration, random: np.random.Generator
    ) -> Iterable[Example]:
        if not configuration.resampled:
            return train
        copies = {k: configuration.resampled / 2 / n for k, n in train.label_counts.items()}
        return (
            replace(example, features=resample_track(example.features, example.label, random))
            for example in train
            for _ in range(int(copies[example.label] + random.random()))
        )

    def extractors(self, predictor: SeriesClassifier, settings: Sections) -> dict[str, str]:
        roles = ["detector", "pose"] + ["expression"] * ("expression" in predictor.inputs)
        return {
            role: name
            for role, name in settings.of(VisionSettings).extractors().items()
            if role in roles
        }

    def file_extractors(self, predictor: SeriesClassifier, source: Source) -> dict[str, str]:
        """None, unless the user says so: centimetres and degrees mean the same anywhere."""
        return self.extractors(predictor, source.settings) if source.same_extractors else {}

    def baselines(
        self, train: Dataset, predictor: SeriesClassifier, configuration: object, job: Fitting
    ) -> dict[str, Scorer]:
        found = majority_class(train)
        sample = list(train.sample(BASELINE_SAMPLE))
        series, labels = [e.features for e in sample], [e.label for e in sample]
        if len(set(labels)) == 2:
            rows = [_statistics(one) for one in series]
            found["logistic regression"] = baselines.logistic(_statistics, rows, labels)
            encode = predictor.encoder.encode
            found["HM-SVM"] = baselines.hm_svm(encode, [encode(one) for one in series], labels)
        return found

    def fixed_baselines(self, test: Dataset) -> dict[str, Scorer]:
        return {
            **majority_class(test),
            "distance alone": baselines.within_reach(),
            "ego-HVFF": baselines.ego_hvff(),
        }


def _statistics(series: Series) -> np.ndarray:
    steps = np.hstack([series["distance_cm"], np.abs(series["yaw"])])
    return window_statistics(steps[~np.isnan(steps).any(axis=1)])[None]
