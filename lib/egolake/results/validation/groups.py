"""The view `group_members`, for the study's own columns, without Spark."""

from collections.abc import Sequence

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.results.study_columns import headings

MOST_GROUPS = 12
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:[.,][0-9]+)?"
_NO_NUMBER = ("na", "n/a", "nan", ".", "-")


def study_groups(participants: pd.DataFrame) -> pd.DataFrame:
    """Each participant's group under each column; missing for a blank cell."""
    cells = pd.DataFrame(
        list(participants["attributes"]), participants["participant_id"], dtype="string"
    )
    groups = {name: _grouped(column.replace("", pd.NA)) for name, column in cells.items()}
    return pd.DataFrame(groups, cells.index)


def compared(participants: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The named columns or, with none named, each that has a few groups, one of them shared."""
    groups = study_groups(participants)
    if not names:
        counts = groups.nunique()
        return groups.loc[:, counts.between(2, MOST_GROUPS) & (counts < groups.count())]
    typed = headings(participants)
    known = {each.casefold(): name for name in groups for each in (name, typed[name])}
    # Results are always given by camera.
    wanted = [name for name in names if name.casefold() != "camera"]
    if unknown := [name for name in wanted if name.casefold() not in known]:
        own = ", ".join(typed[name] for name in groups) or "none"
        raise EgolakeError(
            f"participants.csv has no column {unknown[0]} to compare by; its own are: {own}."
        )
    return groups[list(dict.fromkeys(known[name.casefold()] for name in wanted))]


def _grouped(cells: pd.Series) -> pd.Series:
    written = cells[cells.str.fullmatch(_NUMBER, na=False)]
    numbers = written.str.replace(",", ".").astype(float)
    is_quantity = cells.drop(written.index).dropna().str.lower().isin(_NO_NUMBER).all() and (
        numbers.nunique() > max(2, min(MOST_GROUPS, len(numbers) / 2))
    )
    if not is_quantity:
        return cells
    cut = numbers[(numbers <= numbers.median()) & (numbers < numbers.max())].max()
    text = written[numbers == cut].max()
    sides = (numbers > cut).map({False: f"{text} or less", True: f"over {text}"})
    return sides.reindex(cells.index).astype("string")
