"""The cohesion task: from labelled photos of groups to an SVR for each branch, and their fusion."""

import logging
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat
from tqdm import tqdm

from egolake.cohesion.backbones import backbone_settings, fine_tuned
from egolake.cohesion.images import ImageReader, only_csv, read_image_list
from egolake.cohesion.keypoints import BLAZEPOSE, KeypointFinder, load_finder
from egolake.cohesion.model import BRANCHES, HIGHEST, CohesionPredictor, Regression, branch_features
from egolake.cohesion.settings import CohesionSettings
from egolake.cohesion.step import FEATURE_READS, day_photos, read_photos
from egolake.cohesion.svr import fit_branches, level_of
from egolake.core.errors import EgolakeError
from egolake.core.step import Work
from egolake.training.examples import Dataset, Example
from egolake.training.metrics import Metrics
from egolake.training.optimise import NetworkConfiguration
from egolake.training.predictor import Baseline, Scorer
from egolake.training.registry.models import load_starter
from egolake.training.task import Configuration, Files, Task, TrainingJob
from egolake.vision import weights
from egolake.vision.context.settings import DEFAULT_MODEL, ContextSettings
from egolake.vision.network import Network
from egolake.vision.settings import VisionSettings

FEWEST_PHOTOS, MOST_PHOTOS = 10, 20_000
PARTS = 8
"""Images with no participant or split are divided into this many units to hold out."""
COMPARED = (*BRANCHES, "average", "grid", "mean")
BRANCH_NEEDS = {
    "face": "have faces' expressions",
    "scene": "show two faces",
    "skeleton": "show a body",
}

log = logging.getLogger(__name__)


class CohesionConfiguration(Configuration):
    """Which branches the cohesion model has, and how they are fitted and fused."""

    opens_photos: bool = True
    """Whether it has the scene and skeleton branches, which open each photo with two faces."""
    fusion: Literal["grid", "average"] = "grid"
    down_sample: float = Field(0.3, ge=0, lt=1)
    """Share of the commonest level's photos that the SVRs are not fitted on."""
    costs: tuple[PositiveFloat, ...] = Field((0.01, 0.1, 1, 10), min_length=1)
    """Values of the SVR's C; each branch takes its best on the validation photos."""
    valence_epochs: int = Field(5, ge=1)
    valence_learning_rate: PositiveFloat = 0.0001
    valence_batch_size: int = Field(16, ge=1)


