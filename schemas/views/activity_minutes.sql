/*
grain: day with known activities, and each activity that occurs in the study
meaning: Observed minutes of each activity, by social context. An activity that the day did not have
  gets 0 minutes.
columns:
  participant_id: The wearer
  day: Local day
  activity: The activity, from a label if there is one, and otherwise from the model
  activity_group: eating, drinking, resting, sedentary or moving; NULL when the name has no group
  minutes: Observed minutes of the activity
  social_minutes: Of the observed minutes, those in an interaction
  alone_minutes: Observed minutes with nobody near
  accompanied_minutes: Observed minutes with a companion, but outside interactions
  among_others_minutes: Observed minutes with only strangers near
*/
WITH seen AS (
  SELECT *, answer AS activity FROM daily_totals WHERE question = 'activity'
), names AS (
  SELECT activity, max(activity_group) AS activity_group FROM seen GROUP BY activity
), days AS (
  SELECT participant_id, day, 0 * max(alone_minutes) AS zero_if_known
  FROM seen
  GROUP BY participant_id, day
)
SELECT participant_id, day, activity, names.activity_group,
  coalesce(minutes, 0) AS minutes,
  coalesce(social_minutes, 0) AS social_minutes,
  coalesce(alone_minutes, zero_if_known) AS alone_minutes,
  coalesce(accompanied_minutes, zero_if_known) AS accompanied_minutes,
  coalesce(among_others_minutes, zero_if_known) AS among_others_minutes
FROM days CROSS JOIN names LEFT JOIN seen USING (participant_id, day, activity)
