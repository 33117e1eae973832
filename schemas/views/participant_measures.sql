/*
grain: participant and measure
meaning: The figures on which groups are compared, from valid days.
columns:
  participant_id: The wearer
  measure: >-
    A column of `contact_rates` (minutes_per_hour, interactions_per_day, a_informal, mean_minutes,
    lifestyle_score, cohesion) or of `network_sizes` (network_size, people_per_day). For each
    relationship in use, two of `contacts_by_relationship`, such as minutes_per_hour_with_friend and contacts_friend
  figure: The participant's value; NULL if they lack it
  highest: The most that the measure can be; NULL if it has no limit
*/
WITH everyone AS (
  SELECT participant_id FROM participants
), words AS (
  SELECT DISTINCT relationship FROM people WHERE status = 'person' AND relationship IS NOT NULL
)
SELECT participant_id, measure, figure, highest
FROM everyone
LEFT JOIN contact_rates USING (participant_id)
LEFT JOIN network_sizes USING (participant_id)
LATERAL VIEW stack(8,
  'minutes_per_hour', minutes_per_hour, 60D,
  'interactions_per_day', interactions_per_day, double(NULL),
  'a_informal', a_informal, 1D,
  'mean_minutes', mean_minutes, double(NULL),
  'lifestyle_score', lifestyle_score, 1D,
  'cohesion', cohesion, 3D,
  'network_size', double(network_size), double(NULL),
  'people_per_day', people_per_day, double(NULL)
) AS measure, figure, highest
UNION ALL
SELECT participant_id, measure, figure, highest
FROM everyone CROSS JOIN words
LEFT JOIN contacts_by_relationship USING (participant_id, relationship)
LATERAL VIEW stack(2,
  'minutes_per_hour_with_' || relationship, minutes_per_hour, 60D,
  'contacts_' || relationship, double(n_contacts), double(NULL)
) AS measure, figure, highest
