/*
grain: participant with a valid day
meaning: Each participant's summary measures, from valid days only.
columns:
  participant_id: The wearer
  n_valid_days: Valid days
  usable_hours: Observed hours on those days
  social_minutes: Minutes of interaction on those days
  minutes_per_hour: Social minutes per usable hour, on valid days
  interactions_per_day: Interactions per valid day
  a_informal: Share of the interactions that were informal; NULL without an interaction
  mean_minutes: Mean length of an interaction, in minutes
  lifestyle_score: Mean of the valid days' lifestyle scores; NULL without one
  cohesion: Mean cohesion of the valid days' interactions, 0 to 3; NULL without one
  accompanied_minutes: Minutes on those days with a companion, but outside interactions
  among_others_minutes: Minutes on those days with only strangers near
  alone_minutes: Minutes on those days with nobody near
*/
WITH daily AS (
  SELECT participant_id, day,
    count(*) AS n_listed,
    count_if(category = 'informal') AS n_informal,
    sum(minutes) AS minutes,
    count(cohesion) AS n_scored,
    sum(cohesion) AS cohesion_total
  FROM interactions
  GROUP BY participant_id, day
)
SELECT participant_id,
  count(*) AS n_valid_days,
  sum(usable_hours) AS usable_hours,
  sum(social_minutes) AS social_minutes,
  try_divide(sum(social_minutes), sum(usable_hours)) AS minutes_per_hour,
  avg(n_interactions) AS interactions_per_day,
  sum(n_informal) / sum(n_listed) AS a_informal,
  sum(minutes) / sum(n_listed) AS mean_minutes,
  avg(lifestyle_score) AS lifestyle_score,
  try_divide(sum(cohesion_total), sum(n_scored)) AS cohesion,
  sum(accompanied_minutes) AS accompanied_minutes,
  sum(among_others_minutes) AS among_others_minutes,
  sum(alone_minutes) AS alone_minutes
FROM participant_days LEFT JOIN daily USING (participant_id, day)
WHERE is_valid
GROUP BY participant_id
