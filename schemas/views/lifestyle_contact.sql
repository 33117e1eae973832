/*
grain: participant with a lifestyle score on a valid day
meaning: The association between a participant's daily lifestyle score and their daily social contact.
columns:
  participant_id: The wearer
  n_days: Valid days with a score
  lifestyle_score: Their mean score, from 0 (unhealthy) to 1 (healthy)
  lifestyle_coverage: Their mean coverage, 0 to 1
  minutes_per_hour: Social minutes per usable hour on those days
  score_with_contact: Mean score on the days with an interaction
  score_without_contact: Mean score on the days with none
  correlation: Pearson's r of a day's score and its minutes per hour; NULL for under three days or no variation
*/
SELECT participant_id,
  count(*) AS n_days,
  avg(score) AS lifestyle_score,
  avg(lifestyle_coverage) AS lifestyle_coverage,
  sum(social_minutes) / sum(usable_hours) AS minutes_per_hour,
  avg(score) FILTER (WHERE n_interactions > 0) AS score_with_contact,
  avg(score) FILTER (WHERE n_interactions = 0) AS score_without_contact,
  CASE WHEN count(*) >= 3
    THEN try_divide(covar_samp(score, rate), stddev(score) * stddev(rate))
  END AS correlation
FROM (
  SELECT *, lifestyle_score AS score, social_minutes / usable_hours AS rate
  FROM participant_days
  WHERE is_valid AND usable_hours > 0 AND lifestyle_score IS NOT NULL
)
GROUP BY participant_id
