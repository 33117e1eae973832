"""The cohesion task: from labelled photos of groups to three SVRs and their fusion."""

import logging
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat
from tqdm import tqdm

from egolake.cohesion import body
from egolake.cohesion.backbones import backbone_settings, fine_tuned
from egolake.cohesion.images import only_csv, open_upright, orientation_of, read_image_list
from egolake.cohesion.model import (
    BRANCHES,
    HIGHEST,
    CohesionPredictor,
    branch_features,
    group_photo,
)
from egolake.cohesion.settings import CohesionSettings
from egolake.cohesion.step import STEP, groups_among, read_groups, with_scores
from egolake.cohesion.svr import fit_branches, level_of
from egolake.core.errors import EgolakeError
from egolake.core.settings import Sections
from egolake.training.examples import Dataset, Example
from egolake.training.metrics import Metrics
from egolake.training.optimise import NetworkConfiguration
from egolake.training.predictor import Scorer, Series
from egolake.training.task import Configuration, Fitting, PinnedLake, Source, Task
from egolake.vision import extractor, weights
from egolake.vision.loading import load_extractor
from egolake.vision.network import Network
from egolake.vision.settings import VisionSettings

FEWEST_PHOTOS, MOST_PHOTOS = 10, 20_000
PARTS = 8
COMPARED = (*BRANCHES, "average", "grid", "mean")

log = logging.getLogger(__name__)


class CohesionConfiguration(Configuration):
    fusion: Literal["grid", "average"] = "grid"
    down_sample: float = Field(0.3, ge=0, lt=1)
    """Share of the commonest level's photos that the SVRs are not fitted on."""
    costs: tuple[PositiveFloat, ...] = Field((0.01, 0.1, 1, 10), min_length=1)
    """Values of the SVR's C; each branch takes its best on the validation photos."""
    valence_epochs: int = Field(5, ge=1)
    valence_learning_rate: PositiveFloat = 0.0001
    valence_batch_size: int = Field(16, ge=1)


@dataclass(frozen=True)
class Mean:
    score: float

    def predict(self, series: Sequence[Series]) -> pd.DataFrame:
        return pd.DataFrame({"prediction": self.score, "mean": self.score}, range(len(series)))


