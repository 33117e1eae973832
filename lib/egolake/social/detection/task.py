"""The detection task: from labelled tracks to an LSTM that says who is interacting."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from egolake.core.boxes import BOX
from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import YES_NO
from egolake.core.step import Work
from egolake.social.detection.step import KEPT, SIGNALS, track_series
from egolake.social.lstm.augmentation import resample_track
from egolake.social.lstm.baselines import Features, ego_hvff, window_statistics, within_reach
from egolake.social.lstm.encoders import Geometry, TrackEncoder
from egolake.social.lstm.series_file import labelled_series, read_series, signal
from egolake.social.lstm.streaming import mean_and_deviation
from egolake.social.lstm.task import LstmConfiguration, LstmTask
from egolake.social.window_labels import track_values
from egolake.training.examples import Dataset, Example
from egolake.training.predictor import Scorer
from egolake.training.task import Files, TrainingJob
from egolake.vision.expression import EXPRESSIONS

READS = {
    "track_windows": (*KEPT, *SIGNALS, "photo_ids", "face_ids"),
    "photos": ("photo_id", "taken_at"),
    "faces": ("photo_id", "face_id", *BOX),
}
EXPRESSION_NUMBERS = {
    spelling: float(number)
    for number, name in enumerate(EXPRESSIONS, 1)
    for spelling in (name, str(number), f"{number}.0")
}
LABELS = {**YES_NO, "1.0": True, "0.0": False}


class DetectionConfiguration(LstmConfiguration):
    """Which of a track's signals the LSTM reads, and how the training set is augmented."""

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


class Detection(LstmTask):
    """Learns from windows of tracks whether a person is interacting with the wearer."""

    name = "detection"
    configuration_type = DetectionConfiguration
    reads = READS
    label_kind = "interacting"
    class_names = ("no", "yes")
    extractor_roles = ("detector", "pose")

    def day_examples(self, work: Work, labels: pd.DataFrame) -> Iterator[Example]:
        windows = work.tables["track_windows"]
        values = track_values(windows, work.tables["photos"], work.tables["faces"], labels)
        for series, value in zip(track_series(windows), values, strict=True):
            if value:
                yield Example(work.participant_id, series, int(value == "yes"))

    def file_examples(self, files: Files) -> Iterator[Example]:
        sheet = read_series(files["series"], SIGNALS[:2], SIGNALS[2:])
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
        self, train: Dataset, configuration: DetectionConfiguration, job: TrainingJob
    ) -> TrackEncoder:
        names = configuration.features
        plain = TrackEncoder(names, configuration.geometry, np.zeros(()), np.ones(()))
        columns = [name for name in names if (name, plain.geometry) != ("yaw", "o_space")]
        mean, deviation = mean_and_deviation(plain.signals(example.features) for example in train)
        if absent := list(np.compress(np.isnan(mean), columns)):
            raise EgolakeError(
                f"This configuration uses {', '.join(absent)}, of which the training data has "
                "only NaN or no column; choose one that does not, such as SID1."
            )
        return replace(plain, mean=mean, scale=np.where(deviation > 1e-3, deviation, 1))

    def augmented(
        self, train: Dataset, configuration: DetectionConfiguration, seed: int
    ) -> Iterable[Example]:
        if not configuration.resampled:
            return train
        random = np.random.default_rng(seed)
        copies = {k: configuration.resampled / 2 / n for k, n in train.label_counts.items()}
        return (
            replace(example, features=resample_track(example.features, example.label, random))
            for example in train
            for _ in range(int(copies[example.label] + random.random()))
        )

    def baseline_features(self, train: Dataset, encoder: TrackEncoder) -> dict[str, Features]:
        return {"logistic regression": window_statistics}

    def rules(self) -> dict[str, Scorer]:
        return {"distance alone": within_reach(), "ego-HVFF": ego_hvff()}
