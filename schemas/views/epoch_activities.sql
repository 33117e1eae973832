/*
grain: participant, five minutes of the clock and activity seen in them
meaning: "What `epochs` sums, for any activity by name."
columns:
  participant_id: The wearer
  day: Local day
  started_at: Start of the five minutes
  utc_offset_minutes: Add to a UTC time for the wearer's local time
  activity: The activity; NULL for observed time that nobody has named
  activity_group: eating, drinking, resting, sedentary or moving; NULL when the name has no group
  minutes: Observed minutes of it
  social_minutes: Those in an interaction
  outdoor_minutes: Those outdoors; NULL when the setting is not known
*/
SELECT participant_id, max(day) AS day, started_at,
  max(utc_offset_minutes) AS utc_offset_minutes, activity, activity_group,
  sum(minutes) AS minutes,
  sum(social_minutes) AS social_minutes,
  sum(minutes * int(answer = 'outdoors')) AS outdoor_minutes
FROM epoch_moments
LEFT JOIN (
  SELECT participant_id, photo_id, activity, activity_group FROM activities
) USING (participant_id, photo_id)
LEFT JOIN (
  SELECT participant_id, photo_id, answer FROM answers WHERE question = 'setting'
) USING (participant_id, photo_id)
GROUP BY participant_id, started_at, activity, activity_group
