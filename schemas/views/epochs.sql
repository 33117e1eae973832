/*
grain: participant and five minutes of a day with some observed time
meaning: The whole day, from 04:00 to 04:00. Alone is 0 social minutes, and not observed is NULL.
columns:
  participant_id: The wearer
  day: Local day
  started_at: Start of the five minutes
  utc_offset_minutes: Add to a UTC time for the wearer's local time
  observed_minutes: Observed time, 0 to 5
  social_minutes: Observed time in an interaction; NULL when nothing was observed
  activity: The activity with the most time; NULL when none is named
  eating_minutes: Time in activities of the group eating; NULL when no activity has a group
  drinking_minutes: The same for drinking
  resting_minutes: The same for resting
  sedentary_minutes: The same for sedentary activities
  moving_minutes: The same for moving
  screen_minutes: Time in the activity screen, which is also sedentary; NULL when none is named
  outdoor_minutes: Time outdoors; NULL when the setting is not known
*/
WITH days AS (
  SELECT participant_id, day, min(started_at) AS worn_at,
    min_by(utc_offset_minutes, started_at) AS first_offset,
    max_by(utc_offset_minutes, started_at) AS last_offset
  FROM wear_periods
  GROUP BY participant_id, day
), pieces AS (
  SELECT participant_id, day, started_at, utc_offset_minutes,
    minutes, social_minutes, outdoor_minutes, activity, activity_group
  FROM epoch_activities
  UNION ALL
  -- The whole clock of each day, from 04:00. Where it is reset, two days can share an epoch.
  SELECT participant_id, day, timestamp_seconds(slot * 300),
    if(slot * 300 < unix_seconds(worn_at), first_offset, last_offset), NULL, NULL, NULL, NULL, NULL
  FROM days
  LATERAL VIEW explode(sequence(
    floor((unix_date(day) * 1440L + 240 - first_offset) / 5),
    floor((unix_date(day) * 1440L + 240 - last_offset) / 5) + 287
  )) AS slot
)
SELECT participant_id,
  coalesce(max(day) FILTER (WHERE minutes > 0), max(day)) AS day,
  started_at,
  coalesce(
    max(utc_offset_minutes) FILTER (WHERE minutes > 0), max_by(utc_offset_minutes, day)
  ) AS utc_offset_minutes,
  coalesce(round(sum(minutes), 9), 0) AS observed_minutes,
  round(sum(social_minutes), 9) AS social_minutes,
  max_by(activity, struct(round(minutes, 6), activity))
    FILTER (WHERE activity IS NOT NULL) AS activity,
  round(sum(minutes * int(activity_group = 'eating')), 9) AS eating_minutes,
  round(sum(minutes * int(activity_group = 'drinking')), 9) AS drinking_minutes,
  round(sum(minutes * int(activity_group = 'resting')), 9) AS resting_minutes,
  round(sum(minutes * int(activity_group = 'sedentary')), 9) AS sedentary_minutes,
  round(sum(minutes * int(activity_group = 'moving')), 9) AS moving_minutes,
  round(sum(minutes * int(activity = 'screen')), 9) AS screen_minutes,
  round(sum(outdoor_minutes), 9) AS outdoor_minutes
FROM pieces
GROUP BY participant_id, started_at
