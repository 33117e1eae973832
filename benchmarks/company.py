"""The company starters on held-out data: python benchmarks/company.py DATA FOLDER

The head and the detection and company models are trained again without that data. Each lake is
made by the default job, and its last steps are then run with those models.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from egolake.core.step import Work
from egolake.lake.store import Lake
from egolake.nightly.running.step_inputs import Reader, frame_reader, read_inputs
from egolake.social.company import step as company
from egolake.social.company.signals import CONTEXT_SIGNALS, FACE_SIGNALS
from egolake.social.detection import step as detection
from egolake.social.interactions import step as summary
from egolake.social.interactions.settings import SummarySettings
from egolake.social.surroundings.classifiers import CLASSES
from egolake.study.labels.spans import label_at
from egolake.training.examples import Example
from egolake.training.predictor import Scorer
from egolake.vision.classifier import LinearClassifier
from tools.starters import detection as detector
from tools.starters import publishing
from tools.starters.company import Training, fitted, fold_of, reader_with_head
from tools.starters.held_out import is_held_out_day
from tools.starters.labelled_days import frames_lake, real_lake, staged_lake
from tools.starters.real_tracks import real_tracks
from tools.starters.who_head import fit_head, fold_heads, out_of_fold_company
from tools.starters.who_photos import PEOPLED

Models = dict[str, Scorer]
UNSEEN_SEEDS = range(6, 9)
CONTEXT_LABELS = Path(__file__).parents[1] / "tools/starters/labels/social_context.csv"


def judged(
    lake: Lake, labels: pd.DataFrame, head_for: Callable[[str], LinearClassifier], models: Models
) -> pd.DataFrame:
    """Every usable photo, with what the labels say and what was found."""
    found = []
    for name, own in labels.query("kind == 'interacting'").groupby("participant_id"):
        read = reader_with_head(lake, name, head_for(name))
        days = set(read("company")["day"])
        moments = pd.concat(_moments(name, day, read, models) for day in days)
        photos = read("photos").query("is_usable").sort_values("taken_at")
        photos = photos.merge(moments[["photo_id", "minutes", "social_context"]], how="left")
        photos["truth"] = label_at(photos["taken_at"], own)
        photos["episode"] = label_at(photos["taken_at"], own.assign(value=own.get("episode", "")))
        found.append(photos.assign(recording=name))
    photos = pd.concat(found, ignore_index=True)
    return photos.assign(inside=photos["social_context"] == "interacting")


def _moments(name: str, day: date, read: Reader, models: Models) -> pd.DataFrame:
    for step in (detection.STEP, company.STEP):
        tables = read_inputs(step, None, read, day)
        made = step.run(Work(name, day, tables, model=models[step.name], model_version=1))
        read = frame_reader(made, read)
    tables = read_inputs(summary.STEP, SummarySettings(), read, day)
    return summary.STEP.run(Work(name, day, tables, SummarySettings()))["moments"]


def scores(photos: pd.DataFrame) -> str:
    yes, no = (photos["inside"][photos["truth"] == value] for value in ("yes", "no"))
    truth = [True] * len(yes) + [False] * len(no)
    kappa = f"{cohen_kappa_score(truth, [*yes, *no]):.3f}" if len(yes) else "-"
    return (
        f"interacting and found {yes.mean():.3f} of {len(yes)}, "
        f"not interacting and counted {no.mean():.3f} of {len(no)}, kappa {kappa}"
    )


def social_contexts(photos: pd.DataFrame) -> pd.DataFrame:
    labels = pd.read_csv(CONTEXT_LABELS, parse_dates=["started_at", "ended_at"])
    said = [
        label_at(own["taken_at"], labels[labels["participant_id"] == name].assign(entered_at=0))
        for name, own in photos.groupby("recording")
    ]
    truth = pd.concat(said).mask(photos["truth"] == "yes", "interacting").rename("labelled")
    return pd.crosstab(truth, photos["social_context"])


def held_out_models(training: Training, lake: Lake) -> Models:
    tracks = detector.mixed_tracks(real_tracks(lake, held_out=False))
    return {
        "detection": publishing.fitted(detector.TASK, tracks, detector.CONFIGURATION),
        "company": fitted(training.examples()),
    }


def held_out(training: Training) -> None:
    data, folder = training.data, training.folder
    head, (lake, labels) = fit_head(training.photos), real_lake(data, folder / "real-1")
    models = held_out_models(training, lake)
    real = judged(lake, labels, lambda _: head, models)
    tested = real[list(map(is_held_out_day, real["recording"], real["day"]))]
    print(f"Real days: {scores(tested)}")
    for name, photos in tested.groupby("recording"):
        print(f"  {name}: {scores(photos)}")
    print(social_contexts(tested))

    frames = judged(*frames_lake(data, folder / "frames"), lambda _: head, models)
    print("Single photos staged as ten minutes: shares of photos in an interaction")
    print(frames.groupby("episode")["inside"].agg(["mean", "size"]).round(3))

    unseen = staged_lake(data, folder / "unseen", UNSEEN_SEEDS)
    staged = judged(*unseen, lambda name: training.heads[fold_of(name)], models)
    print("Staged days: shares of photos in an interaction")
    print(staged.groupby(["truth", "episode"])["inside"].mean().round(2))

    def social_minutes(photos: pd.DataFrame) -> pd.Series:
        return photos.query("inside").groupby("recording")["minutes"].sum()

    for every in (2, 4):
        fewer = judged(*real_lake(data, folder / f"real-{every}", every), lambda _: head, models)
        ratios = (social_minutes(fewer) / social_minutes(real)).round(2).to_dict()
        print(f"Social minutes from one photo in {every}, not held out: {ratios}")


def ablations(training: Training) -> None:
    """By cross-validation on the training data."""
    photos = training.photos
    is_frame = photos["source"] == "many_wearers"
    is_plain = (photos["look"] == 0) | ~photos["source"].isin(["many_wearers", "streams"])
    truth, mirrors = photos["who"].isin(PEOPLED), photos.query("who == 'mirror'")
    for name, heads in {
        "The head": training.heads,
        "  without the captions": fold_heads(photos, caption_scale=0),
        "  without the looks": fold_heads(photos[is_plain]),
    }.items():
        found = out_of_fold_company(photos, heads)
        seen = [
            heads[row.fold].probabilities(row.embedding[None]).argmax()
            for row in mirrors.itertuples()
        ]
        print(
            f"{name}: AUC {roc_auc_score(truth[is_frame], found[is_frame]):.3f} on frames,",
            f"false {(found[is_frame & ~truth] > 0.5).mean():.3f},",
            f"mirrors found {np.mean(np.array(CLASSES)[seen] == 'mirror'):.2f}",
        )
    examples = training.examples()
    for signal in ("", *FACE_SIGNALS, *CONTEXT_SIGNALS):
        wrong = pd.DataFrame(_wrong_minutes([_without(one, signal) for one in examples]))
        shares = wrong.groupby("source")["wrong"].sum() / wrong.groupby("source")["minutes"].sum()
        print(f"Share of minutes wrong without {signal or 'nothing'}: {shares.round(3).to_dict()}")


def _without(example: Example, signal: str) -> Example:
    kept = {
        name: example.features[name] * (np.array(signals) != signal)
        for name, signals in {"faces": FACE_SIGNALS, "context": CONTEXT_SIGNALS}.items()
    }
    return replace(example, features={**example.features, **kept})


def _wrong_minutes(examples: list[Example]) -> Iterator[dict]:
    for fold in {fold_of(one.participant_id) for one in examples}:
        model = fitted(one for one in examples if fold_of(one.participant_id) != fold)
        for one in examples:
            if fold_of(one.participant_id) == fold:
                minutes = one.features["wait_minutes"][:, 0].clip(max=2)
                is_wrong = model.predict([one.features])["prediction"].to_numpy() != one.label
                source = one.participant_id.rpartition("-")[0] or "real"
                yield {"source": source, "minutes": minutes.sum(), "wrong": minutes[is_wrong].sum()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="for lakes and embeddings")
    parser.add_argument("--ablations", action="store_true", help="what each part adds")
    args = parser.parse_args()
    training = Training(args.data, args.folder, with_held_out=False)
    (ablations if args.ablations else held_out)(training)


if __name__ == "__main__":
    main()
