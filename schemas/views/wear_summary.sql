/*
grain: participant, with or without photos
meaning: How much each participant was observed.
columns:
  participant_id: The wearer
  on_hold: Whether photos wait for the participant's own review
  n_photos: Photos, usable or not
  n_worn_days: Days with a photo
  n_valid_days: Days with at least `summary.valid_day_hours` of observed time
  usable_hours: Observed hours, on all days
  first_day: First day with a photo
  last_day: Latest day with a photo
*/
SELECT participant_id, on_hold,
  coalesce(sum(n_photos), 0) AS n_photos,
  count(day) AS n_worn_days,
  count_if(is_valid) AS n_valid_days,
  coalesce(sum(usable_hours), 0) AS usable_hours,
  min(day) AS first_day,
  max(day) AS last_day
FROM (SELECT participant_id, on_hold FROM participants)
LEFT JOIN participant_days USING (participant_id)
GROUP BY participant_id, on_hold
