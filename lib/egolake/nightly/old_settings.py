"""Takes settings that no longer exist out of a lake's stored settings."""

from egolake.lake.storage import read_json, write_json
from egolake.lake.store import Lake


def drop_absence_minutes(lake: Lake) -> None:
    path = lake.root / "inputs.json"
    if inputs := read_json(path):
        inputs["settings"].get("summary", {}).pop("absence_minutes", None)
        write_json(path, inputs)
