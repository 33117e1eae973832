"""Rebuilds the cohesion starter: python -m tools.starters.cohesion DATA LAKE CACHE

LAKE holds the streams and narrative_day. The starter never learns from the held-out photos.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, Ridge

from egolake.cohesion.model import CohesionPredictor, Regression
from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.training.configurations import find_configuration
from egolake.vision.context.phrases import embed_phrases
from egolake.vision.context.settings import ContextSettings
from egolake.vision.expression import EXPRESSIONS
from tools.starters.cohesion_photos import labelled_photos
from tools.starters.held_out import is_held_out_day
from tools.starters.looks import embeddings
from tools.starters.publishing import write_starter

TASK = find_task("cohesion")
N_CAPTIONS = 3000
"""Of the 9,300 training captions, since the text encoder takes 0.15 s for each."""
CAPTION_PENALTY, DIRECTION_PENALTY = 2, 100
"""Ridge penalties. The first suits captions, but only a far stronger one carries over to photos."""
PHOTO_WEIGHT, GROUP_WEIGHT = 20, 200
"""Of an unlabelled photo and of a photo of a group, against a caption."""
PHOTOS_PER_PLACE = 25


def captions(data: Path, split: str, cache: Path) -> tuple[np.ndarray, np.ndarray]:
    """The embeddings and labels of `train` or `valid`."""
    rows = pd.read_csv(data / "cohesion_captions.csv")
    rows = rows[rows["split"] == split]
    if split == "train":
        rows = rows.sample(frac=1, random_state=0)[:N_CAPTIONS]
    if not (file := cache / f"cohesion-captions-{split}-{len(rows)}.npy").exists():
        np.save(file, embed_phrases(ContextSettings(), rows["caption"].tolist()))
    return np.load(file).astype(float), rows["cohesion"].to_numpy(float)


def unlabelled_photos(data: Path, lake: Lake, cache: Path) -> np.ndarray:
    """The embeddings of varied photos, which show where photos lie among the embeddings."""
    frames = sorted(p for p in data.glob("many_wearers/*/*") if p.suffix in (".jpg", ".webp"))
    places = [sorted(place.glob("*.jpg")) for place in sorted(data.glob("scenes/*/"))]
    stock = [path for paths in places for path in paths[:PHOTOS_PER_PLACE]]
    stored = lake.read("contexts").sort_values("photo_id")
    is_tested = np.array(list(map(is_held_out_day, stored["participant_id"], stored["day"])))
    worn = stored["embedding"][~is_tested].tolist()
    return np.vstack([embeddings(frames, 0, cache), embeddings([*frames, *stock], 1, cache), worn])


def context_branch(
    texts: np.ndarray, said: np.ndarray, groups: np.ndarray, labels: np.ndarray, others: np.ndarray
) -> Regression:
    """One linear function that scores both captions and photos.

    Texts and photos lie apart in the embedding space, so a plain fit to captions gives photos noise
    on the wrong scale. The captions' main direction does carry over. It is calibrated on the
    labelled `groups`, and the fit to the captions is made to agree with it on all the photos.
    """
    direction = Ridge(DIRECTION_PENALTY).fit(texts, said).coef_
    scale, offset = np.polyfit(groups @ direction, labels, 1)
    photos = np.vstack([groups, others])
    rows = np.vstack([texts, photos])
    targets = np.concatenate([said, scale * photos @ direction + offset])
    weights = np.repeat([1, GROUP_WEIGHT, PHOTO_WEIGHT], [len(texts), len(groups), len(others)])
    # The penalty pulls towards the calibrated direction, which then rules where no data speaks.
    fit = Ridge(CAPTION_PENALTY).fit(rows, targets - scale * rows @ direction, weights)
    return Regression(scale * direction + fit.coef_, float(fit.intercept_))


def face_branch(expressions: np.ndarray, labels: np.ndarray) -> Regression:
    """On happiness alone, since the other expressions are rare in so few photos."""
    is_happiness = np.array(EXPRESSIONS) == "happiness"
    fit = LinearRegression().fit(expressions[:, is_happiness], labels)
    return Regression(is_happiness * fit.coef_, float(fit.intercept_))


def trained(photos: pd.DataFrame, data: Path, lake: Lake, cache: Path) -> CohesionPredictor:
    photos = photos[~photos["is_held_out"]]
    labels, features = photos["cohesion"].to_numpy(float), photos["features"].tolist()
    groups = np.vstack([photo["context"] for photo in features]).astype(float)
    unknown = np.full(len(EXPRESSIONS), np.nan)
    expressions = np.vstack([photo.get("expressions", unknown) for photo in features])
    has_faces = ~np.isnan(expressions[:, 0])
    others = unlabelled_photos(data, lake, cache)
    context = context_branch(*captions(data, "train", cache), groups, labels, others)
    face = face_branch(expressions[has_faces], labels[has_faces])
    regressions = {"context": context, "face": face}
    return CohesionPredictor(regressions, {}, np.full(2, 0.5), "average", labels.mean())


def rebuild(photos: pd.DataFrame, data: Path, lake: Lake, cache: Path) -> None:
    model = trained(photos, data, lake, cache)
    _, configuration = find_configuration(TASK, "starter")
    write_starter(TASK, model, configuration, TASK.extractors(model, TASK.settings.extractors()))


def arguments(description: str | None) -> tuple[Path, Lake, Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("lake", type=Path, metavar="LAKE")
    parser.add_argument("cache", type=Path, metavar="CACHE", help="a folder that keeps embeddings")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    return args.data, Lake.open(args.lake), args.cache


if __name__ == "__main__":
    data, lake, cache = arguments(__doc__)
    rebuild(labelled_photos(data, lake), data, lake, cache)