class Cohesion(Task):
    name = label_kind = "cohesion"
    configuration_type = CohesionConfiguration
    reads = ("photos", "faces")
    primary_metric = "mse"
    lower_is_better = ("mse", "mae")

    def require_weights(self) -> None:
        if self.settings.of(CohesionSettings).keypoints and not self._finder:
            raise EgolakeError(
                f"{self._keypoints} To train without skeletons, set `cohesion.keypoints: null`."
            )

    def lake_examples(
        self, lake: PinnedLake, participant_id: str, labels: pd.DataFrame
    ) -> Iterator[Example]:
        photos, faces = (lake.read(name, participant_id, STEP.reads[name]) for name in self.reads)
        photos = groups_among(with_scores(photos, labels)).dropna(subset="score")
        series = read_groups(str(lake.lake.photos_root), photos, faces, self._finder)
        for features, score in zip(series, photos["score"], strict=True):
            yield Example(participant_id, features, score)

    def file_examples(self, source: Source) -> Iterator[Example]:
        if source.images is None:
            raise EgolakeError("The cohesion model is trained from the lake or from --images.")
        path = source.image_labels or only_csv(source.images)
        sheet, rows = read_image_list(path, source.images, "cohesion", ("label", "level", "score"))
        if (outside := ~rows["value"].between(0, HIGHEST)).any():
            raise sheet.error(outside.idxmax(), f"cohesion must be from 0 to {HIGHEST}")
        if "participant_id" in sheet:
            rows["unit"] = sheet.text("participant_id", required=True)
        elif "split" in sheet:
            rows["unit"] = sheet.text("split", required=True).str.casefold()
        else:
            # By content, so that copies stay together, and an image stays put as others are added.
            rows["unit"] = [f"part-{zlib.crc32(p.read_bytes()) % PARTS + 1}" for p in rows["path"]]
        signals = load_extractor(source.settings.of(VisionSettings))
        ordered = rows.sort_values(["unit", "path"]).itertuples()
        for row in tqdm(ordered, "Reading", len(rows), unit="image", disable=None, leave=False):
            [found] = signals.extract([extractor.Source(row.path, orientation_of(row.path))])
            expressions = [face.expression_probabilities for face in found.faces]
            find = self._finder.find if self._finder else None
            photo = group_photo(partial(open_upright, row.path, body.SIDE), expressions, find)
            yield Example(row.unit, photo, row.value)

    def fit(
        self, train: Dataset, configuration: CohesionConfiguration, job: Fitting
    ) -> CohesionPredictor:
        if train.n_labels < FEWEST_PHOTOS:
            raise EgolakeError(
                f"Cohesion needs {FEWEST_PHOTOS} labelled photos of groups besides those held "
                f"out, and has {train.n_labels}."
            )
        backbones = self._backbones(configuration, job)
        networks = {name: Network(model) for name, model in backbones.items()}
        described, truth, participants = zip(
            *(
                (branch_features(example.features, networks), example.label, example.participant_id)
                for example in train.sample(MOST_PHOTOS)
            ),
            strict=True,
        )
        regressions, grid_weights = fit_branches(
            _by_branch(described),
            np.array(truth),
            participants,
            configuration.costs,
            configuration.down_sample,
            job.seed,
        )
        if "face" not in regressions:
            log.warning("The face branch is left out: too few photos have faces' expressions.")
        if "skeleton" not in regressions and "skeleton" in backbones:
            del backbones["skeleton"]
            log.warning("The skeleton branch is left out: too few photos show a body.")
        job.tables["grid_weights"] = pd.DataFrame({"weight": grid_weights}, list(regressions))
        mean = float(np.mean(truth))
        return CohesionPredictor(regressions, backbones, grid_weights, configuration.fusion, mean)

    def extractors(self, predictor: Any, settings: Sections) -> dict[str, str]:
        """None: it carries its backbones, and every expression model gives the same classes."""
        return {}

    def metrics(self, outcomes: pd.DataFrame) -> Metrics:
        errors = outcomes["prediction"] - outcomes["truth"]
        mse, of_mean = (errors**2).mean(), ((outcomes["mean"] - outcomes["truth"]) ** 2).mean()
        skill = 1 - mse / of_mean if of_mean else np.nan
        return {"mse": float(mse), "mae": float(errors.abs().mean()), "skill": float(skill)}

    def tables(self, outcomes: pd.DataFrame) -> dict[str, pd.DataFrame]:
        compared = outcomes[[name for name in COMPARED if name in outcomes]]
        squares = compared.sub(outcomes["truth"], axis=0) ** 2
        levels = squares.groupby(level_of(outcomes["truth"].to_numpy()))
        table = levels.mean().assign(photos=levels.size()).rename("level {}".format)
        table.loc["all"] = [*squares.mean(), len(squares)]
        return {"mean_squared_error": table.astype({"photos": int}).round(3)}

    def baselines(
        self, train: Dataset, predictor: CohesionPredictor, configuration: Any, job: Fitting
    ) -> Mapping[str, Scorer]:
        return {"predicting the mean": Mean(predictor.mean)}

    @cached_property
    def _keypoints(self) -> body.KeypointFinder | EgolakeError:
        """The error waits for training, since a model without skeletons is scored without them."""
        try:
            return body.load_keypoint_finder(self.settings.of(CohesionSettings))
        except EgolakeError as error:
            return error

    @property
    def _finder(self) -> body.KeypointFinder | None:
        return None if isinstance(self._keypoints, EgolakeError) else self._keypoints

    def _backbones(self, configuration: CohesionConfiguration, job: Fitting) -> dict[str, bytes]:
        chosen, vision = self.settings.of(CohesionSettings), self.settings.of(VisionSettings)
        scene, backbones = backbone_settings(vision, chosen.scene_backbone), {}
        if chosen.keypoints:
            backbones["skeleton"] = weights.scene(
                backbone_settings(vision, chosen.skeleton_backbone)
            )
        if not chosen.valence:
            return backbones | {"scene": weights.scene(scene)}
        options = NetworkConfiguration(
            learning_rate=configuration.valence_learning_rate,
            batch_size=configuration.valence_batch_size,
            epochs=configuration.valence_epochs,
            anneal=True,
        )
        return backbones | {"scene": fine_tuned(scene, chosen.valence, options, job)}


def _by_branch(described: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    features = {}
    for name in BRANCHES:
        if some := [photo[name] for photo in described if name in photo]:
            missing = np.full_like(some[0], np.nan)
            features[name] = np.stack([photo.get(name, missing) for photo in described])
    return features
