"""Stores embeddings of a sample of each day's photos, so that later steps need open no photo."""

from itertools import islice
from operator import attrgetter

import numpy as np
import pandas as pd

from egolake.core.locations import locate
from egolake.core.runs import seconds_of
from egolake.core.step import Frames, Step, Work
from egolake.vision.context.image import ImageEncoder
from egolake.vision.context.sampling import interpolate, sample
from egolake.vision.context.settings import ContextSettings
from egolake.vision.network import task_device
from egolake.vision.stored import PICTURE_COLUMNS, picture_of


def prepare(settings: ContextSettings, _predictor: None) -> ImageEncoder:
    return ImageEncoder(settings)


def run(work: Work) -> Frames:
    encoder: ImageEncoder = work.tools
    photos = work.tables["photos"].merge(work.tables["scenes"], on="photo_id")
    if photos.empty:
        return {"contexts": pd.DataFrame()}
    photos = photos.sort_values(["taken_at", "photo_id"])
    scenes, has_faces = np.stack(photos["features"].tolist()), photos["n_faces"].to_numpy() > 0
    known = {
        (row.photo_id, row.orientation): row.embedding
        for row in work.tables["contexts"].itertuples()
        if row.context_model == encoder.name
    }
    root, device = locate(work.photos_root), task_device()

    def embeddings(positions: list[int]) -> list[np.ndarray]:
        rows = list(photos.iloc[positions].itertuples())
        new = (row for row in rows if (row.photo_id, row.orientation) not in known)
        while batch := list(islice(new, device.batch_size)):
            pictures = [picture_of(root, photo, encoder.input_side(device)) for photo in batch]
            found = encoder.embed(pictures, device)
            known.update(zip(((p.photo_id, p.orientation) for p in batch), found, strict=True))
        return [known[row.photo_id, row.orientation] for row in rows]

    seconds = seconds_of(photos["taken_at"])
    found = sample(seconds, scenes, has_faces, embeddings, work.part, work.parts)
    rows = photos.iloc[list(found)][["photo_id", "orientation"]]
    return {"contexts": rows.assign(embedding=list(found.values()), context_model=encoder.name)}


def photo_contexts(
    photos: pd.DataFrame, scenes: pd.DataFrame, contexts: pd.DataFrame
) -> np.ndarray | None:
    """An embedding for each of a day's usable photos, which are in order; None without any."""
    ids = pd.Index(photos["photo_id"])
    chosen = np.flatnonzero(ids.isin(contexts["photo_id"]))
    if not len(chosen):
        return None
    embeddings = np.stack(contexts.set_index("photo_id")["embedding"].loc[ids[chosen]].tolist())
    features = scenes.set_index("photo_id")["features"].loc[ids].tolist()
    return interpolate(embeddings, chosen, seconds_of(photos["taken_at"]), features)


STEP = Step(
    name="context",
    version=2,
    grain="day",
    reads={
        "photos": ("photo_id", "taken_at", "n_faces", *PICTURE_COLUMNS),
        "scenes": ("photo_id", "features"),
        "contexts": ("photo_id", "orientation", "embedding", "context_model"),
    },
    writes=("contexts",),
    run=run,
    section="context",
    prepare=prepare,
    enabled=attrgetter("enabled"),
    photos_per_part=300,
)
