"""What DETR's object features add to the activity starter.

python benchmarks/lifestyle_objects.py DATA FOLDER

Single photos, in five folds by video and by wearer. FOLDER keeps the features for the next run.
"""

import argparse
import time
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from egolake.lifestyle.activity.starter_model import from_phrases
from egolake.lifestyle.objects.detector import load_detector
from egolake.lifestyle.objects.settings import ObjectsSettings
from egolake.lifestyle.phrase_head import fit_head
from egolake.vision.context.settings import ContextSettings
from tools.starters.activity import PENALTIES, photo_weights
from tools.starters.lifestyle_photos import labelled_photos
from tools.starters.looks import embeddings, name_of, opened

SIDE, FOLDS = 192, 5
WEARER_FOLDS = {"p001": 0, "autographer": 1, "head1": 2}


def object_features(paths: pd.Series, folder: Path) -> np.ndarray:
    folder.mkdir(parents=True, exist_ok=True)
    files = {path: folder / f"{name_of(path)}.npy" for path in paths}
    if missing := [path for path, file in files.items() if not file.exists()]:
        torch.set_num_threads(1)
        detector, start = load_detector(ObjectsSettings()), time.process_time()
        for path in missing:
            np.save(files[path], detector.describe(opened(path), SIDE)[1])
        print(f"{1000 * (time.process_time() - start) / len(missing):.0f} ms a photo", flush=True)
    return np.stack([np.load(files[path]) for path in paths])


def main(data: Path, folder: Path) -> None:
    rows = labelled_photos(data).query("kind == 'activity' and look == 0 and source != 'places'")
    # Neighbouring photos of a recording add little.
    rows = rows[(rows["source"] == "frames") | (np.arange(len(rows)) % 2 == 0)].reset_index()
    contexts = embeddings(rows["path"], 0, folder / "embeddings")
    objects = object_features(rows["path"], folder / "objects")
    objects = (objects - objects.mean(axis=0)) / (objects.std(axis=0) + 0.05)
    objects *= np.linalg.norm(contexts.std(axis=0)) / np.linalg.norm(objects.std(axis=0))
    start = from_phrases(ContextSettings())
    start = replace(start, vectors=np.pad(start.vectors, ((0, 0), (0, objects.shape[1]))))
    folds = rows["unit"].map(lambda unit: WEARER_FOLDS.get(unit, zlib.crc32(unit.encode()) % FOLDS))
    truth, right = rows["value"].to_numpy(str), pd.DataFrame(index=rows.index)
    for weight in (0, 0.25, 0.5, 1):
        inputs, answers = np.hstack([contexts, weight * objects]), np.empty(len(rows), object)
        for fold in range(FOLDS):
            test = (folds == fold).to_numpy()
            weights = photo_weights(rows[~test])
            model = fit_head(start, inputs[~test], truth[~test], weights, PENALTIES["activity"])
            answers[test] = np.array(model.classes)[model.probabilities(inputs[test]).argmax(1)]
        right[f"objects x {weight}"] = answers == truth
    sets = right.groupby([rows["source"], rows["labeller"]])
    print(sets.mean().assign(photos=sets.size()).round(3).to_string(), right.mean(), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    main(**vars(parser.parse_args()))
