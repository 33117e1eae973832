/*
grain: participant with a valid day
meaning: How many different people a wearer interacted with, on valid days. People marked as
  strangers are left out. A network's size grows with the days observed; `people_per_day` does not.
columns:
  participant_id: The wearer
  network_size: Different identified people whom they interacted with on valid days, without those marked stranger
  n_recurring: Those of `network_size` who were met on two or more valid days
  people_per_day: The mean number of different people met on a valid day, without strangers
  n_unidentified: People who were counted in the valid days' interactions but not identified, and are not in `network_size`. One person can count in several interactions
*/
WITH valid AS (
  SELECT participant_id, day FROM participant_days WHERE is_valid
), met AS (
  SELECT participant_id, count(*) AS network_size, count_if(days > 1) AS n_recurring,
    sum(days) AS person_days
  FROM (
    SELECT participant_id, person_id, count(DISTINCT day) AS days
    FROM encounters JOIN valid USING (participant_id, day)
    LEFT JOIN people USING (participant_id, person_id)
    WHERE relationship IS NULL OR relationship <> 'stranger'
    GROUP BY participant_id, person_id
  )
  GROUP BY participant_id
), observed AS (
  SELECT participant_id, count(DISTINCT day) AS n_days,
    sum(CASE WHEN interaction_id IS NULL THEN 0 ELSE n_unidentified END) AS n_unidentified
  FROM valid LEFT JOIN interactions USING (participant_id, day)
  GROUP BY participant_id
)
SELECT participant_id,
  coalesce(network_size, 0) AS network_size,
  coalesce(n_recurring, 0) AS n_recurring,
  coalesce(person_days, 0) / n_days AS people_per_day,
  n_unidentified
FROM observed LEFT JOIN met USING (participant_id)
