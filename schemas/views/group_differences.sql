/*
grain: pair of groups and measure, for each column with at most 12 groups
meaning: Differences between the means of `group_comparisons`, with Welch's 95% intervals, which
  are not adjusted for the number of comparisons.
columns:
  study_column: The column of participants.csv
  measure: As in `group_comparisons`
  study_group: The group whose name comes later in alphabetical order
  reference_group: The group whose name comes earlier
  n: Participants in `study_group` who have the measure
  n_reference: The same in `reference_group`
  difference: The mean of `study_group` minus that of `reference_group`
  ci_low: Lower end of its 95% interval; NULL when a group has fewer than two, or neither varies
  ci_high: Upper end of that interval
*/
WITH means AS (
  SELECT study_column, measure, study_group, n, mean, sd * sd / nullif(n, 0) AS variance,
    count(*) OVER (PARTITION BY study_column, measure) AS n_groups
  FROM group_comparisons
  WHERE study_group IS NOT NULL
), compared AS (
  SELECT * FROM means WHERE n_groups <= 12 AND n > 0
), pairs AS (
  SELECT study_column, measure, a.study_group, b.study_group AS reference_group,
    a.n, b.n AS n_reference, a.mean - b.mean AS difference, a.variance + b.variance AS variance,
    try_divide(
      pow(a.variance + b.variance, 2),
      try_divide(pow(a.variance, 2), a.n - 1) + try_divide(pow(b.variance, 2), b.n - 1)
    ) AS freedom,
    CASE
      WHEN startswith(measure, 'minutes_per_hour') THEN 60
      WHEN measure IN ('a_informal', 'lifestyle_score') THEN 1
      WHEN measure = 'cohesion' THEN 3
    END AS widest
  FROM compared a JOIN compared b USING (study_column, measure)
  WHERE a.study_group > b.study_group
), margins AS (
  SELECT *, margin_95(sqrt(variance * (freedom + 1)), round(freedom + 1, 9)) AS margin FROM pairs
)
SELECT study_column, measure, study_group, reference_group, n, n_reference, difference,
  CASE WHEN margin IS NOT NULL THEN greatest(difference - margin, -widest) END AS ci_low,
  CASE WHEN margin IS NOT NULL THEN least(difference + margin, widest) END AS ci_high
FROM margins
