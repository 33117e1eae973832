"""Company on real days, each wearer held out in turn: python benchmarks/company.py DATA FOLDER"""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageFilter, ImageOps
from scipy.special import expit
from sklearn.metrics import cohen_kappa_score

from egolake.core.step import Frames, Work
from egolake.lake.store import Lake
from egolake.social.company import step as company
from egolake.social.company.evidence import CONTEXT
from egolake.social.interactions import step as summary
from egolake.social.interactions.settings import SummarySettings
from egolake.study.labels.spans import label_at
from egolake.training.predictor import Predictor, load_predictor
from egolake.training.registry.models import STARTERS
from egolake.training.registry.versions import WEIGHTS
from egolake.vision.decode import read_picture
from tools.starters.company import fitted, training_examples
from tools.starters.labelled_days import WEARERS, real_lake, staged_lake

UNSEEN_SEEDS = range(9, 12)
OCCASIONS = {"coffee": ("16:05", "17:48"), "drinks": ("18:58", "20:49")}
"""In the recording `evening`."""
SPOILT_SIDE = 800


def backlit(path: Path, copy: Path) -> None:
    """The brightest quarter is burnt out, and the rest has a quarter of its light."""
    photo = read_picture(path, side=SPOILT_SIDE).image
    light = np.asarray(photo.convert("L").filter(ImageFilter.GaussianBlur(photo.width / 60))) / 255
    gain = 0.25 + 1.4 * expit(25 * (light - np.quantile(light, 0.75)))
    pixels = (np.asarray(photo) / 255 * gain[..., None] + 0.03).clip(0, 1)
    Image.fromarray((255 * pixels).astype(np.uint8)).save(copy, quality=88)


def aimed_low(path: Path, copy: Path) -> None:
    """Without the top third, where most faces are."""
    photo = read_picture(path, side=SPOILT_SIDE).image
    width, height = photo.size
    kept = photo.crop((width // 6, height // 3, width * 5 // 6, height))
    ImageOps.mirror(kept).save(copy, quality=88)


def results(lake: Lake, participant_id: str, model: Predictor, context: bool) -> Frames:
    """The last two steps, with this model."""
    tables: dict[str, pd.DataFrame] = {}
    for step in (company.STEP, summary.STEP):
        for table in step.reads.keys() - company.STEP.writes:
            tables[table] = lake.read(table, participant_id, step.reads[table])
        if not context:
            tables["surroundings"] = tables["surroundings"].assign(**dict.fromkeys(CONTEXT))
        tables |= step.run(Work(participant_id, None, tables, SummarySettings(), model=model))
    return tables


def judged(
    lake: Lake, labels: pd.DataFrame, models: Mapping[str, Predictor], context: bool = True
) -> pd.DataFrame:
    """Every photo, with what the labels say and what was found."""
    found = []
    for name, model in models.items():
        tables = results(lake, name, model, context)
        photos = tables["photos"].sort_values("taken_at", ignore_index=True)
        own = labels[(labels["participant_id"] == name) & (labels["kind"] == "interacting")]
        spans = tables["interactions"].assign(value=True, entered_at=0)
        windows = lake.read("event_scores", name).assign(entered_at=0)
        windows["value"] = windows["formal_probability"] >= 0.5
        moments = tables["moments"].dropna(subset="interaction_id").set_index("photo_id")
        found.append(
            photos.assign(
                recording=name,
                truth=label_at(photos["taken_at"], own),
                episode=label_at(photos["taken_at"], own.assign(value=own.get("episode", ""))),
                inside=label_at(photos["taken_at"], spans).notna(),
                is_formal=label_at(photos["taken_at"], windows).astype(float),
                minutes=photos["photo_id"].map(moments["minutes"]),
            )
        )
    return pd.concat(found)


def scores(photos: pd.DataFrame) -> str:
    yes, no = (photos["inside"][photos["truth"] == value] for value in ("yes", "no"))
    truth = [True] * len(yes) + [False] * len(no)
    kappa = f"{cohen_kappa_score(truth, [*yes, *no]):.3f}" if len(yes) else "-"
    return (
        f"in company {yes.mean():.3f} of {len(yes)}, alone {no.mean():.3f} of {len(no)}, "
        f"kappa {kappa}"
    )


def occasions(found: pd.DataFrame) -> Iterator[str]:
    for name, (start, end) in OCCASIONS.items():
        own = found[found["started_at"].dt.strftime("%H:%M").between(start, end)]
        pieces = [f"{row.minutes:.0f} min, {row.n_people:.0f} people" for row in own.itertuples()]
        yield f"{name}: {' + '.join(pieces)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="for the lakes, kept for reuse")
    args = parser.parse_args()
    examples = training_examples(args.data, args.folder)
    starter = load_predictor(STARTERS["company"] / WEIGHTS)
    held_out: dict[str, Predictor] = {}
    for names in WEARERS:
        others = (example for example in examples if example.participant_id not in names)
        held_out |= dict.fromkeys(names, fitted(others))
    lakes = {n: real_lake(args.data, args.folder / f"real-{n}", n) for n in (1, 2, 4)}
    spoilt = {
        write.__name__: real_lake(args.data, args.folder / write.__name__, write=write)
        for write in (backlit, aimed_low)
    }

    for title, models in {
        "Held out": held_out,
        "Starter": dict.fromkeys(held_out, starter),
    }.items():
        whole = judged(*lakes[1], models)
        print(f"{title}: {scores(whole)}")
        for name, photos in whole.groupby("recording"):
            print(f"  {name}: {scores(photos)}")
        found = results(lakes[1][0], "evening", models["evening"], True)["interactions"]
        print(*(f"  {line}" for line in occasions(found)), sep="\n")
        formal = whole["is_formal"][whole["truth"] == "yes"]
        print(f"  called formal: {formal.sum():.0f} of {formal.count()} photos in company")
        print(f"  without context: {scores(judged(*lakes[1], models, context=False))}")
        for name, lake in spoilt.items():
            print(f"  {name}: {scores(judged(*lake, models))}")
        for every in (2, 4):
            both = judged(*lakes[every], models), whole
            fewer, all_photos = (photos.groupby("recording")["minutes"].sum() for photos in both)
            steady = fewer.drop("autographer").sum() / all_photos.drop("autographer").sum()
            print(
                f"  minutes from one photo in {every}: {fewer.sum() / all_photos.sum():.2f},",
                f"or {steady:.2f} without the Autographer's highlights",
                (fewer / all_photos).round(2).to_dict(),
            )

    staged = staged_lake(args.data, args.folder / "unseen", UNSEEN_SEEDS)
    models = {f"staged-{seed}": starter for seed in UNSEEN_SEEDS}
    shares, plain = (
        judged(*staged, models, context)
        .groupby(["truth", "episode"])[["inside", "is_formal"]]
        .mean()
        for context in (True, False)
    )
    print("Staged days that the starter has not seen: shares of photos")
    print(shares.assign(inside_without_context=plain["inside"]).round(2))


if __name__ == "__main__":
    main()
