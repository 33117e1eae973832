/*
grain: participant and calendar week with a valid day
meaning: Social contact week by week, from valid days.
columns:
  participant_id: The wearer
  week: The week's Monday
  study_week: 1 for the week of the participant's first valid day
  n_valid_days: Valid days in the week
  interactions_per_day: Interactions per valid day
  minutes_per_hour: Social minutes per usable hour
  change: The change in `minutes_per_hour` since the week before; NULL when that week has no valid day
*/
WITH weeks AS (
  SELECT participant_id, trunc(day, 'week') AS week,
    count(*) AS n_valid_days,
    avg(n_interactions) AS interactions_per_day,
    try_divide(sum(social_minutes), sum(usable_hours)) AS minutes_per_hour
  FROM participant_days
  WHERE is_valid
  GROUP BY ALL
)
SELECT participant_id, week,
  datediff(week, min(week) OVER in_order) DIV 7 + 1 AS study_week,
  n_valid_days, interactions_per_day, minutes_per_hour,
  CASE WHEN datediff(week, lag(week) OVER in_order) = 7
    THEN minutes_per_hour - lag(minutes_per_hour) OVER in_order
  END AS change
FROM weeks
WINDOW in_order AS (PARTITION BY participant_id ORDER BY week)
