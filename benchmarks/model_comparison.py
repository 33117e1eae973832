"""The papers' comparison tables: python benchmarks/model_comparison.py DATA TABLE"""

import argparse
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image
from upath import UPath

from egolake.nightly.catalogue import find_task
from egolake.social.category.fine_tuning import pretrained_layers
from egolake.social.lstm.encoders import scene_words
from egolake.training.configurations import find_configuration
from egolake.training.examples import Dataset, Example
from egolake.training.predictor import Scorer
from egolake.training.scoring import predict_all
from egolake.training.task import TrainingJob
from egolake.vision.loading import load_extractor
from egolake.vision.settings import VisionSettings
from egolake.vision.weights import scene_network
from tools.starters.staged_scenes import EVERYDAY, FORMAL, Views, scene_views, staged_windows

VGG = "vgg16.tv_in1k"


def compare(
    task_name: str, examples: Iterable[Example], held_out: str, names: Sequence[str]
) -> None:
    """Prints a row for each configuration, then the baselines beside the first."""
    task = find_task(task_name)
    with tempfile.TemporaryDirectory() as folder:
        job = TrainingJob(UPath(folder))
        data = Dataset.write(examples, job.folder)
        train, test = data.without([held_out]), data.only([held_out])
        print(f"\n{train.n_labels} series to train on, {test.n_labels} to test on")
        for name in names:
            configuration = find_configuration(task, name)[1]
            predictor = task.fit(train, configuration, job)
            scorers: dict[str, Scorer] = {name: predictor}
            if name == names[0]:
                scorers |= task.baselines(train, test, predictor, configuration, job)
            found = {row: predict_all(scorer, test) for row, scorer in scorers.items()}
            rows = pd.DataFrame({row: task.metrics(one) for row, one in found.items()}).T
            print(rows.round(3).to_string(header=name == names[0]), flush=True)


def detection(data: Path) -> None:
    examples = find_task("detection").file_examples({"series": data / "f_formations/series.csv"})
    compare("detection", examples, "salsa", ["compact", "SID1", "earlier-SGD", "earlier-LBFGS"])


def category(data: Path) -> None:
    """A sample of plain photos, since VGG16 is slow: the same windows for every network."""

    def sample(place: str) -> tuple[int, int]:
        return 15 if place in FORMAL else 6 if place in EVERYDAY else 0, 1

    def table(title: str, views: list[Views], names: Sequence[str]) -> None:
        print(f"\n== {title}")
        compare("category", staged_windows(views, 3, per_view=1, longest=4), "staged-0", names)

    mobile = scene_views(data, load_extractor(VisionSettings()).scene_features, sample)
    table("MobileNetV3", mobile, ["compact", "SIC1"])
    network, side = scene_network(VisionSettings(scene_model=VGG, scene_layer="convolutional"))

    def convolutional(images: Sequence[Image.Image]) -> np.ndarray:
        pixels = np.array([image.resize((side, side)) for image in images], np.float32)
        with torch.no_grad():
            return network(torch.from_numpy(pixels).permute(0, 3, 1, 2)).numpy()

    maps = scene_views(data, convolutional, sample)
    features = torch.from_numpy(np.concatenate([view.features for view in maps]))
    for layer in pretrained_layers(VGG, features.shape[1]):
        features = layer(features).relu().detach()
    plain = [replace(view, features=features[[at]].numpy()) for at, view in enumerate(maps)]
    table("VGG16", plain, ["SIC1", "compact"])
    table("VGG16, fine-tuned", maps, ["SIC2"])
    for title, views in (("MobileNetV3", mobile), ("VGG16", plain)):
        words = scene_words(np.concatenate([view.features for view in views]), 15)
        kept = np.count_nonzero(words, axis=1).mean()
        print(f"Q = 15 leaves {kept:.0f} of {title}'s {words.shape[1]} features non-zero")


if __name__ == "__main__":
    tables = {"detection": detection, "category": category}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds f_formations/ and scenes/")
    parser.add_argument("table", choices=tables)
    args = parser.parse_args()
    tables[args.table](args.data)
