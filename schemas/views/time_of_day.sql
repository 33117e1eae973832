/*
grain: participant and local hour that was observed
meaning: Social contact by hour of the day, over all observed time.
columns:
  participant_id: The wearer
  hour: Hour on the wearer's clock, 0 to 23
  usable_hours: Observed hours that fell in this hour of the day
  social_minutes: Minutes of interaction that fell in it
  minutes_per_hour: Social minutes per usable hour
*/
SELECT participant_id,
  int(pmod(floor((unix_seconds(started_at) / 60 + utc_offset_minutes) / 60), 24)) AS hour,
  sum(minutes) / 60 AS usable_hours,
  sum(social_minutes) AS social_minutes,
  60 * (sum(social_minutes) / sum(minutes)) AS minutes_per_hour
FROM epoch_moments
GROUP BY ALL
