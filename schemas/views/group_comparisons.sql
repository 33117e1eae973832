/*
grain: group of `group_members` and measure
meaning: Group means of `participant_measures` with 95% t intervals. Each participant counts once.
columns:
  study_column: The column of participants.csv; NULL for the whole cohort
  study_group: As in `group_members`; NULL for those whose cell is blank
  measure: As in `participant_measures`
  n: Participants in the group who have the measure
  n_missing: Participants in the group who lack it, such as those with no valid day
  mean: Mean of the participants' figures
  sd: Their standard deviation; NULL for fewer than two
  ci_low: Lower end of the mean's 95% interval, at least 0; NULL for fewer than two
  ci_high: Upper end of that interval, at most the measure's maximum
*/
WITH totals AS (
  SELECT study_column, study_group, measure, highest,
    count(figure) AS n,
    count_if(figure IS NULL) AS n_missing,
    avg(figure) AS mean,
    stddev(figure) AS sd
  FROM group_members JOIN participant_measures USING (participant_id)
  GROUP BY study_column, study_group, measure, highest
)
SELECT study_column, study_group, measure, n, n_missing, mean, sd,
  CASE WHEN n > 1 THEN greatest(mean - margin_95(sd, n), 0) END AS ci_low,
  CASE WHEN n > 1 THEN least(mean + margin_95(sd, n), highest) END AS ci_high
FROM totals
