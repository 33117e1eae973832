/*
grain: participant and local hour that was observed
meaning: Social contact by hour of the day, added up over all observed days.
columns:
  participant_id: The wearer
  hour: Hour on the wearer's clock, 0 to 23
  usable_hours: Observed hours that fell in this hour of the day
  social_minutes: Minutes of interaction that fell in it
  minutes_per_hour: Social minutes per usable hour
  accompanied_minutes: Observed minutes with a companion, but outside interactions
  among_others_minutes: Observed minutes with only strangers near
  alone_minutes: Observed minutes with nobody near
*/
SELECT participant_id, hour,
  sum(minutes) / 60 AS usable_hours,
  sum(social_minutes) AS social_minutes,
  60 * (sum(social_minutes) / sum(minutes)) AS minutes_per_hour,
  sum(accompanied_minutes) AS accompanied_minutes,
  sum(among_others_minutes) AS among_others_minutes,
  sum(alone_minutes) AS alone_minutes
FROM hourly_totals
GROUP BY participant_id, hour
