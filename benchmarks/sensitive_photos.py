"""What review covers in real photos: python benchmarks/sensitive_photos.py DATA LAKE

LAKE is a lake of DATA/streams/photos and DATA/narrative_day/photos together.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.core.step import Work
from egolake.lake.store import Lake
from egolake.nightly.migrations import open_lake
from egolake.vision.context.settings import ContextSettings
from egolake.vision.sensitive import step
from egolake.vision.settings import VisionSettings
from tools.starters import held_out, looks

SENSITIVE = (
    *("20150512_070212", "20150518_110835", "20150518_121139", "20150518_130256"),
    *("20150518_174146", "20150518_174242", "20150519_085752", "20150519_085819"),
    *("20150519_085845", "20150519_085936", "20150519_090009"),
)
"""The Autographer photos that show a bathroom, most with a mirror. They are model-labelled, from
contact sheets of all the photos. No photo shows undressing."""
STOCK_PHOTOS = 40
"""The last of each place's 100. The first 25 were used to choose the phrases."""


def recordings(lake: Lake) -> pd.DataFrame:
    tools = step.prepare(ContextSettings(), None, VisionSettings())
    parts = []
    for (name, day), photos in lake.read("photos").groupby(["participant_id", "day"]):
        tables = {
            table: lake.read(table, name, read, day) for table, read in step.STEP.reads.items()
        }
        flagged = step.run(Work(name, day, tables, tools=tools))["sensitive_photos"]
        is_covered = photos["photo_id"].isin(flagged.get("photo_id", ()))
        is_sensitive = photos["path"].str.contains("|".join(SENSITIVE))
        part = "test" if held_out.is_held_out_day(name, day) else "design"
        counts = {
            "sensitive": is_sensitive,
            "found": is_sensitive & is_covered,
            "others": ~is_sensitive,
            "covered": ~is_sensitive & is_covered,
        }
        parts.append(pd.DataFrame(counts).assign(part=part, recording=name))
    return pd.concat(parts).groupby(["part", "recording"]).sum()


def single_photos(data: Path, cache: Path) -> None:
    answers, _ = step.prepare(ContextSettings(), None, VisionSettings())
    frames = held_out.frames(data)
    groups = {
        f"stock photos of a {place}": sorted((data / "scenes" / place).iterdir())[-STOCK_PHOTOS:]
        for place in ("bathroom", "locker_room")
    }
    files = frames["file"][frames["is_held_out"]]
    groups["held-out head-camera frames"] = [data / "many_wearers" / file for file in files]
    for name, paths in groups.items():
        reasons = step.reasons_of(answers, looks.embeddings(paths, 0, cache))
        print(f"{name}: {np.sum(pd.notna(reasons))} of {len(paths)} flagged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("lake", metavar="LAKE")
    parser.add_argument("--embeddings", type=Path, default=Path("embeddings"), help="a cache")
    args = parser.parse_args()
    print(recordings(open_lake(args.lake)))
    single_photos(args.data, args.embeddings)


if __name__ == "__main__":
    main()
