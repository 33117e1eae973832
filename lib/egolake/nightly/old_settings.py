"""The stored settings of a format-1 lake."""

from egolake.lake.storage import read_json, write_json
from egolake.lake.store import Lake

# Every setting was stored, chosen or not, so an old default would hold for ever.
_OLD_DEFAULTS = {("summary", "absence_minutes"): 10}


def drop_old_defaults(lake: Lake) -> None:
    path = lake.root / "inputs.json"
    if inputs := read_json(path):
        for (section, name), default in _OLD_DEFAULTS.items():
            if inputs["settings"].get(section, {}).get(name) == default:
                del inputs["settings"][section][name]
        write_json(path, inputs)
