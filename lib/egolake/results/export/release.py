"""A frozen release: the results, with all that is needed to say how they were made."""

import hashlib
import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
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
from egolake.results.export.methods import methods
from egolake.results.export.sheets import Sheet, release_sheets
from egolake.results.export.spss import spss_names, write_spss
from egolake.results.export.text import as_csv
from egolake.results.outputs import output_folder
from egolake.results.provenance import models_used
from egolake.results.validation.check import validate
from egolake.results.validation.printing import to_json
from egolake.results.validation.statement import statement

HIDDEN_PATH = "(a local path)"


def write_release(cohort: Cohort, out: str | Path) -> Path:
    """The folder appears whole or not at all."""
    lake = cohort.lake
    folder = output_folder(out, lake)
    if folder.exists() and any(folder.iterdir()):
        raise EgolakeError(
            f"{folder} is not empty, and a release is never overwritten; name a new folder."
        )
    # No run or erasure may fall between two of the tables.
    with lake.steady():
        if lake.is_half_updated():
            raise EgolakeError(
                "The lake is half-updated, so its tables may disagree; repeat the `egolake run` "
                "or `egolake erase` that was cut short, then export."
            )
        folder.parent.mkdir(parents=True, exist_ok=True)
        with lake.draft(folder) as draft:
            _write_files(cohort.pinned(), draft)
            lake.note_output("export", folder)
            draft.replace(folder)
    return folder


def _write_files(cohort: Cohort, folder: Path) -> None:
    def write(name: str, text: str) -> None:
        (folder / name).write_text(text, "utf-8", newline="")

    settings, extractors = cohort.lake.last_settings(Settings), cohort.lake.extractors()
    models = models_used(cohort, settings)
    counts, codebook = {}, []
    for sheet in release_sheets(cohort):
        write(f"{sheet.name}.csv", as_csv(to_pandas(sheet.rows)))
        pq.write_table(sheet.rows, folder / f"{sheet.name}.parquet")
        write_spss(sheet, folder / f"{sheet.name}.sav")
        counts[sheet.name] = sheet.rows.num_rows
        codebook += _codebook(sheet)
    write("codebook.csv", as_csv(pd.DataFrame(codebook)))
    shareable = to_jsonable_python(without_paths(settings.model_dump()))
    write("settings.yaml", yaml.safe_dump(shareable, sort_keys=False, allow_unicode=True))
    validation = validate(cohort, settings)
    write("validation.json", to_json(validation))
    write("methods.md", methods(cohort, settings, models, statement(validation)))
    manifest = {
        "egolake_version": egolake.__version__,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "rows": counts,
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


def _codebook(sheet: Sheet) -> list[dict[str, Any]]:
    return [
        {
            "table": sheet.name,
            "column": field.name,
            "spss_name": spss_name,
            "type": _type_name(field.type),
            "unit": sheet.units.get(field.name),
            "meaning": sheet.meanings[field.name],
            "n_missing": sheet.rows[field.name].null_count,
        }
        for field, spss_name in zip(
            sheet.rows.schema, spss_names(sheet.rows.column_names), strict=True
        )
    ]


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
