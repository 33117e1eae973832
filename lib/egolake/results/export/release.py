"""A frozen release: the results, with all that is needed to say how they were made."""

import hashlib
import json
import logging
from collections.abc import Collection
from dataclasses import asdict
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from pydantic_core import to_jsonable_python
from tqdm import tqdm

import egolake
from egolake.core.errors import EgolakeError
from egolake.lake.store import Lake
from egolake.nightly.freshness import check_freshness
from egolake.results.cohort import Cohort, to_pandas
from egolake.results.export.csv_file import as_csv
from egolake.results.export.methods import methods
from egolake.results.export.spss import spss_names, write_spss
from egolake.results.export.tables import ReleaseTable, release_tables
from egolake.results.findings import gather
from egolake.results.outputs import output_folder
from egolake.results.validation.printing import to_json
from egolake.results.waiting import waiting

HIDDEN_PATH = "(a local path)"
MAX_SPSS_ROWS = 10_000_000
"""An SPSS file is written from memory, in one piece."""
_CHECKED = ("moments", "activities", "answers", "daily_totals", "episodes", "people")
_TYPES = {
    "text": pa.types.is_string,
    "integer": pa.types.is_integer,
    "number": pa.types.is_floating,
    "boolean": pa.types.is_boolean,
    "date": pa.types.is_date,
    "time": pa.types.is_timestamp,
}

log = logging.getLogger(__name__)


def write_release(cohort: Cohort, out: str | Path, keep_columns: Collection[str] = ()) -> Path:
    """The folder appears whole or not at all.

    `keep_columns` are headings of participants.csv to include even if they identify people.
    """
    lake = cohort.lake
    folder = output_folder(out, lake)
    if folder.exists() and any(folder.iterdir()):
        raise EgolakeError(
            f"{folder} is not empty, and a release is never overwritten; name a new folder."
        )
    # No run or erasure may fall between two of the tables.
    with lake.consistent_read(), waiting("Writing the release"):
        freshness = check_freshness(lake)
        freshness.require("export")
        for sentence in freshness.unchecked:
            log.warning(sentence)
        _refuse_damage(lake)
        cohort = cohort.pinned().without_identifiers(keep_columns)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with lake.draft(folder) as draft:
            _write_files(cohort, draft)
            lake.record_output("export", folder)
            draft.replace(folder)
    if cohort.left_out:
        log.warning(
            "These columns of participants.csv could identify people, and were left out: "
            f"{', '.join(cohort.left_out.values())}. To keep one, list it under "
            "export.keep_columns in study.yaml, and pass --config."
        )
    return folder


def _write_files(cohort: Cohort, folder: Path) -> None:
    def write(name: str, text: str) -> None:
        (folder / name).write_text(text, "utf-8", newline="")

    findings = gather(cohort)
    counts, codebook = {}, []
    for table in release_tables(cohort):
        counts[table.name], entries = _write_table(table, folder)
        codebook += entries
    write("read_release.R", files(__package__).joinpath("read_release.R").read_text("utf-8"))
    write("codebook.csv", as_csv(pd.DataFrame(codebook)))
    shareable = to_jsonable_python(_without_paths(findings.settings.model_dump()))
    write("settings.yaml", yaml.safe_dump(shareable, sort_keys=False, allow_unicode=True))
    write("validation.json", to_json(findings.validation))
    write("methods.md", methods(findings))
    manifest = {
        "egolake_version": egolake.__version__,
        "exported_at": findings.read_at.isoformat(timespec="seconds"),
        "rows": counts,
        "epoch_seconds": cohort.epoch_seconds,
        "columns_left_out": list(cohort.left_out.values()),
        "table_versions": cohort.versions,
        "models": [asdict(model) for model in findings.models],
        "extractors": findings.extractors,
        "sha256": {file.name: _sha256(file) for file in sorted(folder.iterdir())},
    }
    write("manifest.json", json.dumps(manifest, indent=2) + "\n")


def _write_table(table: ReleaseTable, folder: Path) -> tuple[int, list[dict[str, Any]]]:
    """Returns its number of rows, and its entries in the codebook."""
    first = next(parts := iter(table.parts))
    n_rows, n_missing = 0, dict.fromkeys(first.column_names, 0)
    parquet_path = folder / f"{table.name}.parquet"
    with (
        (folder / f"{table.name}.csv").open("w", encoding="utf-8", newline="") as csv,
        pq.ParquetWriter(parquet_path, first.schema) as parquet,
        tqdm(desc=table.name, unit=" rows", disable=None, leave=False, delay=1) as bar,
    ):
        for rows in chain([first], parts):
            parquet.write_table(rows)
            csv.write(as_csv(to_pandas(rows), header=rows is first, for_r=True))
            n_rows += len(rows)
            n_missing = {name: count + rows[name].null_count for name, count in n_missing.items()}
            bar.update(len(rows))
    if n_rows <= MAX_SPSS_ROWS:
        with waiting(f"Writing {table.name}.sav"):
            write_spss(table, pq.read_table(parquet_path), folder / f"{table.name}.sav")
    else:
        log.warning(
            f"{table.name} has {n_rows:,} rows, too many for a .sav file; use its CSV file."
        )
    return n_rows, [
        {
            "table": table.name,
            "column": field.name,
            "spss_name": spss_name,
            "type": next(name for name, matches in _TYPES.items() if matches(field.type)),
            "unit": table.units.get(field.name),
            "meaning": table.meanings[field.name],
            "n_missing": n_missing[field.name],
        }
        for field, spss_name in zip(first.schema, spss_names(first.column_names), strict=True)
    ]


def _refuse_damage(lake: Lake) -> None:
    """The query engines read these tables without verifying the checksums of Parquet pages."""
    for name in _CHECKED:
        if lake.table(name).unreadable_files():
            raise EgolakeError(
                f"A file of the table {name} is damaged or missing; run `egolake maintain` and "
                "`egolake run`, then export."
            )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _without_paths(setting: Any) -> Any:
    if isinstance(setting, dict):
        return {name: _without_paths(value) for name, value in setting.items()}
    # Some settings take either a model's name or its folder.
    is_folder = isinstance(setting, str) and setting.startswith(("/", "~", "./", "../"))
    return HIDDEN_PATH if is_folder or isinstance(setting, Path) else setting
