"""A frozen release: the results, with all that is needed to say how they were made."""

import hashlib
import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from pydantic_core import to_jsonable_python

import egolake
from egolake.core.errors import EgolakeError
from egolake.nightly.settings import Settings
from egolake.results.cohort import Cohort, to_pandas
from egolake.results.export.methods import methods_paragraph
from egolake.results.export.sheets import Sheet, release_sheets
from egolake.results.export.spss import spss_names, write_spss
from egolake.results.export.text import as_csv
from egolake.results.outputs import output_folder
from egolake.results.provenance import models_used

HIDDEN_PATH = "(a local path)"


def write_release(cohort: Cohort, out: str | Path) -> Path:
    """The folder appears whole or not at all."""
    lake = cohort.lake
    folder = output_folder(out, lake)
    if folder.exists() and any(folder.iterdir()):
        raise EgolakeError(
            f"{folder} is not empty, and a release is never overwritten; name a new folder."
        )
    # Under the lock no run or erasure can fall between two of the tables.
    with lake.lock():
        if lake.is_half_updated():
            raise EgolakeError(
                "The lake is half-updated, so its tables may disagree; repeat the `egolake run` "
                "or `egolake erase` that was cut short, then export."
            )
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
            draft = Path(scratch) / "release"
            draft.mkdir(0o700)
            _write_files(cohort.pinned(), draft)
            lake.note_output("export", folder)
            draft.replace(folder)
    return folder


def _write_files(cohort: Cohort, folder: Path) -> None:
    def write(name: str, text: str) -> None:
        (folder / name).write_text(text, "utf-8", newline="")

    settings, extractors = cohort.lake.last_settings(Settings), cohort.lake.extractors()
    models = models_used(cohort, settings.training.registry_name)
    sheets = release_sheets(cohort)
    frames = {sheet.name: to_pandas(sheet.rows) for sheet in sheets}
    for sheet in sheets:
        write(f"{sheet.name}.csv", as_csv(frames[sheet.name]))
        pq.write_table(sheet.rows, folder / f"{sheet.name}.parquet")
        write_spss(sheet, folder / f"{sheet.name}.sav")
    write("codebook.csv", as_csv(_codebook(sheets)))
    shareable = to_jsonable_python(without_paths(settings.model_dump()))
    write("settings.yaml", yaml.safe_dump(shareable, sort_keys=False, allow_unicode=True))
    participants, days = frames["participants"], frames["participant_days"]
    write("methods.md", methods_paragraph(participants, days, settings, models, extractors))
    manifest = {
        "egolake_version": egolake.__version__,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "rows": {sheet.name: sheet.rows.num_rows for sheet in sheets},
        "table_versions": cohort.versions,
        "models": [asdict(model) for model in models],
        "extractors": extractors,
        "sha256": {
            file.name: hashlib.sha256(file.read_bytes()).hexdigest()
            for file in sorted(folder.iterdir())
        },
    }
    write("manifest.json", json.dumps(manifest, indent=2) + "\n")


def without_paths(setting: Any) -> Any:
    if isinstance(setting, dict):
        return {name: without_paths(value) for name, value in setting.items()}
    # Some settings take either a model's name or its folder.
    is_folder = isinstance(setting, str) and setting.startswith(("/", "~", "./", "../"))
    return HIDDEN_PATH if is_folder or isinstance(setting, Path) else setting


def _codebook(sheets: list[Sheet]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "table": sheet.name,
            "column": field.name,
            "spss_name": spss_name,
            "type": _type_name(field.type),
            "unit": sheet.units.get(field.name),
            "meaning": sheet.meanings[field.name],
            "n_missing": sheet.rows[field.name].null_count,
        }
        for sheet in sheets
        for field, spss_name in zip(
            sheet.rows.schema, spss_names(sheet.rows.column_names), strict=True
        )
    )


def _type_name(kind: pa.DataType) -> str:
    tests = {
        "text": pa.types.is_string,
        "integer": pa.types.is_integer,
        "number": pa.types.is_floating,
        "boolean": pa.types.is_boolean,
        "date": pa.types.is_date,
        "time": pa.types.is_timestamp,
    }
    return next(name for name, matches in tests.items() if matches(kind))
