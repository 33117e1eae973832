"""The study's own columns of participants.csv, which the lake stores in one map."""

from collections.abc import Iterable

import pandas as pd

# A leading zero marks a code, and more digits than these would be rounded.
_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?"


def study_columns(participants: pd.DataFrame, taken: Iterable[str]) -> pd.DataFrame:
    """One column for each, named by `column_names`."""
    texts = pd.DataFrame(list(participants["attributes"]), participants.index, dtype="string")
    columns = {
        name: _typed(texts[key].replace("", pd.NA))
        for key, name in column_names(participants, taken).items()
    }
    return pd.DataFrame(columns, participants.index)


def column_names(participants: pd.DataFrame, taken: Iterable[str]) -> dict[str, str]:
    """By key in the map. A name that is taken, in any letter case, gets `study_` in front."""
    used = {name.casefold() for name in taken}
    names = {}
    for key in headings(participants):
        name = key
        while name.casefold() in used:
            name = f"study_{name}"
        used.add(name.casefold())
        names[key] = name
    return names


def headings(participants: pd.DataFrame) -> dict[str, str]:
    """Each column's heading as it was typed, by key in the map."""
    maps = participants.reindex(columns=["headings"])["headings"].dropna()
    typed = {key: heading for each in maps for key, heading in each.items()}
    return {key: key for each in participants["attributes"] for key in each} | typed


def _typed(texts: pd.Series) -> pd.Series:
    given = texts.dropna()
    if given.empty or not given.str.fullmatch(_NUMBER).all():
        return texts
    numbers = pd.to_numeric(texts)
    # Versions such as 1.1 and 1.10 are not one number.
    return numbers if numbers.nunique() == given.nunique() else texts
