"""The paper's rule beside the default: python benchmarks/paper_rule.py DATA FOLDER

On held-out days, with the detection LSTM and with simple rules in its place. FOLDER is as for
company.py.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from company import held_out_models, judged, scores

from egolake.lake.store import Lake
from egolake.social.detection.step import track_series
from egolake.social.lstm.baselines import constant, within_reach
from egolake.training.predictor import Scorer
from egolake.vision.classifier import LinearClassifier
from tools.starters.company import Training
from tools.starters.held_out import is_held_out_day
from tools.starters.labelled_days import real_lake
from tools.starters.who_head import fit_head


def in_social_event(lake: Lake, photos: pd.DataFrame, detection: Scorer) -> np.ndarray:
    """The paper's rule: an interaction is an event in which an interacting track is seen."""
    windows = lake.read("track_windows")
    windows = windows[detection.predict(track_series(windows))["prediction"].to_numpy(bool)]
    faces = lake.read("track_faces")
    social = faces["event_id"][faces["face_id"].isin(windows["face_ids"].explode().dropna())]
    events = lake.read("events").sort_values("started_at")
    events = events.rename(columns={"participant_id": "recording", "started_at": "taken_at"})
    ordered = photos[["recording", "taken_at"]].sort_values("taken_at")
    own = pd.merge_asof(ordered, events, on="taken_at", by="recording").set_axis(ordered.index)
    return own["event_id"].isin(social)[photos.index].to_numpy()


def main(training: Training) -> None:
    lake, labels = real_lake(training.data, training.folder / "real-1")
    labels = labels[labels["participant_id"].isin(["autographer", "head1"])]
    head, models = fit_head(training.photos), held_out_models(training, lake)

    def tested(used: LinearClassifier, detection: Scorer) -> pd.DataFrame:
        photos = judged(lake, labels, lambda _: used, models | {"detection": detection})
        return photos[list(map(is_held_out_day, photos["recording"], photos["day"]))]

    detectors: dict[str, Scorer] = {
        "the LSTM": models["detection"],
        "distance alone": within_reach(),
        "every face interacts": constant(1),
        "no face interacts": constant(0),
    }
    off = replace(head, bias=np.nan)
    for title, used in {"The default": head, "Without the image-text model": off}.items():
        for name, detection in detectors.items():
            photos = tested(used, detection)
            print(f"{title}, {name}: {scores(photos)}", flush=True)
    for name in list(detectors)[:3]:
        inside = in_social_event(lake, photos, detectors[name])
        print(f"The paper's rule, {name}: {scores(photos.assign(inside=inside))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="for lakes and embeddings")
    args = parser.parse_args()
    main(Training(args.data, args.folder, with_held_out=False))