class Cohesion(Task):
    """Trains and scores the model of a group's cohesion, from 0 to 3."""

    name = label_kind = "cohesion"
    configuration_type = CohesionConfiguration
    reads = FEATURE_READS
    file_option = "images"
    primary_metric = "mse"
    lower_is_better = ("mse", "mae")

    def require_weights(self, configuration: CohesionConfiguration) -> None:
        if configuration.opens_photos and (name := self.settings.of(CohesionSettings).keypoints):
            try:
                self._finder_named(name)
            except EgolakeError as error:
                advice = "To train without skeletons, set `cohesion.keypoints: null`."
                raise EgolakeError(f"{error} {advice}") from error

    def day_examples(self, work: Work, labels: pd.DataFrame) -> Iterator[Example]:
        photos = day_photos(work.tables, labels).dropna(subset="label")
        series = read_photos(work.photos_root, photos, work.tables["faces"], self._finder_named)
        for features, score in zip(series, photos["label"], strict=True):
            if "context" in features or "picture" in features:
                yield Example(work.participant_id, features, score)

    def file_examples(self, files: Files) -> Iterator[Example]:
        folder = files["images"]
        path = files.get("image_labels") or only_csv(folder)
        sheet, rows = read_image_list(path, folder, "cohesion", ("label", "level", "score"))
        if (outside := ~rows["value"].between(0, HIGHEST)).any():
            raise sheet.error(outside.idxmax(), f"cohesion must be from 0 to {HIGHEST}")
        if "participant_id" in sheet:
            rows["unit"] = sheet.text("participant_id", required=True)
        elif "split" in sheet:
            rows["unit"] = sheet.text("split", required=True).str.casefold()
        else:
            # By content, so that copies stay together, and an image stays put as others are added.
            rows["unit"] = [f"part-{zlib.crc32(p.read_bytes()) % PARTS + 1}" for p in rows["path"]]
        read = ImageReader(self.settings, self._finder_named)
        ordered = rows.sort_values(["unit", "path"]).itertuples()
        for row in tqdm(ordered, "Reading", len(rows), unit="image", disable=None, leave=False):
            yield Example(row.unit, read(row.path), row.value)

    def fit(
        self, train: Dataset, configuration: CohesionConfiguration, job: TrainingJob
    ) -> CohesionPredictor:
        if train.n_labels < FEWEST_PHOTOS:
            raise EgolakeError(
                f"Cohesion needs {FEWEST_PHOTOS} labelled photos of groups besides those held "
                f"out, and has {train.n_labels}."
            )
        backbones = self._backbones(configuration, job) if configuration.opens_photos else {}
        networks = {name: Network(model) for name, model in backbones.items()}
        finder = self.settings.of(CohesionSettings).keypoints or BLAZEPOSE
        by_photo, truth, participants = zip(
            *(
                (branch_features(one.features, networks, finder), one.label, one.participant_id)
                for one in train.sample(MOST_PHOTOS)
            ),
            strict=True,
        )
        features = _by_branch(by_photo)
        if not features.keys() & {"context", "scene"}:
            raise EgolakeError(
                "This configuration needs the image-text model; switch context.enabled on, or "
                "choose the configuration `grid`."
            )
        regressions, grid_weights = fit_branches(
            features,
            np.array(truth),
            participants,
            configuration.costs,
            configuration.down_sample,
            job.seed,
            self._priors(),
        )
        for name in ("face", *backbones):
            if name not in regressions:
                log.warning(f"The {name} branch is left out: too few photos {BRANCH_NEEDS[name]}.")
        used = {name: model for name, model in backbones.items() if name in regressions}
        mean = float(np.mean(truth))
        return CohesionPredictor(
            regressions, used, grid_weights, configuration.fusion, mean, finder
        )

    def metrics(self, predictions: pd.DataFrame) -> Metrics:
        pairs, truth = predictions[["truth", "prediction"]], predictions["truth"]
        errors = pairs["prediction"] - truth
        mse, of_mean = (errors**2).mean(), ((predictions["mean"] - truth) ** 2).mean()
        return {
            "mse": float(mse),
            "mae": float(errors.abs().mean()),
            "skill": float(1 - mse / of_mean) if of_mean else np.nan,
            "rank_correlation": float(pairs.corr("spearman").iat[0, 1]),
        }

    def tables(self, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        compared = predictions[[name for name in COMPARED if name in predictions]]
        squares = compared.sub(predictions["truth"], axis=0) ** 2
        levels = squares.groupby(level_of(predictions["truth"].to_numpy()))
        table = levels.mean().assign(photos=levels.size()).rename("level {}".format)
        table.loc["all"] = [*squares.mean(), len(squares)]
        return {"mean_squared_error": table.astype({"photos": int}).round(3)}

    def logged_tables(self, predictor: Any, predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
        branches = list(predictor.regressions)
        return {"grid_weights": pd.DataFrame({"weight": predictor.grid_weights}, branches)}

    def baselines(
        self, train: Dataset, test: Dataset, predictor: Any, configuration: Any, job: TrainingJob
    ) -> Mapping[str, Scorer]:
        def as_rows(scores: pd.Series) -> pd.DataFrame:
            return pd.DataFrame({"prediction": scores, "mean": scores})

        return {"predicting the mean": Baseline(lambda _: predictor.mean, as_rows)}

    @property
    def _finder_named(self) -> Callable[[str], KeypointFinder]:
        return partial(load_finder, self.settings.of(CohesionSettings).keypoints_folder)

    def _priors(self) -> Mapping[str, Regression]:
        """The starter's context branch, where the embeddings are those that it was made for."""
        if self.settings.of(ContextSettings).model != DEFAULT_MODEL:
            return {}
        return {"context": load_starter(self.name).regressions["context"]}

    def _backbones(
        self, configuration: CohesionConfiguration, job: TrainingJob
    ) -> dict[str, bytes]:
        chosen, vision = self.settings.of(CohesionSettings), self.settings.of(VisionSettings)
        scene = backbone_settings(vision, chosen.scene_backbone)
        skeleton = backbone_settings(vision, chosen.skeleton_backbone)
        backbones = {"skeleton": weights.scene(skeleton)} if chosen.keypoints else {}
        if not chosen.valence:
            return backbones | {"scene": weights.scene(scene)}
        options = NetworkConfiguration(
            learning_rate=configuration.valence_learning_rate,
            batch_size=configuration.valence_batch_size,
            epochs=configuration.valence_epochs,
            anneal=True,
        )
        return backbones | {"scene": fine_tuned(scene, chosen.valence, options, job)}


def _by_branch(by_photo: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    features = {}
    for name in BRANCHES:
        if some := [photo[name] for photo in by_photo if name in photo]:
            missing = np.full_like(some[0], np.nan)
            features[name] = np.stack([photo.get(name, missing) for photo in by_photo])
    return features
