"""The labelled photos that the activity, place and setting starters learn from."""

import re
from datetime import timedelta
from pathlib import Path

import pandas as pd

from egolake.study.labels.spans import label_at
from tools.starters import held_out

LABELS = Path(__file__).with_name("labels")
KINDS = ["activity", "place", "setting"]
FRAME_LOOKS, PHOTOS_PER_SCENE = (0, 1, 3), 25
WEARERS = {"evening": "p001"}
"""Two of the recordings are of one person."""


def labelled_photos(data: Path) -> pd.DataFrame:
    """A row for each label of a photo in a look.

    Rows of one `scene` are near copies. A `unit` is what cross-validation holds out together.
    """
    parts = {"frames": _frames(data), "streams": _streams(data), "places": _places(data)}
    rows = pd.concat(parts, names=["source", None]).reset_index("source")
    kept = ["source", "path", "look", "unit", "scene", "is_held_out", "labeller"]
    rows = rows.melt(kept, KINDS, "kind").dropna(subset="value")
    return rows[rows["value"] != ""].reset_index(drop=True)


def spans(data: Path) -> pd.DataFrame:
    """The recordings' labels: the data set's own, and ours. Times are UTC."""
    files = {
        "data": [data / "streams" / "labels.csv", data / "narrative_day" / "labels.csv"],
        "ours": [LABELS / "lifestyle_spans.csv"],
    }
    rows = pd.concat(pd.read_csv(f).assign(labeller=by) for by, some in files.items() for f in some)
    times = {f"{end}ed_at": pd.to_datetime(rows[end], utc=True) for end in ("start", "end")}
    return rows.assign(**times, entered_at=0).reset_index(drop=True)


def _frames(data: Path) -> pd.DataFrame:
    """A frame has its video's tag, and our label of what it shows. They may differ."""
    tags = held_out.frames(data)
    ours = pd.read_csv(LABELS / "lifestyle_frames.csv")
    ours = ours.merge(tags[["file", "video", "is_held_out"]], how="left")
    rows = pd.concat([tags.assign(labeller="data"), ours.assign(labeller="ours")])
    videos = rows["video"].fillna(rows["file"])
    return rows.assign(
        path=[data / "many_wearers" / file for file in rows["file"]],
        look=[FRAME_LOOKS] * len(rows),
        unit=videos,
        scene=videos,
        is_held_out=rows["is_held_out"].eq(True),
    ).explode("look")


def _streams(data: Path) -> pd.DataFrame:
    """Every second photo as it is, and every fourth in another look."""
    roots = [data / name / "photos" for name in ("streams", "narrative_day")]
    paths = sorted(path for root in roots for path in root.rglob("*.jpg"))
    photos = pd.concat(
        pd.DataFrame({"path": some, "look": look})
        for look, some in enumerate([paths[::2], paths[1::4]])
    )
    photos["recording"] = [path.relative_to(data).parts[2] for path in photos["path"]]
    photos["taken_at"] = photos["path"].map(time_in_name)
    photos = photos.sort_values("taken_at", ignore_index=True)
    parts = []
    for (recording, labeller), labels in spans(data).groupby(["participant_id", "labeller"]):
        own = photos[photos["recording"] == recording]
        times = own["taken_at"]
        days = (times - timedelta(hours=4)).dt.date
        parts.append(
            own.assign(
                **{kind: label_at(times, labels[labels["kind"] == kind]) for kind in KINDS},
                labeller=labeller,
                unit=WEARERS.get(recording, recording),
                scene=recording + times.dt.strftime(" %F %H"),
                is_held_out=[held_out.is_held_out_day(recording, day) for day in days],
            )
        )
    return pd.concat(parts)


def time_in_name(path: Path) -> pd.Timestamp:
    name = "".join(path.parts[-4:]).replace("_", "")
    return pd.Timestamp(re.findall(r"(20\d{12})e?\.jpg", name)[0], tz="UTC")


def _places(data: Path) -> pd.DataFrame:
    """Stock photos of places, each labelled with what is usually done there."""
    scenes = pd.read_csv(LABELS / "lifestyle_scenes.csv")
    paths = [sorted((data / "scenes" / name).glob("*.jpg")) for name in scenes["scene"]]
    rows = scenes.assign(path=[some[:PHOTOS_PER_SCENE] for some in paths]).explode("path")
    return rows.assign(look=1, unit=rows["scene"], is_held_out=False, labeller="ours")
