"""The category task: from labelled interactions to an LSTM that tells formal from informal."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from egolake.core.errors import EgolakeError
from egolake.core.step import Work
from egolake.social.category.fine_tuning import Layers, fine_tuned_layers
from egolake.social.category.windows import READS, day_windows
from egolake.social.lstm.baselines import Features, median_distance
from egolake.social.lstm.encoders import EventEncoder, scene_words
from egolake.social.lstm.series_file import labelled_series, read_series, signal
from egolake.social.lstm.streaming import (
    mean_and_covariance,
    mean_and_deviation,
    principal_components,
)
from egolake.social.lstm.task import LstmConfiguration, LstmTask
from egolake.social.window_labels import majority_value, span_values
from egolake.training.examples import Dataset, Example
from egolake.training.task import Files, TrainingJob
from egolake.vision.expression import EXPRESSIONS

LABELS = {"formal": 1, "informal": 0, "1": 1, "0": 0}
WIDEST_FOR_PCA = 8192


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


class Category(LstmTask):
    """Learns from windows of events whether an interaction is formal."""

    name = "category"
    configuration_type = CategoryConfiguration
    reads = READS | {"faces": ("photo_id", "distance_cm")}
    label_kind = "category"
    class_names = ("informal", "formal")
    baseline_examples = 500
    extractor_roles = ("scene",)

    def day_examples(self, work: Work, labels: pd.DataFrame) -> Iterator[Example]:
        values = span_values(work.tables["photos"], labels)
        windows, found = day_windows(work.tables)
        nearest = work.tables["faces"].groupby("photo_id")["distance_cm"].min()
        for photo_ids, series in zip(windows["photo_ids"], found, strict=True):
            if value := majority_value(photo_ids, values):
                # Only the baseline of distance alone reads this.
                distance = {"distance_cm": nearest.reindex(photo_ids).to_numpy(float)[:, None]}
                yield Example(work.participant_id, {**series, **distance}, int(value == "formal"))

    def file_examples(self, files: Files) -> Iterator[Example]:
        sheet = read_series(files["series"], ["scene_0"], ["distance_cm"])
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
        self, train: Dataset, configuration: CategoryConfiguration, job: TrainingJob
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
        mean, covariance = mean_and_covariance(
            scene_words(encoder.frame_features(example.features), factor) for example in train
        )
        components, variances = principal_components(
            covariance, configuration.kept_variance, configuration.most_components
        )
        if not len(variances):
            raise EgolakeError(
                "Every photo has the same scene words; raise quantisation, or set it to null."
            )
        # One scale for all components keeps their relative sizes.
        components = (components / np.sqrt(variances[0])).astype(np.float32)
        return replace(encoder, mean=mean, components=components)

    def baseline_features(self, train: Dataset, encoder: EventEncoder) -> dict[str, Features]:
        has_faces = any(median_distance(example.features).any() for example in train)
        distance: dict[str, Features] = {"distance alone": median_distance} if has_faces else {}
        return distance | {"frame-level CNN": encoder.frame_features}


def _mean_expressions(train: Dataset) -> np.ndarray:
    mean, _ = mean_and_deviation(example.features["expressions"] for example in train)
    if np.isnan(mean).any():
        raise EgolakeError(
            "This configuration uses expressions, of which the training data has only NaN or no "
            "columns; switch vision.expressions on, or choose one that does not."
        )
    return mean
