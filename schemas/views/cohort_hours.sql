/*
grain: local hour that was observed
meaning: The cohort's social contact by hour of the day. Each participant counts once.
columns:
  hour: Hour on the wearers' clocks, 0 to 23
  n: Participants who were observed in it
  usable_hours: Their observed hours in it
  minutes_per_hour: Mean of their social minutes per usable hour
  ci_low: Lower end of the mean's 95% interval, at least 0; NULL for fewer than two
  ci_high: Upper end of that interval, at most 60
*/
SELECT hour, n, usable_hours, minutes_per_hour,
  CASE WHEN n > 1 THEN greatest(minutes_per_hour - margin_95(sd, n), 0) END AS ci_low,
  CASE WHEN n > 1 THEN least(minutes_per_hour + margin_95(sd, n), 60) END AS ci_high
FROM (
  SELECT hour, count(*) AS n, sum(usable_hours) AS usable_hours,
    avg(minutes_per_hour) AS minutes_per_hour, stddev(minutes_per_hour) AS sd
  FROM time_of_day
  GROUP BY hour
)
