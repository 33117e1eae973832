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
), clock AS (
  -- Where the clock changes between two days, both reach the same five minutes.
  SELECT participant_id, timestamp_seconds(slot * 300) AS started_at, max(day) AS day,
    max_by(if(slot * 300 < unix_seconds(worn_at), first_offset, last_offset), day) AS utc_offset
  FROM days
  LATERAL VIEW explode(sequence(
    floor((unix_date(day) * 1440L + 240 - first_offset) / 5),
    floor((unix_date(day) * 1440L + 240 - last_offset) / 5) + 287
  )) AS slot
  GROUP BY participant_id, slot
), seen AS (
  SELECT participant_id, started_at, max(day) AS day, max(utc_offset_minutes) AS utc_offset,
    round(sum(minutes), 9) AS observed_minutes,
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
  FROM epoch_activities
  GROUP BY participant_id, started_at
)
SELECT participant_id, coalesce(seen.day, clock.day) AS day, started_at,
  coalesce(seen.utc_offset, clock.utc_offset) AS utc_offset_minutes,
  coalesce(seen.observed_minutes, 0) AS observed_minutes,
  social_minutes, activity, eating_minutes, drinking_minutes, resting_minutes, sedentary_minutes,
  moving_minutes, screen_minutes, outdoor_minutes
FROM clock FULL JOIN seen USING (participant_id, started_at)
