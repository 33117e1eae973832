/*
grain: participant with a dated file
meaning: Signs of a wrong camera clock or time zone. A night worker also has a high `night_share`.
columns:
  participant_id: The wearer
  night_share: Share of the observed time between midnight and 05:00
  n_stray_days: Days in the future, or over two years from the cohort's median day
  n_outside_study: Files dated outside the participant's study dates, or by a clock that was reset
  looks_wrong: Whether `night_share` is over 0.15, or either count is above 0
*/
WITH nights AS (
  SELECT participant_id, sum(if(hour < 5, usable_hours, 0)) / sum(usable_hours) AS night_share
  FROM time_of_day
  GROUP BY participant_id
), usual AS (
  -- The median day; of two middle days, the later.
  SELECT min(unix_date(day)) AS usual_day
  FROM participant_days
  WHERE unix_date(day) >= (SELECT median(unix_date(day)) FROM participant_days)
), days AS (
  SELECT participant_id, count_if(
    day > date_add(current_date(), 1) OR abs(unix_date(day) - usual_day) > 730
  ) AS n_stray_days
  FROM participant_days
  CROSS JOIN usual
  GROUP BY participant_id
), outside AS (
  SELECT participant_id, n_files FROM file_flow WHERE status = 'outside_study'
)
SELECT participant_id, night_share,
  coalesce(days.n_stray_days, 0) AS n_stray_days,
  coalesce(n_files, 0) AS n_outside_study,
  coalesce(night_share > 0.15 OR days.n_stray_days > 0 OR n_files > 0, false) AS looks_wrong
FROM days LEFT JOIN nights USING (participant_id) FULL JOIN outside USING (participant_id)
