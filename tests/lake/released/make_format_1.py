"""Makes format-1.tar.xz. Run it with the egolake of commit 45a9375, in a new, empty folder.

The photos are staged, with faces from the ORL database (AT&T Laboratories Cambridge).
"""

import json
import tarfile
from datetime import date
from pathlib import Path

import pandas as pd
import timm
from safetensors.torch import save_file

from egolake.cli import main
from egolake.demo.staging import Scene, stage_day, write_participants
from egolake.lake.store import Lake

DAY = date(2025, 5, 15)
WEARERS = ["007", "O'Neil é", "c", "d", "gone"]
SCENES = {
    Scene("09:00", 6, "cafe", "AB"): ("yes", "informal", "eating", 3),
    Scene("10:00", 6, "meeting_room", "CD"): ("yes", "formal", "meeting", 0),
    Scene("11:00", 4, "park", bystanders="K"): ("no", None, "walking", None),
}
QUICK = ["--set", "min_steps=60", "--set", "epochs=2"]
BACKBONE = "test_resnet.r160_in1k"


def egolake(*arguments):
    assert main([*map(str, arguments), "--lake", "lake"]) == 0


photos = Path("photos")
write_participants(
    photos, [{"participant_id": name, "arm": "ab"[at % 2]} for at, name in enumerate(WEARERS)]
)
for name in WEARERS:
    stage_day(photos, name, DAY, SCENES)
(photos / "exclusions.csv").write_text(
    "participant_id,start,end\nd,2025-05-15 11:02,2025-05-15 11:02\n"
)
Path("study.yaml").write_text("summary: {valid_day_hours: 0.1, absence_minutes: 12}\n")
egolake("run", photos, "--config", "study.yaml")

labels = [
    (name, scene.times(DAY, "UTC")[0], scene.times(DAY, "UTC")[-1], kind, value)
    for name in WEARERS
    if name != "d"
    for scene, values in SCENES.items()
    for kind, value in zip(("interacting", "category", "activity", "cohesion"), values, strict=True)
    if value is not None
]
columns = ["participant_id", "start", "end", "kind", "value"]
pd.DataFrame(labels, columns=columns).to_csv("labels.csv", index=False)
egolake("labels", "labels.csv")
egolake("exclude", "c", "2025/05/15/110300.jpg")
egolake("correct", "not-a-person", "d-P001")
egolake("correct", "merge", "007-P001", "007-P003")
egolake("erase", "gone", "--yes")

# An untrained backbone keeps the archive small.
(Path("models") / BACKBONE).mkdir(parents=True)
save_file(timm.create_model(BACKBONE).state_dict(), f"models/{BACKBONE}/model.safetensors")
Path("cohesion.yaml").write_text(
    f"cohesion: {{scene_backbone: {BACKBONE}, keypoints: null}}\n"
    f"vision: {{models_folder: models, scene_model: {BACKBONE}}}"
)
for task, version, options in (
    ("detection", 2, QUICK),
    ("category", 2, QUICK),
    ("activity", 1, [*QUICK, "--set", "hidden_units=4"]),
    ("cohesion", 1, ["--config", "cohesion.yaml"]),
):
    egolake("train", task, "--hold-out", "c", *options)
    if task != "category":  # Its champion stays the starter.
        egolake("promote", task, "--version", version, "--force")
egolake("run", photos)

lake = Lake.open("lake")
tables = {
    name: json.loads(lake.read(name).to_json(orient="records", date_format="iso", date_unit="us"))
    for name in ("labels", "corrections", "exclusions", "people", "interactions", "activities")
}
Path("rows.json").write_text(json.dumps(tables))
with tarfile.open("format-1.tar.xz", "w:xz") as archive:
    for name in ("photos", "lake", "rows.json"):
        archive.add(name)
