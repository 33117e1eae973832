/*
grain: participant with a valid day
meaning: Each participant's latest week against their own baseline. A drop is a reason to look closer,
  and no diagnosis.
columns:
  participant_id: The wearer
  last_day: Their latest valid day
  n_baseline_days: Days in the baseline, which is their first 14 valid days, without any of the recent ones
  n_recent_days: Valid days among the seven calendar days that end on `last_day`
  baseline_minutes_per_hour: Social minutes per usable hour on the baseline days
  recent_minutes_per_hour: The same on the recent days
  ratio: The recent rate divided by the baseline rate; NULL when the baseline has no contact
  has_dropped: Whether recent contact is under half the baseline; NULL with under three days in either
*/
WITH days AS (
  SELECT participant_id, day, social_minutes, usable_hours,
    CASE
      WHEN datediff(max(day) OVER (PARTITION BY participant_id), day) < 7 THEN 'recent'
      WHEN row_number() OVER (PARTITION BY participant_id ORDER BY day) <= 14 THEN 'baseline'
    END AS phase
  FROM participant_days
  WHERE is_valid
), phases AS (
  SELECT participant_id,
    max(day) AS last_day,
    count_if(phase = 'baseline') AS n_baseline_days,
    count_if(phase = 'recent') AS n_recent_days,
    try_divide(
      sum(social_minutes) FILTER (WHERE phase = 'baseline'),
      sum(usable_hours) FILTER (WHERE phase = 'baseline')
    ) AS baseline_minutes_per_hour,
    try_divide(
      sum(social_minutes) FILTER (WHERE phase = 'recent'),
      sum(usable_hours) FILTER (WHERE phase = 'recent')
    ) AS recent_minutes_per_hour
  FROM days
  GROUP BY participant_id
)
SELECT *,
  try_divide(recent_minutes_per_hour, baseline_minutes_per_hour) AS ratio,
  CASE WHEN least(n_baseline_days, n_recent_days) >= 3
    THEN recent_minutes_per_hour < baseline_minutes_per_hour / 2
  END AS has_dropped
FROM phases
