"""Is an interaction formal or informal?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
from egolake.social.category.fine_tuning import Layers, fine_tuned_layers
from egolake.social.category.windows import READS, day_windows
from egolake.social.lstm import baselines
from egolake.social.lstm.classifier import SeriesClassifier
from egolake.social.lstm.encoders import EventEncoder
from egolake.social.lstm.scene_words import RunningCovariance, principal_components, scene_words
from egolake.social.lstm.series_file import labelled_series, read_series, signal
from egolake.social.lstm.task import BASELINE_SAMPLE, BinaryTask, LstmConfiguration, majority_class
from egolake.social.window_labels import majority_value, span_values
from egolake.training.examples import Dataset, Example
from egolake.training.predictor import Scorer, Series
from egolake.training.task import Fitting, PinnedLake, Source
from egolake.vision.expression import EXPRESSIONS
from egolake.vision.settings import VisionSettings

LABELS = {"formal": 1, "informal": 0, "1": 1, "0": 0}
WIDEST_FOR_PCA = 8192
FRAMES_PER_SERIES = 4


class CategoryConfiguration(LstmConfiguration):
    """How scene features are prepared for the LSTM."""

    quantisation: int | None = Field(default=None, ge=2)
    """The Q of the scene words; null leaves the normalised features as they are."""
    kept_variance: float = Field(default=0.95, gt=0, le=1)
    most_components: int | None = Field(default=None, ge=1)
    expressions: bool = False
    fine_tune: str | None = None
    """The timm VGG whose fully connected layers are fine-tuned, such as `vgg16.tv_in1k`."""
    fine_tune_epochs: int = Field(default=3, ge=1)
    fine_tune_learning_rate: float = Field(default=0.001, gt=0)


class Category(BinaryTask):
    """Learns from windows of events whether an interaction is formal."""

    name = "category"
    configuration_type = CategoryConfiguration
    reads = (*READS, "faces")
    label_kind = "category"
    class_names = ("informal", "formal")

    def lake_examples(
        self, lake: PinnedLake, participant_id: str, labels: pd.DataFrame
    ) -> Iterator[Example]:
        for day in lake.days("photos", participant_id):
            photos = lake.read("photos", participant_id, ["photo_id", "taken_at"], day)
            values = span_values(photos, labels)
            if not any(values.values()):
                continue
            windows, found = day_windows(
                {table: lake.read(table, participant_id, READS[table], day) for table in READS}
            )
            faces = lake.read("faces", participant_id, ["photo_id", "distance_cm"], day)
            nearest = faces.groupby("photo_id")["distance_cm"].min()
            for photo_ids, series in zip(windows["photo_ids"], found, strict=True):
                if value := majority_value(photo_ids, values):
                    # Only the baseline of distance alone reads this.
                    distance = {"distance_cm": nearest.reindex(photo_ids).to_numpy(float)[:, None]}
                    yield Example(participant_id, {**series, **distance}, int(value == "formal"))

    def file_examples(self, source: Source) -> Iterator[Example]:
        if source.series is None:
            raise EgolakeError("The category model is trained from the lake or from --series.")
        sheet = read_series(source.series, ["scene_0"], ["distance_cm"])
        width = sum(
            name.removeprefix("scene_").isdigit() for name in sheet.rows if "scene_" in name
        )
        scene = [signal(sheet, f"scene_{at}", required=True) for at in range(width)]
        shares = [
            signal(sheet, f"expression_{at}", within=(0, 1)) for at in range(len(EXPRESSIONS))
        ]
        features = {
            "scene": np.hstack(scene),
            "expressions": np.hstack(shares),
            "distance_cm": signal(sheet, "distance_cm"),
        }
        return labelled_series(sheet, features, LABELS)

    def fit_encoder(
        self, train: Dataset, configuration: CategoryConfiguration, job: Fitting
    ) -> EventEncoder:
        width = next(iter(train)).features["scene"].shape[1]
        if width > WIDEST_FOR_PCA and not configuration.fine_tune:
            raise EgolakeError(
                f"{width} scene features a photo are too many for PCA; use a configuration that "
                "fine-tunes, or leave vision.scene_layer at its default."
            )
        expression_mean = _mean_expressions(train) if configuration.expressions else None
        layers: Layers = ()
        if name := configuration.fine_tune:
            rate, epochs = configuration.fine_tune_learning_rate, configuration.fine_tune_epochs
            layers = fine_tuned_layers(name, train, width, rate, epochs, job)
        factor = configuration.quantisation
        encoder = EventEncoder(width, layers, factor, np.zeros(()), np.ones(()), expression_mean)
        running = RunningCovariance()
        for example in train:
            running.add(scene_words(encoder.frame_features(example.features), factor))
        components, variances = principal_components(
            running.covariance(), configuration.kept_variance, configuration.most_components
        )
        if not len(variances):
            raise EgolakeError(
                "Every photo has the same scene words; raise quantisation, or set it to null."
            )
        # One scale for all components keeps the weak ones weak.
        components = (components / np.sqrt(variances[0])).astype(np.float32)
        return replace(encoder, mean=running.mean(), components=components)

    def extractors(self, predictor: SeriesClassifier, settings: Sections) -> dict[str, str]:
        roles = ["scene"] + ["expression"] * ("expressions" in predictor.inputs)
        return {
            role: name
            for role, name in settings.of(VisionSettings).extractors().items()
            if role in roles
        }

    def file_extractors(self, predictor: SeriesClassifier, source: Source) -> dict[str, str]:
        if source.same_extractors:
            return self.extractors(predictor, source.settings)
        return {"scene": "of a series file (train with --same-extractors if it is the lake's)"}

    def baselines(
        self, train: Dataset, predictor: SeriesClassifier, configuration: object, job: Fitting
    ) -> dict[str, Scorer]:
        encoder = predictor.encoder
        assert isinstance(encoder, EventEncoder)
        found = majority_class(train)
        labels, frames, encoded, distances = [], [], [], []
        for example in train.sample(BASELINE_SAMPLE // FRAMES_PER_SERIES):
            labels.append(example.label)
            features = encoder.frame_features(example.features)
            frames.append(features[:: -(-len(features) // FRAMES_PER_SERIES)].copy())
            encoded.append(encoder.encode(example.features))
            distances.append(_distance(example.features))
        if len(set(labels)) == 2:
            if np.any(distances):
                found["distance alone"] = baselines.logistic(_distance, distances, labels)
            found["frame-level CNN"] = baselines.logistic(encoder.frame_features, frames, labels)
            found["HM-SVM"] = baselines.hm_svm(encoder.encode, encoded, labels)
        return found


def _distance(series: Series) -> np.ndarray:
    is_known = np.isfinite(series.get("distance_cm", np.nan)).any()
    return baselines.median_distance(series) if is_known else np.zeros((1, 1))


def _mean_expressions(train: Dataset) -> np.ndarray:
    total, count = np.zeros((2, len(EXPRESSIONS)))
    for example in train:
        total += np.nansum(example.features["expressions"], axis=0)
        count += np.isfinite(example.features["expressions"]).sum(axis=0)
    if not count.all():
        raise EgolakeError(
            "This configuration uses expressions, of which the training data has only NaN or no "
            "columns; switch vision.expressions on, or choose one that does not."
        )
    return total / count
