/*
grain: valid day with no interaction
meaning: Valid days on which no interaction was found. The wearer need not have been alone.
columns:
  participant_id: The wearer
  day: Local day
  usable_hours: Observed hours
  accompanied_minutes: Observed minutes with a companion, but outside interactions
  among_others_minutes: Observed minutes with only strangers near
  alone_minutes: Observed minutes with nobody near
*/
SELECT participant_id, day, usable_hours, accompanied_minutes, among_others_minutes, alone_minutes
FROM participant_days
WHERE is_valid AND n_interactions = 0
