/*
grain: day from which social patterns are computed
meaning: A participant's valid days or, when they have none, every day with some observed time.
columns:
  participant_id: The wearer
  day: Local day
  is_valid: False only for a participant who has no valid day
*/
SELECT participant_id, day, is_valid
FROM (
  SELECT participant_id, day, is_valid,
    bool_or(is_valid) OVER (PARTITION BY participant_id) AS has_valid_day
  FROM participant_days
  WHERE usable_hours > 0
)
WHERE is_valid OR NOT has_valid_day
