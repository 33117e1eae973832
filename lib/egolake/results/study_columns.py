"""The study's own columns of participants.csv, which the lake stores in one map."""

from collections.abc import Collection, Iterable

import pandas as pd

# A leading zero marks a code, and more digits than these would be rounded.
_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?"
_NOT_GIVEN = r"(?i)n/?a|nan|[.-]"


def study_columns(participants: pd.DataFrame, taken: Iterable[str]) -> pd.DataFrame:
    """One DataFrame column for each of the study's columns, named by `column_names`."""
    texts = pd.DataFrame(list(participants["attributes"]), participants.index, dtype="string")
    columns = {
        name: _typed(texts[key].replace("", pd.NA))
        for key, name in column_names(participants, taken).items()
    }
    return pd.DataFrame(columns, participants.index)


def column_names(participants: pd.DataFrame, taken: Iterable[str]) -> dict[str, str]:
    """Each column's name, by its key in the map. A name that is already taken,
    in any letter case, gets `study_` in front."""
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


def without_keys(participants: pd.DataFrame, keys: Collection[str]) -> pd.DataFrame:
    """The same participants, as if participants.csv lacked these columns."""

    def kept(own: dict[str, str] | None) -> dict[str, str] | None:
        return own and {key: value for key, value in own.items() if key not in keys}

    maps = [name for name in ("attributes", "headings") if name in participants]
    return participants.assign(**{name: participants[name].map(kept) for name in maps})


def _typed(texts: pd.Series) -> pd.Series:
    """NA is missing among numbers. Among words it may be a code, such as North America."""
    cells = texts.mask(texts.str.fullmatch(_NOT_GIVEN, na=False))
    given = cells.dropna()
    if given.empty or not given.str.fullmatch(_NUMBER).all():
        return texts
    numbers = pd.to_numeric(cells)
    # Versions such as 1.1 and 1.10 are not one number.
    return numbers if numbers.nunique() == given.nunique() else texts
