"""The groups that are compared, such as arms. The view `group_members` says who is in which."""

import unicodedata
from collections.abc import Iterator, Sequence

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.results.cohort import Cohort
from egolake.results.study_columns import headings

MOST_GROUPS = 12


def compared_groups(
    cohort: Cohort, names: Sequence[str] | None = None, option: str = ""
) -> pd.DataFrame:
    """Each participant's group under each column of participants.csv that `option` names.

    By default it takes the study's own columns with 2 to 12 groups, unless nobody shares a group.
    """
    own = headings(cohort.stored("participants"))
    columns = own | {"timezone": "timezone", "camera": "camera"}
    members = cohort.table("group_members").dropna(subset="study_column")
    groups = members.pivot(index="participant_id", columns="study_column", values="study_group")
    groups = groups.reindex(columns=list(columns))
    if names is None:
        most = (groups.count() - 1).clip(upper=MOST_GROUPS)
        return groups[[name for name in own if 2 <= groups[name].nunique() <= most[name]]]
    known = {_plain(each): name for name, heading in columns.items() for each in (name, heading)}
    if unknown := [name for name in names if _plain(name) not in known]:
        raise EgolakeError(
            f"{option} names {unknown[0]}, but participants.csv has {', '.join(columns.values())}."
        )
    return groups[list(dict.fromkeys(known[_plain(name)] for name in names))]


def by_group(
    rows: pd.DataFrame, groups: pd.DataFrame
) -> Iterator[tuple[str, str | None, pd.DataFrame]]:
    """Each column, each of its groups (None for a blank cell), and the rows of its members.

    Rows that name the `camera` that took them are also grouped by that.
    """
    columns = {name: rows["participant_id"].map(groups[name]) for name in groups}
    for name, values in (columns | dict(rows.filter(["camera"]))).items():
        for group, own in rows.groupby(values, dropna=False):
            yield name, None if pd.isna(group) else group, own


def matching(rows: pd.DataFrame, **values: str | None) -> pd.DataFrame:
    """The rows with these values. With `study_column=None`, they are the whole cohort's."""
    for name, value in values.items():
        rows = rows[rows[name].isna() if pd.isna(value) else rows[name] == value]
    return rows


def _plain(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFC", heading).casefold().split())
