/*
grain: day with a named activity, and activity that occurs in the study
meaning: Observed minutes of each activity, with others and alone; 0 where the day had none of it.
columns:
  participant_id: The wearer
  day: Local day
  activity: The activity, as a coder or else the model named it
  activity_group: eating, drinking, resting, sedentary or moving; NULL when the name has no group
  minutes: Observed minutes of it
  social_minutes: Those in an interaction
  alone_minutes: The rest
*/
WITH seen AS (
  SELECT participant_id, day, activity,
    sum(minutes) AS minutes,
    sum(minutes) FILTER (WHERE interaction_id IS NOT NULL) AS social_minutes,
    sum(minutes) FILTER (WHERE interaction_id IS NULL) AS alone_minutes
  FROM moments JOIN (
    SELECT participant_id, photo_id, activity FROM activities
  ) USING (participant_id, photo_id)
  GROUP BY participant_id, day, activity
), names AS (
  SELECT activity, max(activity_group) AS activity_group FROM activities GROUP BY activity
)
SELECT participant_id, day, activity, activity_group,
  coalesce(minutes, 0) AS minutes,
  coalesce(social_minutes, 0) AS social_minutes,
  coalesce(alone_minutes, 0) AS alone_minutes
FROM (SELECT DISTINCT participant_id, day FROM seen)
CROSS JOIN names
LEFT JOIN seen USING (participant_id, day, activity)
