"""Reads `--series FILE`: a CSV with a row for each step of each labelled series."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.core.spreadsheets import Sheet, read_sheet
from egolake.training.examples import Example

KEYS = ("series_id", "participant_id", "step", "label")
LARGEST_VALUE = 1e6


def read_series(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    sheet = read_sheet(path, [*KEYS, *required], optional)
    if not len(sheet):
        raise EgolakeError(f"{path} has a header but no rows.")
    return sheet


def signal(
    sheet: Sheet,
    column: str,
    required: bool = False,
    within: tuple[float, float] = (-LARGEST_VALUE, LARGEST_VALUE),
) -> np.ndarray:
    values = sheet.numbers(column, within=within)
    if required and (missing := values.isna()).any():
        raise sheet.error(
            missing.idxmax(), f"{column} is empty or NaN; leave out a step that was not measured"
        )
    return values.to_numpy(np.float32)[:, None]


def labelled_series(
    sheet: Sheet, features: Mapping[str, np.ndarray], labels: Mapping[str, int]
) -> Iterator[Example]:
    """The same examples whatever the order of the rows. Participants may reuse a series' id."""
    rows = pd.DataFrame(
        {
            "participant_id": sheet.text("participant_id", required=True),
            "series_id": sheet.text("series_id", required=True),
            "step": sheet.numbers("step", required=True),
            "label": sheet.choices("label", labels, required=True).astype(int),
            "position": np.arange(len(sheet)),
        }
    ).sort_values(["participant_id", "series_id", "step"], kind="stable")
    continues = rows.duplicated(["participant_id", "series_id"])
    for column, is_wrong, problem in (
        ("step", rows["step"].diff() == 0, "has this step twice"),
        ("label", rows["label"].diff() != 0, "has two labels"),
    ):
        if (wrong := continues & is_wrong).any():
            line = wrong.idxmax()
            raise sheet.error(line, f"{column}: series {rows.at[line, 'series_id']} {problem}")
    for steps in np.split(rows.to_records(), np.flatnonzero(~continues)[1:]):
        series = {name: values[steps["position"]] for name, values in features.items()}
        yield Example(steps["participant_id"][0], series, int(steps["label"][0]))
