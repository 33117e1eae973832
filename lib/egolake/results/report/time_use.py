"""Minutes a day of each activity, and of each answer to a question."""

from dataclasses import dataclass

import pandas as pd

from egolake.results.report.charts import Row, Rows, scale_from_zero
from egolake.results.report.social_contexts import COLUMNS
from egolake.results.wording import number

_TITLES = {"activity": "Activities", "place": "Places", "setting": "Indoors and outdoors"}
_MINUTES = ["minutes_per_day", *(f"{column}_per_day" for column in COLUMNS.values())]


@dataclass(frozen=True)
class TimeUse:
    """One chart: the minutes of each answer to a question, by social context."""

    question: str
    title: str
    n_participants: int
    minutes: Rows


def time_use(rows: pd.DataFrame) -> list[TimeUse]:
    """The means of these rows of the view `time_use`. The built-in questions come first."""
    asked = set(rows["question"])
    questions = [*(name for name in _TITLES if name in asked), *sorted(asked - set(_TITLES))]
    return [_answers(question, rows[rows["question"] == question]) for question in questions]


def _answers(question: str, rows: pd.DataFrame) -> TimeUse:
    means = rows.groupby("answer")[_MINUTES].mean().astype(float).fillna(0)
    means = means.sort_values("minutes_per_day", ascending=False, kind="stable")
    if question == "activity":
        means = means[means["minutes_per_day"] > 0]
    bars = [
        Row(answer.replace("_", " "), 18, (total, by_context), value=number(total))
        for answer, total, *by_context in means.itertuples(name=None)
    ]
    return TimeUse(
        question,
        _TITLES.get(question, question),
        rows["participant_id"].nunique(),
        Rows(scale_from_zero(means["minutes_per_day"]), bars),
    )
