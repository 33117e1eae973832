"""The study's own columns of participants.csv, which the lake stores in one map."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import pandas as pd

# A leading zero marks a code, and more digits than these would be rounded.
_NUMBER = r"-?(0|[1-9][0-9]{0,14})([.,][0-9]+)?"
# If every comma stands like this, it may separate thousands. `group_members` has the same rule.
_THOUSANDS = r"-?[1-9][0-9]?[0-9]?,[0-9][0-9][0-9]"
_NOT_GIVEN = r"(?i)n/?a|nan|[.-]"


class StudyColumn(NamedTuple):
    """One of those columns, with a value for each participant: a number or text."""

    key: str
    """Its key in the map `attributes`."""
    meaning: str
    values: pd.Series


def study_columns(participants: pd.DataFrame, taken: Collection[str]) -> dict[str, StudyColumn]:
    """By the name that each gets in a table whose other columns are `taken`."""
    found: dict[str, StudyColumn] = {}
    for key, heading in headings(participants).items():
        column = StudyColumn(
            key, f"{heading}, from participants.csv", _typed(cells(participants, key))
        )
        found[free_name(key, [*taken, *found])] = column
    return found


def free_name(name: str, taken: Iterable[str]) -> str:
    """A study's own name gets `study_` in front if it is taken, in any letter case."""
    used = {each.casefold() for each in taken}
    while name.casefold() in used:
        name = f"study_{name}"
    return name


def headings(participants: pd.DataFrame) -> dict[str, str]:
    """Each column's heading as it was typed, by its key."""
    typed = {key: text for each in participants["headings"].dropna() for key, text in each.items()}
    return {key: key for each in participants["attributes"] for key in each} | typed


def cells(participants: pd.DataFrame, key: str) -> pd.Series:
    """A column's text. A blank cell is missing."""
    return pd.Series([own.get(key) or None for own in participants["attributes"]], dtype="string")


def without_keys(participants: pd.DataFrame, keys: Collection[str]) -> pd.DataFrame:
    """The same participants, as if participants.csv lacked these columns."""

    def kept(own: dict[str, str] | None) -> dict[str, str] | None:
        return own and {key: value for key, value in own.items() if key not in keys}

    maps = participants[["attributes", "headings"]].map(kept)
    return participants.assign(**maps)


def _typed(texts: pd.Series) -> pd.Series:
    """NA is missing among numbers. Among words it may be a code, such as North America."""
    given = texts.mask(texts.str.fullmatch(_NOT_GIVEN, na=False))
    if not given.count() or not given.dropna().str.fullmatch(_NUMBER).all():
        return texts
    commas = given[given.str.contains(",", na=False)]
    if len(commas) and commas.str.fullmatch(_THOUSANDS).all():
        return texts
    numbers = pd.to_numeric(given.str.replace(",", "."))
    # Versions such as 1.1 and 1.10 are not one number.
    return numbers if numbers.nunique() == given.nunique() else texts
