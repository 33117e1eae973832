"""The labelled photos that the head of `surroundings` learns from, real and staged."""

import re
import zlib
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from tools.starters import held_out
from tools.starters.looks import cached_embedding, embeddings, in_look, name_of, opened
from tools.starters.staged_people import DEVICES, backdrop, with_people, with_screen

LABELS = Path(__file__).parent / "labels" / "who.csv"
"""Model-labelled. `no_company` allows any class in which nobody is with the wearer."""
GROUPS_AT_TABLES = LABELS.with_name("groups_at_tables.csv")
"""Model-labelled, and held out."""
N_FOLDS = 3
WEARER_FOLDS = {"evening": 0, "p001": 0, "autographer": 1, "head1": 2}
"""Two of the recordings are of one person, so they are held out together."""
PEOPLED = ("together", "meeting")
SAME_SCENE = 0.85
"""The cosine between two embeddings from which they may show one scene."""
N_STAGED = 120
"""Staged photos of screens and of people. There are half as many of meetings."""


def labelled_photos(data: Path) -> pd.DataFrame:
    """`path`, `source`, `who`, `fold` and `is_held_out`. A video or wearer lies in one fold."""
    frames = held_out.frames(data).query("company != ''")
    who = frames["company"].map({"yes": "together", "no": "nobody"})
    who[(who == "nobody") & (frames["activity"] == "shopping")] = "no_company"
    frames = frames.assign(file="many_wearers/" + frames["file"], who=who)
    groups = pd.read_csv(GROUPS_AT_TABLES).assign(is_held_out=True)
    rows = pd.concat([pd.read_csv(LABELS), frames, groups], ignore_index=True)
    rows["path"] = [data / file for file in rows["file"]]
    rows["source"] = rows["file"].str.split("/").str[0].replace("narrative_day", "streams")
    units = rows["video"].fillna(rows["file"])
    rows["fold"] = [zlib.crc32(unit.encode()) % N_FOLDS for unit in units]
    rows["is_held_out"] = rows["is_held_out"].eq(True)
    for at, file in rows.query("source == 'streams'")["file"].items():
        recording = file.split("/")[2]
        stamp = "".join(re.findall(r"(20\d\d)/?(\d\d)/?(\d\d)[_/](\d{6})", file)[0])
        day = (pd.Timestamp(stamp) - timedelta(hours=4)).date()
        rows.loc[at, "fold"] = WEARER_FOLDS[recording]
        rows.loc[at, "is_held_out"] = held_out.is_held_out_day(recording, day)
    return rows[["path", "source", "who", "fold", "is_held_out"]]


def embedded_photos(data: Path, folder: Path, with_held_out: bool) -> pd.DataFrame:
    """The labelled photos in their looks, and the staged ones, each with its `embedding`."""
    photos = labelled_photos(data)
    looks = [photos.assign(look=look)[kept] for look, kept in _looks(data, photos)]
    rows = pd.concat(looks, ignore_index=True)
    if not with_held_out:
        rows = rows[~rows["is_held_out"] & ~_resembles_held_out(rows, folder)]
    rows["embedding"] = [embeddings([r.path], r.look, folder)[0] for r in rows.itertuples()]
    staged = pd.DataFrame(_staged(data, photos[~photos["is_held_out"]], folder))
    return pd.concat([rows, staged.assign(source="staged", is_held_out=False)], ignore_index=True)


def _resembles_held_out(rows: pd.DataFrame, folder: Path) -> pd.Series:
    """The frames in `asked` name no video, so one may show a held-out wearer's room."""
    frames = rows.query("source == 'many_wearers' and look == 0")
    asked = [path for path in frames["path"] if path.parent.name == "asked"]
    tested = frames["path"][frames["is_held_out"]].tolist()
    likeness = embeddings(asked, 0, folder) @ embeddings(tested, 0, folder).T
    return rows["path"].isin(np.array(asked)[likeness.max(axis=1) > SAME_SCENE])


def _looks(data: Path, photos: pd.DataFrame) -> Iterator[tuple[int, pd.Series]]:
    """Each look, and the photos that are given in it. A stream's neighbours are near-copies."""
    streams = sorted(data.glob("streams/**/*.[jJ][pP][gG]"))
    streams = sorted([*streams, *data.glob("narrative_day/**/*.jpg")])
    source, is_peopled = photos["source"], photos["who"].isin(PEOPLED)
    is_frame, is_web = source == "many_wearers", source.isin(["scenes", "group_photos"])
    yield 0, is_frame | photos["path"].isin(streams[::2])
    yield 1, is_frame | is_web | photos["path"].isin(streams[1::4])
    yield 3, is_frame | (is_web & is_peopled) | photos["path"].isin(streams[3::8])


def _staged(data: Path, photos: pd.DataFrame, folder: Path) -> Iterator[dict]:
    portraits = sorted(data.glob("identities/*/*.jpg"))
    places = photos[photos["who"].isin(["nobody", "no_company"]) & (photos["source"] != "streams")]
    peopled = photos[photos["who"].isin(PEOPLED) & (photos["source"] != "streams")]

    def pasted(who: str, number: int, place: Path) -> Image.Image:
        random, view = np.random.default_rng(number), backdrop(opened(place))
        faces = [opened(portraits[at]) for at in random.integers(len(portraits), size=3)]
        if who != "screen":
            distances = random.uniform(70, 380, random.choice([1, 1, 2, 3]))
            if who == "meeting":
                distances = random.uniform(150, 380, random.choice([2, 3, 3]))
            view = with_people(view, list(zip(faces, distances, strict=False)), random)
        else:
            shown = faces[0] if number % 2 else opened(random.choice(peopled["path"].to_numpy()))
            device = random.choice(list(DEVICES), p=[0.6, 0.25, 0.15])
            view = with_screen(view, shown, device, random)
        return in_look(view, f"{who}-{number}-{name_of(place)}", 1)

    rooms = places[[path.parent.name == "conference_room" for path in places["path"]]]
    backdrops = {
        "someone": places.sample(N_STAGED, random_state=0).drop(rooms.index, errors="ignore"),
        "screen": places.sample(N_STAGED, random_state=1),
        "meeting": rooms.sample(N_STAGED // 2, random_state=2, replace=True),
    }
    for who, some in backdrops.items():
        for number, place in enumerate(some.itertuples()):
            name = f"{who}-{number}-{name_of(place.path)}"
            embedding = cached_embedding(name, partial(pasted, who, number, place.path), folder)
            yield {"who": who, "fold": place.fold, "look": 1, "embedding": embedding}
