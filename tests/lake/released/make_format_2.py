"""Makes format-2.tar.xz. Run it with egolake 0.2.0 (commit a11911e), in a new, empty folder.

The photos are staged, with faces from the ORL database (AT&T Laboratories Cambridge).
"""

import json
import lzma
import tarfile
from datetime import date
from pathlib import Path

import pandas as pd
import timm
from PIL import Image
from safetensors.torch import save_file

from egolake.cli import main
from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.store import Lake

DAY = date(2025, 5, 15)
WEARERS = ["007", "O'Neil é", "c", "gone"]
KINDS = ("interacting", "category", "activity", "cohesion", "drink")
SCENES = {
    Scene("09:00", 5, "cafe", "AB"): ("yes", "informal", "eating", 3, "yes"),
    Scene("10:00", 5, "meeting_room", "CD"): ("yes", "formal", "meeting", 0, "no"),
    Scene("11:00", 4, "office", bystanders="K"): ("no", None, "working", None, None),
}
STUDY = """
summary: {valid_day_hours: 0.1, absence_minutes: 12}
questions:
  drink: {"yes": [a photo of a cup of coffee], "no": [a photo of an office]}
"""
QUICK = ["--set", "min_steps=60", "--set", "epochs=2"]
BACKBONE = "test_resnet.r160_in1k"
TABLES = (
    *("labels", "corrections", "exclusions", "sampled_days"),
    *("people", "interactions", "activities", "answers"),
)


def egolake(*arguments):
    assert main([*map(str, arguments), "--lake", "lake"]) == 0


photos = Path("photos")
write_participants(
    photos, [{"participant_id": name, "arm": "ab"[at % 2]} for at, name in enumerate(WEARERS)]
)
for name in WEARERS:
    for path in stage_day(photos, name, DAY, list(SCENES)[-1:] if name == "gone" else SCENES):
        Image.open(path).copy().save(path, quality=40, optimize=True)
(photos / "exclusions.csv").write_text(
    "participant_id,start,end\n007,2025-05-15 11:02,2025-05-15 11:02\n"
)
Path("study.yaml").write_text(STUDY)
egolake("run", photos, "--config", "study.yaml")
egolake("sample", "--days", 2, "--seed", 1)

labels = [
    (name, scene.times(DAY, "UTC")[0], scene.times(DAY, "UTC")[-1], kind, value)
    for name in ("007", "c")
    for scene, values in SCENES.items()
    for kind, value in zip(KINDS, values, strict=True)
    if value is not None
]
columns = ["participant_id", "start", "end", "kind", "value"]
pd.DataFrame(labels, columns=columns).to_csv("labels.csv", index=False)
egolake("labels", "labels.csv")
egolake("exclude", "c", "2025/05/15/110300.jpg")
egolake("correct", "not-a-person", "O'Neil é-P001")
egolake("correct", "merge", "007-P001", "007-P003")
egolake("erase", "gone", "--yes")

# An untrained backbone whose weights have two values keeps the archive small.
state = timm.create_model(BACKBONE).state_dict()
state = {name: each.sign() / 16 if each.ndim > 1 else each for name, each in state.items()}
(Path("models") / BACKBONE).mkdir(parents=True)
save_file(state, f"models/{BACKBONE}/model.safetensors")
Path("cohesion.yaml").write_text(
    f"cohesion: {{scene_backbone: {BACKBONE}, keypoints: null}}\n"
    f"vision: {{models_folder: models, scene_model: {BACKBONE}}}"
)
for task, version, options in (
    ("detection", 2, QUICK),
    ("category", 2, [*QUICK, "--set", "most_components=4"]),
    ("company", 2, QUICK),
    ("activity", 2, [*QUICK, "--set", "hidden_units=2"]),
    ("cohesion", 1, ["--config", "cohesion.yaml"]),
):
    egolake("train", task, "--hold-out", "c", *options)
    egolake("promote", task, "--version", version, "--force")
egolake("run", photos)

lake = Lake.open("lake")
tables = {
    name: json.loads(lake.read(name).to_json(orient="records", date_format="iso", date_unit="us"))
    for name in TABLES
}
Path("rows.json").write_text(json.dumps(tables))
with tarfile.open("format-2.tar.xz", "w:xz", preset=9 | lzma.PRESET_EXTREME) as archive:
    for name in ("photos", "lake", "rows.json"):
        archive.add(name)
