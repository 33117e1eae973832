"""Rebuilds the category starter: python -m tools.starters.category DATA LAKE CACHE

LAKE holds the streams and narrative_day. The starter never learns from the held-out data, and its
scores there are printed.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from egolake.core.step import Work
from egolake.lake.store import Lake
from egolake.nightly.catalogue import find_task
from egolake.social.lstm.classifier import SeriesClassifier, context_terms, decisions
from egolake.social.surroundings.classifiers import WHERE
from egolake.training.configurations import find_configuration
from egolake.training.examples import Example
from egolake.training.metrics import with_intervals
from egolake.training.scoring import shown
from egolake.vision.context.phrases import phrase_classifier
from egolake.vision.context.settings import ContextSettings
from egolake.vision.loading import load_extractor
from egolake.vision.settings import VisionSettings
from tools.starters.held_out import is_held_out_day
from tools.starters.lifestyle_photos import spans
from tools.starters.looks import embeddings
from tools.starters.publishing import fitted, write_starter
from tools.starters.staged_scenes import EVERYDAY, FORMAL, Views, scene_views, staged_windows

TASK = find_task("category")
_, CONFIGURATION = find_configuration(TASK, "starter")
WEARERS, HELD_OUT = 8, (3, 7)
"""A photo's number, modulo the first, is its staged wearer."""
EMBEDDED_PER_PLACE = 25
REAL_COPIES = 4


def photos_and_views(place: str) -> tuple[int, int]:
    return (100, 4) if place in FORMAL else (100, 2) if place in EVERYDAY else (40, 2)


def staged_examples(views: Sequence[Views], cache: Path) -> list[Example]:
    """Windows with the image-text model's answer, and others without, as when it is off."""
    embedded = [
        photo
        for photo in views
        if photo.number < EMBEDDED_PER_PLACE
        or (photo.place in FORMAL and photo.number % WEARERS in HELD_OUT)
    ]
    where = phrase_classifier(ContextSettings(), WHERE)
    shares = where.probabilities(embeddings([photo.path for photo in embedded], 1, cache))
    formal = shares[:, where.names.index("formal")]
    embedded = [replace(photo, formal=own) for photo, own in zip(embedded, formal, strict=True)]
    return [*staged_windows(views, WEARERS, 0.7), *staged_windows(embedded, WEARERS, 1.5)]


def real_examples(data: Path, lake: Lake, held_out: bool) -> Iterator[Example]:
    """The recordings have no formal interaction."""
    labels = spans(data).query("kind == 'category'").assign(photo_id=None)
    for recording, own in labels.groupby("participant_id"):
        for day in sorted(set(lake.read("photos", recording, ["day"])["day"])):
            if is_held_out_day(recording, day) == held_out:
                reads = TASK.reads.items()
                tables = {name: lake.read(name, recording, columns, day) for name, columns in reads}
                yield from TASK.day_examples(Work(recording, day, tables), own)


def without_context(example: Example) -> Example:
    return replace(example, features={**example.features, "formal": np.full((1, 1), np.nan)})


def report(model: SeriesClassifier, staged: Sequence[Example], real: Sequence[Example]) -> None:
    """What each of the two parts gives alone, and both. Intervals resample windows."""
    examples = [*staged, *real]
    alone = replace(model, lstm_weight=0, context_weight=1, context_bias=0)
    print(f"Held out: {len(staged)} staged windows, and {len(real)} real informal ones")
    for name, (scorer, given) in {
        "both": (model, examples),
        "the image-text model alone": (alone, examples),
        "the LSTM alone": (model, list(map(without_context, examples))),
    }.items():
        found = decisions(scorer.probabilities([one.features for one in given]))
        found = found.assign(truth=[one.label for one in given], participant_id=found.index)
        score, wrong = (
            with_intervals(found[: len(staged)], TASK.metrics),
            found["prediction"][len(staged) :].sum(),
        )
        cells = (f"{metric} {shown(score[metric])}" for metric in ("balanced_accuracy", "auc"))
        print(f"{name:<28}", *cells, f"real windows called formal {wrong}")


def rebuild(views: Sequence[Views], data: Path, lake: Lake, cache: Path) -> None:
    tested = {f"staged-{wearer}" for wearer in HELD_OUT}
    staged, real = staged_examples(views, cache), list(real_examples(data, lake, held_out=False))
    train = [one for one in staged if one.participant_id not in tested]
    train += [*real, *map(without_context, real)] * REAL_COPIES
    model = fitted(TASK, train, CONFIGURATION)
    write_starter(TASK, model, CONFIGURATION, TASK.extractors(model, TASK.settings.extractors()))
    test = [
        one for one in staged if one.participant_id in tested and context_terms(one.features)[0]
    ]
    report(model, test, list(real_examples(data, lake, held_out=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds scenes/ and identities/")
    parser.add_argument("lake", type=Path, metavar="LAKE")
    parser.add_argument("cache", type=Path, metavar="CACHE", help="a folder that keeps embeddings")
    args = parser.parse_args()
    views = scene_views(
        args.data, load_extractor(VisionSettings()).scene_features, photos_and_views
    )
    rebuild(views, args.data, Lake.open(args.lake), args.cache)


if __name__ == "__main__":
    main()
