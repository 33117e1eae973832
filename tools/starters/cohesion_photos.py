"""The photos that have a cohesion label, as the nightly job or `--images` would read them."""

from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from pathlib import Path

import pandas as pd

from egolake.cohesion.images import ImageReader
from egolake.cohesion.keypoints import load_finder
from egolake.cohesion.step import FEATURE_READS, day_photos, read_photos
from egolake.lake.store import Lake
from egolake.nightly.settings import Settings
from tools.starters.held_out import is_held_out_day

LABELS = Path(__file__).parent / "labels" / "cohesion.csv"
"""Model-labelled by the rubric in docs/cohesion.md, before any score was computed."""
FINDERS = partial(load_finder, None)


def labelled_photos(data: Path, lake: Lake) -> pd.DataFrame:
    """`source`, `unit`, `is_held_out`, `features` and `cohesion`.

    Photos of one unit, which is an hour of a recording, are not independent.
    """
    labels = pd.read_csv(LABELS)
    is_web = labels["file"].str.startswith("group_photos/")
    return pd.DataFrame([*_web(data, labels[is_web]), *_wearable(lake, labels[~is_web])])


def _web(data: Path, labels: pd.DataFrame) -> Iterator[dict]:
    read = ImageReader(Settings(), FINDERS)
    for file, cohesion in labels.itertuples(index=False):
        yield {
            "source": "web",
            "unit": file,
            "is_held_out": sha256(file.encode()).digest()[0] < 128,
            "features": read(data / file),
            "cohesion": cohesion,
        }


def _wearable(lake: Lake, labels: pd.DataFrame) -> Iterator[dict]:
    labels = labels.assign(path=labels["file"].str.split("/photos/").str[1])
    days = lake.read("photos", columns=["participant_id", "day", "path"]).merge(labels)
    for recording, day in sorted(set(zip(days["participant_id"], days["day"], strict=True))):
        tables = {
            name: lake.read(name, recording, read, day) for name, read in FEATURE_READS.items()
        }
        photos = day_photos(tables, labels[:0]).merge(labels)
        series = read_photos(str(lake.photos_root), photos, tables["faces"], FINDERS)
        for photo, features in zip(photos.itertuples(), series, strict=True):
            yield {
                "source": "wearable",
                "unit": f"{recording} {photo.taken_at:%F %H}",
                "is_held_out": is_held_out_day(recording, day),
                "features": features,
                "cohesion": photo.cohesion,
            }
