"""Rebuilds the activity, place and setting starters.

python -m tools.starters.activity DATA CACHE
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.lifestyle.activity.starter_model import from_phrases
from egolake.lifestyle.phrase_head import fit_head
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions.models import SHIPPED, built_in_from_phrases
from egolake.lifestyle.questions.phrases import BUILT_IN
from egolake.training.predictor import save_predictor
from egolake.training.registry.models import STARTERS
from egolake.training.registry.versions import Lineage, write_bundle
from egolake.vision.context.settings import ContextSettings
from tools.starters.lifestyle_photos import labelled_photos
from tools.starters.looks import embeddings

PENALTIES = {"activity": 0.1, "place": 0.03, "setting": 0.03}
TRAVELLING, MOVEMENT_WEIGHT = ("walking", "cycling", "transport"), 3.0
"""Half the slope of a logistic regression of walking or cycling on movement. The full slope
loses rides in which the camera sees only the inside of the car."""
LAST_RESORTS, LAST_RESORT_COST = ("socialising", "other"), 1.0
"""A meal with friends is `eating`, so these classes give way to the more specific ones."""


def trained(photos: pd.DataFrame, cache: Path) -> dict[str, PhraseModel]:
    """A model for each kind of label, from rows of `labelled_photos`."""
    context, models = ContextSettings(), {}
    starts = {name: built_in_from_phrases(name, context) for name in BUILT_IN}
    for kind, start in (starts | {"activity": from_phrases(context)}).items():
        rows = photos[photos["kind"] == kind].sort_values("look", kind="stable")
        inputs = [embeddings(own["path"], look, cache) for look, own in rows.groupby("look")]
        labels = rows["value"].to_numpy(str)
        models[kind] = fit_head(
            start, np.vstack(inputs), labels, photo_weights(rows), PENALTIES[kind]
        )
    return models | {"activity": _with_priors(models["activity"])}


def photo_weights(rows: pd.DataFrame) -> np.ndarray:
    """A scene counts as the square root of its photos, and a class as that of its scenes' sum."""
    photos = rows.groupby(["scene", "value"])["path"]
    weights = np.sqrt(photos.transform("nunique")) / photos.transform("size")
    balanced = weights / np.sqrt(weights.groupby(rows["value"]).transform("sum"))
    return (balanced * weights.sum() / balanced.sum()).to_numpy()


def _with_priors(model: PhraseModel) -> PhraseModel:
    travelling, last_resort = (
        model.meanings @ np.isin(model.classes, names) for names in (TRAVELLING, LAST_RESORTS)
    )
    return replace(
        model,
        offsets=model.offsets - LAST_RESORT_COST * last_resort,
        movement_weights=MOVEMENT_WEIGHT * travelling,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path, help="a folder that keeps the photos' embeddings")
    args = parser.parse_args()
    models = trained(labelled_photos(args.data), args.cache)
    lineage = Lineage(
        task="activity",
        configuration_name="starter",
        configuration={},
        extractors=ContextSettings().extractors(),
        is_starter=True,
    )
    write_bundle(STARTERS["activity"], models["activity"], lineage)
    for name in BUILT_IN:
        save_predictor(models[name], SHIPPED / f"{name}.npz")


if __name__ == "__main__":
    main()
