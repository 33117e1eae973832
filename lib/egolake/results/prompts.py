"""What happened in the minutes before each row of a file of survey prompts."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from egolake.core.errors import EgolakeError

MAX_MINUTES = 7 * 24 * 60

# A time on the wearer's clock gets the offset of the wear period that is nearest to it.
_LOCAL_ENDS = """
SELECT prompt, participant_id, at_us - 60000000L * min_by(utc_offset_minutes, struct(
  greatest(unix_micros(started_at) - at_us + 60000000L * utc_offset_minutes,
    at_us - unix_micros(ended_at) - 60000000L * utc_offset_minutes), started_at
)) AS end_us
FROM prompt_times JOIN wear_periods USING (participant_id)
GROUP BY prompt, participant_id, at_us
"""
_UTC_ENDS = "SELECT prompt, participant_id, at_us AS end_us FROM prompt_times"
# Photos and windows are matched by the hour, so that no prompt is compared with every photo.
_SEEN = """
WITH ends AS ({ends}), windows AS (
  SELECT *, end_us - :length_us AS start_us FROM ends
  LATERAL VIEW explode(sequence(
    floor((end_us - :length_us - :longest_us) / 36e8), floor(end_us / 36e8)
  )) AS utc_hour
), photos AS (
  SELECT *, unix_micros(taken_at) AS first_us, floor(unix_micros(taken_at) / 36e8) AS utc_hour,
    unix_micros(taken_at) + bigint(round(minutes * 6e7)) AS after_us
  FROM moments
), seen AS (
  SELECT prompt, participant_id, photo_id, taken_at, interaction_id, social_context,
    (least(after_us, end_us) - greatest(first_us, start_us)) / 6e7 AS minutes
  FROM photos JOIN windows USING (participant_id, utc_hour)
  WHERE least(after_us, end_us) > greatest(first_us, start_us)
)
"""
_COMPANY = """
SELECT prompt, round(sum(seen.minutes), 9) AS observed_minutes,
  round(sum(seen.minutes * int(interaction_id IS NOT NULL)), 9) AS social_minutes,
  round(sum(seen.minutes * int(social_context = 'accompanied')), 9) AS accompanied_minutes,
  round(sum(seen.minutes * int(social_context = 'among_others')), 9) AS among_others_minutes,
  round(sum(seen.minutes * int(social_context = 'alone')), 9) AS alone_minutes,
  count(DISTINCT interaction_id) AS n_interactions, coalesce(max(n_people), 0) AS n_people
FROM seen LEFT JOIN interactions USING (participant_id, interaction_id)
GROUP BY prompt
"""
_PEOPLE = """
SELECT prompt, listagg(person_id, ' ') WITHIN GROUP (ORDER BY person_id) AS person_ids
FROM (
  SELECT DISTINCT prompt, person_id FROM seen JOIN encounters USING (participant_id, interaction_id)
  WHERE taken_at BETWEEN started_at AND ended_at
)
GROUP BY prompt
"""
_MAIN_ANSWERS = """
SELECT prompt, question, max_by(answer, struct(round(minutes, 6), answer)) AS answer
FROM (
  SELECT prompt, question, answer, sum(minutes) AS minutes
  FROM seen JOIN (
    SELECT participant_id, photo_id, 'activity' AS question, activity AS answer FROM activities
    UNION ALL SELECT participant_id, photo_id, question, answer FROM answers
  ) USING (participant_id, photo_id)
  GROUP BY prompt, question, answer
)
GROUP BY prompt, question
"""


def prompt_times(prompts: pa.Table, time_column: str | None) -> pa.Table:
    """Each `prompt`'s number, participant and time, which is local unless it has a time zone."""
    if "participant_id" not in prompts.column_names:
        raise EgolakeError("The file of prompts needs a column participant_id.")
    times = prompts[_time_column(prompts, time_column)]
    columns = np.arange(len(prompts)), prompts["participant_id"], times.cast(pa.int64())
    return pa.table([*columns, times], ["prompt", "participant_id", "at_us", "at"])


def minutes_before(
    sql: Callable[..., pd.DataFrame], times: pa.Table, minutes: float
) -> pd.DataFrame:
    """A row for each prompt, in their order. `sql` knows the times as the table `prompt_times`."""
    if not 0 < minutes <= MAX_MINUTES:
        raise EgolakeError(f"The minutes before a prompt must be over 0 and at most {MAX_MINUTES}.")
    longest = sql("SELECT coalesce(max(minutes), 0) AS minutes FROM moments")["minutes"][0]
    lengths = {"length_us": round(minutes * 6e7), "longest_us": round(float(longest) * 6e7)}
    seen = _SEEN.format(ends=_UTC_ENDS if times["at"].type.tz else _LOCAL_ENDS)
    company, people, answers = (
        sql(seen + query, **lengths) for query in (_COMPANY, _PEOPLE, _MAIN_ANSWERS)
    )
    # Every question of the study gets a column, whether or not these minutes hold an answer.
    asked = sql("SELECT DISTINCT question FROM daily_totals ORDER BY question")["question"]
    main = answers.pivot(index="prompt", columns="question", values="answer").reindex(columns=asked)
    parts = [company.set_index("prompt"), people.set_index("prompt"), main.astype(object)]
    found = pd.concat([part.reindex(range(len(times))) for part in parts], axis=1)
    return found.fillna({"observed_minutes": 0}).rename_axis(index=None, columns=None)


def _time_column(prompts: pa.Table, chosen: str | None) -> str:
    times = [field.name for field in prompts.schema if pa.types.is_timestamp(field.type)]
    if not times:
        raise EgolakeError("The file of prompts has no column of times such as 2025-03-03 13:02.")
    if chosen is None and len(times) == 1:
        return times[0]
    wanted = [name for name in times if chosen and _letters(name) == _letters(chosen)]
    if not wanted:
        raise EgolakeError(
            f"Name the column of the prompts' times with --time: {', '.join(times)}."
        )
    return wanted[0]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
