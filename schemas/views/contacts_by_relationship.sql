/*
grain: participant with a valid day, and each relationship that anyone in the study has been given
meaning: Contacts and time by relationship, on valid days. They are NULL, not 0, for a participant
  who met people but for whom no relationship has been entered. The rows not_given and unidentified are always there.
columns:
  participant_id: The wearer
  relationship: As in `relationship_minutes`
  n_contacts: Different people met on valid days; NULL for unidentified
  minutes: Observed minutes with at least one of them
  minutes_per_day: The same per valid day
  minutes_per_hour: The same per usable hour
*/
WITH valid AS (
  SELECT participant_id, day, usable_hours FROM participant_days WHERE is_valid
), observed AS (
  SELECT participant_id, count(*) AS n_days, sum(usable_hours) AS hours
  FROM valid
  GROUP BY participant_id
), given AS (
  SELECT participant_id, relationship FROM people
  WHERE status = 'person' AND relationship IS NOT NULL
), words AS (
  SELECT DISTINCT relationship, true AS is_entered FROM given
  UNION ALL SELECT 'not_given', false
  UNION ALL SELECT 'unidentified', false
), met AS (
  SELECT participant_id, coalesce(relationship, 'not_given') AS relationship,
    count(DISTINCT person_id) AS n_contacts
  FROM encounters JOIN valid USING (participant_id, day)
  LEFT JOIN people USING (participant_id, person_id)
  GROUP BY participant_id, coalesce(relationship, 'not_given')
), spent AS (
  SELECT participant_id, relationship, sum(minutes) AS minutes
  FROM relationship_minutes JOIN valid USING (participant_id, day)
  GROUP BY participant_id, relationship
), wearers AS (
  SELECT participant_id, n_days, hours, n_given IS NOT NULL OR n_spent IS NULL AS is_known
  FROM observed
  LEFT JOIN (SELECT participant_id, count(*) AS n_given FROM given GROUP BY participant_id)
    USING (participant_id)
  LEFT JOIN (SELECT participant_id, count(*) AS n_spent FROM spent GROUP BY participant_id)
    USING (participant_id)
), totals AS (
  SELECT participant_id, relationship, n_days, hours,
    CASE WHEN (is_known OR NOT is_entered) AND relationship <> 'unidentified'
      THEN coalesce(n_contacts, 0)
    END AS n_contacts,
    CASE WHEN is_known OR NOT is_entered THEN coalesce(minutes, 0D) END AS minutes
  FROM wearers CROSS JOIN words
  LEFT JOIN met USING (participant_id, relationship)
  LEFT JOIN spent USING (participant_id, relationship)
)
SELECT participant_id, relationship, n_contacts, minutes,
  minutes / n_days AS minutes_per_day,
  try_divide(minutes, hours) AS minutes_per_hour
FROM totals
