"""The settings reference, from the settings themselves: `python -m tools.settings_page`."""

import inspect
import json

from egolake.nightly.settings import Settings

INTRODUCTION = """\
# Settings

Every command takes `--config study.yaml`. The file holds only the settings that you change:

```yaml
ingest:
  timezone: Europe/Madrid
vision:
  expressions: false
```

The lake remembers the settings of its last run, and a command without `--config` uses those. To go
back to the defaults, pass an empty file. Relative paths start from the file's folder. An unknown or
repeated setting is an error. After a change, the next run redoes the steps that the section
affects: for `vision` that means every photo.

| Environment variable | Meaning |
|---|---|
| `EGOLAKE_CACHE` | Folder of downloaded JARs and models; `~/.cache/egolake` by default |
| `EGOLAKE_IVY_SETTINGS` | An Ivy settings file, to fetch JARs from your own Maven mirror |
| `MLFLOW_TRACKING_URI` | The model registry; SQLite under the lake by default |

`python -m tools.settings_page > docs/settings.md` writes this page."""


def reference() -> str:
    lines = [INTRODUCTION]
    for name, section in Settings():
        lines += ["", f"## {name}", ""]
        if not type(section).model_fields:
            lines.append(inspect.getdoc(section) or "")
            continue
        lines += ["| Setting | Default | Meaning |", "|---|---|---|"]
        for setting, default in section.model_dump(mode="json").items():
            meaning = " ".join(type(section).model_fields[setting].description.split())
            lines.append(f"| `{setting}` | `{json.dumps(default)}` | {meaning} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference())
