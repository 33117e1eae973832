/*
grain: group of `group_members` and measure
meaning: Group means of `contact_rates` with 95% t intervals. Each participant counts once.
columns:
  study_column: The column, as it is headed; NULL for the whole cohort
  study_group: As in `group_members`; NULL for those whose cell is blank
  measure: minutes_per_hour, interactions_per_day, a_informal, mean_minutes, lifestyle_score or cohesion
  n: Participants in the group who have the measure
  n_missing: Participants in the group who lack it, such as those with no valid day
  mean: Mean of the participants' figures
  sd: Their standard deviation; NULL for fewer than two
  ci_low: Lower end of the mean's 95% interval, at least 0; NULL for fewer than two
  ci_high: Upper end of that interval, at most what the measure can be
*/
WITH totals AS (
  SELECT study_column, study_group, measure, highest,
    count(figure) AS n,
    count_if(figure IS NULL) AS n_missing,
    avg(figure) AS mean,
    stddev(figure) AS sd
  FROM group_members LEFT JOIN contact_rates USING (participant_id)
  LATERAL VIEW stack(6,
    'minutes_per_hour', minutes_per_hour, 60D,
    'interactions_per_day', interactions_per_day, double(NULL),
    'a_informal', a_informal, 1D,
    'mean_minutes', mean_minutes, double(NULL),
    'lifestyle_score', lifestyle_score, 1D,
    'cohesion', cohesion, 3D
  ) AS measure, figure, highest
  GROUP BY study_column, study_group, measure, highest
)
SELECT study_column, study_group, measure, n, n_missing, mean, sd,
  CASE WHEN n > 1 THEN greatest(mean - margin_95(sd, n), 0) END AS ci_low,
  CASE WHEN n > 1 THEN least(mean + margin_95(sd, n), highest) END AS ci_high
FROM totals
