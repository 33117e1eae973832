"""The learning curves of questions, in docs/accuracy.md.

python benchmarks/teaching.py DATA FOLDER

A simulated coder answers the screens that review would show, and the classifier is scored on other
days and videos. FOLDER keeps the embeddings for the next run.
"""

import argparse
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.core.runs import groups_of, seconds_of
from egolake.lifestyle.phrase_model import PhraseModel
from egolake.lifestyle.questions.learning import learn, next_screen
from egolake.lifestyle.questions.models import from_phrases
from egolake.vision.context.settings import ContextSettings
from egolake.vision.search.embeddings import Score
from egolake.vision.search.near_copies import best_of_each_scene
from tools.starters import held_out, looks
from tools.starters.lifestyle_photos import LABELS, time_in_name

THINGS = {
    "sink": "a sink",
    "game": "a card game or a board game",
    "alcohol": "beer or wine",
    "computer": "a laptop or a computer monitor",
    "phone": "a mobile phone in a hand",
    "bicycle": "a bicycle",
    "needlework": "knitting or sewing",
}
SIZES = (0, 20, 50, 100)
NEVER_SCORED = -1


def labelled(data: Path) -> pd.DataFrame:
    """Each photo has a `unit`, which is its video or day, and is scored in one of three `fold`s.

    Fold 0 is the starters' test set, on which nothing was designed. A frame whose video is unknown
    is only taught from.
    """
    photos = pd.read_csv(LABELS / "things.csv").assign(seconds=0.0)
    frames = held_out.frames(data).assign(file=lambda rows: "many_wearers/" + rows["file"])
    photos = photos.merge(frames[["file", "video", "is_held_out"]], how="left")
    is_day = ~photos["file"].str.startswith("many_wearers")
    times = pd.Series([time_in_name(data / file) for file in photos["file"][is_day]])
    days = (times - pd.Timedelta(hours=4)).dt.date
    recordings = photos["file"][is_day].str.split("/").str[2]
    photos.loc[is_day, "seconds"] = seconds_of(times)
    photos.loc[is_day, "video"] = days.astype(str).to_numpy()
    photos.loc[is_day, "is_held_out"] = list(map(held_out.is_held_out_day, recordings, days))
    units = photos["video"].fillna(photos["file"])
    folds = units.map(lambda unit: 1 + zlib.crc32(unit.encode()) % 2)
    folds = folds.mask(photos["is_held_out"].eq(True), 0).mask(photos["video"].isna(), NEVER_SCORED)
    return photos.assign(unit=units, fold=folds)


def starting_model(thing: str) -> PhraseModel:
    """The question that the search page offers for these words."""
    yes, no = f"a photo of {thing}", "a photo of something else"
    return from_phrases({"yes": (yes,), "no": (no,)}, ContextSettings())


def taught(start: PhraseModel, pool: pd.DataFrame, embeddings: np.ndarray) -> list[int]:
    """The positions that get a label, in order. A photo whose `truth` is unclear is skipped."""
    truth, seconds = pool["truth"].to_numpy(), pool["seconds"].to_numpy()
    units, is_open, done = pd.factorize(pool["unit"])[0], np.ones(len(pool), bool), list[int]()
    days = [rows for rows in groups_of(units) if len(rows) > 1]

    def best(score: Score, limit: int, chosen: list) -> pd.DataFrame:
        scores = np.where(is_open, score(embeddings), -np.inf)
        scores[chosen] = -np.inf
        for rows in days:
            kept = best_of_each_scene(scores[rows], embeddings[rows], seconds[rows], limit, -np.inf)
            scores[np.delete(rows, kept)] = -np.inf
        top = np.argsort(-scores)[:limit]
        return pd.DataFrame({"photo_id": top, "embedding": list(embeddings[top])})

    while len(done) < SIZES[-1]:
        model = learn(start, embeddings[done], truth[done])
        shown = next_screen(model, truth[done].tolist(), best)["photo_id"].to_numpy()
        is_open[shown] = False
        done += shown[pd.notna(truth[shown])].tolist()
    return done


def outcomes(thing: str, photos: pd.DataFrame, embeddings: np.ndarray) -> Iterator[pd.DataFrame]:
    start = starting_model(THINGS[thing])
    photos = photos.assign(truth=photos[thing].map({1: "yes", 0: "no"}), thing=thing)
    for fold in range(3):
        is_test = (photos["fold"] == fold).to_numpy()
        pool, test = photos[~is_test], photos[is_test]
        order = taught(start, pool, embeddings[~is_test])
        for size in SIZES:
            own = order[:size]
            model = learn(start, embeddings[~is_test][own], pool["truth"].to_numpy()[own])
            is_found = model.probabilities(embeddings[is_test])[:, 0] > 0.5
            yield test.assign(labels=size, is_found=is_found).dropna(subset="truth")


def curves(rows: pd.DataFrame) -> str:
    is_there = rows["truth"] == "yes"
    counts = rows.assign(there=is_there, hits=is_there & rows["is_found"], photos=1)
    sums = counts.groupby(["thing", "labels"])[["photos", "there", "is_found", "hits"]].sum()
    sums = sums[sums["there"] > 0]
    f1 = (2 * sums["hits"] / (sums["there"] + sums["is_found"])).unstack()
    f1.loc["mean"] = f1.mean()
    return f1.round(2).join(sums.xs(0, level="labels")[["there", "photos"]]).to_string()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    photos = labelled(args.data)
    embeddings = looks.embeddings([args.data / file for file in photos["file"]], 0, args.folder)
    rows = pd.concat(part for thing in THINGS for part in outcomes(thing, photos, embeddings))
    print(f"F1 by number of labels, over all three folds\n{curves(rows)}\n")
    print(f"On the starters' test set alone\n{curves(rows[rows['fold'] == 0])}")


if __name__ == "__main__":
    main()
