"""The study's own groups, such as arms, from the view `group_members`."""

from collections.abc import Sequence

import pandas as pd

from egolake.core.errors import EgolakeError
from egolake.results.study_columns import headings

MOST_GROUPS = 12


def study_groups(participants: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    """Each participant's group under each of the study's own columns; missing for a blank cell."""
    own = members[members["study_column"].isin(headings(participants))]
    groups = own.pivot(index="participant_id", columns="study_column", values="study_group")
    columns = [name for name in headings(participants) if name in groups]
    return groups.reindex(index=participants["participant_id"], columns=columns)


def compared(
    participants: pd.DataFrame, members: pd.DataFrame, names: Sequence[str] = ()
) -> pd.DataFrame:
    """The named columns of `study_groups`.

    With none named, it takes each column that has 2 to 12 groups, unless nobody shares a group.
    """
    groups = study_groups(participants, members)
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


def members_of(groups: pd.Series) -> dict[str | None, pd.Index]:
    """The index of each group's members. None stands for a blank cell."""
    by_group = groups.groupby(groups, dropna=False)
    return {None if pd.isna(name) else name: own.index for name, own in by_group}
