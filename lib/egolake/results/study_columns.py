"""The study's own columns of participants.csv, which the lake stores in one map."""

from collections.abc import Iterable

import pandas as pd

# A leading zero marks a code, and more digits than these would be rounded.
_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?"


def study_columns(participants: pd.DataFrame, taken: Iterable[str]) -> pd.DataFrame:
    """One column for each. A name that is taken, in any letter case, gets `study_` in front."""
    texts = pd.DataFrame(list(participants["attributes"]), participants.index, dtype="string")
    used = {name.casefold() for name in taken}
    columns = {}
    for heading, values in texts.items():
        name = str(heading)
        while name.casefold() in used:
            name = f"study_{name}"
        used.add(name.casefold())
        columns[name] = _typed(values.replace("", pd.NA))
    return pd.DataFrame(columns, participants.index)


def _typed(texts: pd.Series) -> pd.Series:
    given = texts.dropna()
    if given.empty or not given.str.fullmatch(_NUMBER).all():
        return texts
    numbers = pd.to_numeric(texts)
    # Versions such as 1.1 and 1.10 are not one number.
    return numbers if numbers.nunique() == given.nunique() else texts
