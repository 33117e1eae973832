/*
grain: participant, epoch and activity observed in it
meaning: Minutes of each activity in each epoch. `epochs` has only the main activity and the groups.
columns:
  participant_id: The wearer
  day: Local day
  started_at: Start of the epoch
  utc_offset_minutes: Add to a UTC time for the wearer's local time
  activity: The activity; NULL for observed time that nobody has named
  activity_group: eating, drinking, resting, sedentary or moving; NULL when the name has no group
  minutes: Observed minutes of the activity
  social_minutes: Of the observed minutes, those in an interaction
  outdoor_minutes: The minutes outdoors; NULL when the setting is not known
  accompanied_minutes: Observed minutes with a companion, but outside interactions
  among_others_minutes: Observed minutes with only strangers near
  alone_minutes: Observed minutes with nobody near
*/
SELECT participant_id, max(day) AS day, started_at,
  max(utc_offset_minutes) AS utc_offset_minutes, activity, activity_group,
  sum(minutes) AS minutes,
  sum(social_minutes) AS social_minutes,
  sum(minutes * int(answer = 'outdoors')) AS outdoor_minutes,
  sum(accompanied_minutes) AS accompanied_minutes,
  sum(among_others_minutes) AS among_others_minutes,
  sum(alone_minutes) AS alone_minutes
FROM epoch_moments
LEFT JOIN (
  SELECT participant_id, photo_id, activity, activity_group FROM activities
) USING (participant_id, photo_id)
LEFT JOIN (
  SELECT participant_id, photo_id, answer FROM answers WHERE question = 'setting'
) USING (participant_id, photo_id)
GROUP BY participant_id, started_at, activity, activity_group
