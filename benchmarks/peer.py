"""The nightly job beside a peer: the same SigLIP on every photo in Daft, with zero-shot phrases.

    python -m venv PEER && PEER/bin/pip install -U pip && PEER/bin/pip install --group peer
    python benchmarks/peer.py DATA PEER/bin/python

Daft needs an older pyarrow than egolake, so it has an environment of its own. Each side is timed
from the start of its process to its stored results, on the same cores, with its models already
downloaded. The peer's phrases are embedded and compared outside its time.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import extraction
import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, cohen_kappa_score, recall_score

from egolake.core.runs import unit_rows
from egolake.demo.staging import write_participants
from egolake.lake.store import Lake
from egolake.lifestyle.activity.phrases import PHRASES
from egolake.study.labels.spans import label_at
from egolake.vision.context.phrases import phrase_classifier
from egolake.vision.context.settings import ContextSettings
from tools.starters.held_out import AUTOGRAPHER_DAYS, is_held_out_day
from tools.starters.labelled_days import RECORDINGS
from tools.starters.who_captions import CAPTIONS

IN_COMPANY = ("together", "meeting")


def copy_study(data: Path, photos: Path) -> None:
    """The starters' test days, and the hours after midnight that belong to them."""
    dates = {f"{day:%Y%m%d}_" for day in AUTOGRAPHER_DAYS} | {"20150510_00"}
    for name in ("head1", "autographer"):
        (photos / name).mkdir(parents=True)
        for path in extraction.photos_in(data / "streams" / "photos" / name):
            if name == "head1" or any(date in path.name for date in dates):
                shutil.copyfile(path, photos / name / path.name)
    cameras = [
        {"participant_id": folder.name, "camera": RECORDINGS[folder.name][1], "timezone": "UTC"}
        for folder in photos.iterdir()
    ]
    write_participants(photos, cameras)


def seconds_of_command(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def labelled_photos(data: Path, lake: Lake) -> pd.DataFrame:
    """The usable photos, with a column of labels for each kind. No label enters the lake."""
    sources = {source for source, _ in RECORDINGS.values()}
    labels = pd.concat(pd.read_csv(data / source / "labels.csv") for source in sources)
    times = {f"{end}ed_at": pd.to_datetime(labels[end], utc=True) for end in ("start", "end")}
    labels = labels.assign(**times, entered_at=0)
    photos = lake.read("photos").query("is_usable").sort_values("taken_at")
    for (name, kind), own in labels.groupby(["participant_id", "kind"]):
        taken_at = photos.loc[photos["participant_id"] == name, "taken_at"]
        photos.loc[taken_at.index, kind] = label_at(taken_at, own)
    return photos


def our_answers(lake: Lake, photos: pd.DataFrame) -> pd.DataFrame:
    def column(table: str, name: str) -> pd.Series:
        return photos["photo_id"].map(lake.read(table).set_index("photo_id")[name])

    interacting = column("moments", "interaction_id").notna()
    activity = column("activities", "activity").fillna("none")
    return pd.DataFrame({"interacting": interacting, "activity": activity})


def peer_answers(embedded: pd.DataFrame, photos: pd.DataFrame) -> pd.DataFrame:
    by_path = embedded.set_index(embedded["path"].str.rpartition("/photos/")[2])["embedding"]
    embeddings = unit_rows(np.stack(by_path[photos["path"]].tolist()))

    def probabilities(phrases: dict) -> pd.DataFrame:
        answers = phrase_classifier(ContextSettings(), phrases)
        return pd.DataFrame(answers.probabilities(embeddings), photos.index, answers.names)

    interacting = probabilities(CAPTIONS)[list(IN_COMPANY)].sum(axis=1) >= 0.5
    activity = probabilities(PHRASES).idxmax(axis=1)
    return pd.DataFrame({"interacting": interacting, "activity": activity})


def scores(photos: pd.DataFrame, answers: pd.DataFrame) -> dict[str, float]:
    company, activity = photos["interacting"].dropna() == "yes", photos["activity"].dropna()
    found = answers["interacting"][company.index]
    return {
        "company: labelled photos": len(company),
        "company: found": recall_score(company, found, zero_division=np.nan),
        "company: false alarms": found[~company].mean(),
        "company: kappa": cohen_kappa_score(company, found),
        "activity: labelled photos": len(activity),
        "activity: accuracy": accuracy_score(activity, answers["activity"][activity.index]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("python", type=Path, metavar="PYTHON", help="of the peer's environment")
    args = parser.parse_args()
    egolake, peer = (sys.executable, "-m", "egolake"), Path(__file__).with_name("peer_daft.py")
    seconds_of_command(*egolake, "fetch")
    with tempfile.TemporaryDirectory() as scratch:
        study, lake_path, out = (Path(scratch, name) for name in ("photos", "lake", "embedded"))
        copy_study(args.data, study)
        model = ContextSettings().model_folder()
        seconds = {
            "egolake": seconds_of_command(*egolake, "run", study, "--lake", lake_path),
            "Daft": seconds_of_command(args.python, peer, study, model, out),
        }
        lake, embedded = Lake.open(lake_path), pd.read_parquet(out)
        photos = labelled_photos(args.data, lake)
        answers = {"egolake": our_answers(lake, photos), "Daft": peer_answers(embedded, photos)}
    times = ", ".join(f"{name} {took:.0f} s" for name, took in seconds.items())
    ratio = seconds["Daft"] / seconds["egolake"]
    print(f"{len(embedded)} photos: {times}. Daft takes {ratio:.1f} times as long.")
    tested = photos[list(map(is_held_out_day, photos["participant_id"], photos["day"]))]
    print(pd.DataFrame({name: scores(tested, own) for name, own in answers.items()}).round(3))
    print("The shipped starters were trained on these days. docs/accuracy.md has held-out figures.")


if __name__ == "__main__":
    main()
