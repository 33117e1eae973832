/*
grain: observed photo and five minutes of the clock that its time falls in
meaning: "`moments`, cut at every fifth minute."
columns:
  participant_id: The wearer
  day: Local day
  started_at: Start of the five minutes
  utc_offset_minutes: Add to a UTC time for the wearer's local time
  photo_id: The photo
  minutes: The part of its observed time that falls in them
  social_minutes: The same when it lies in an interaction, and otherwise 0
*/
WITH spans AS (
  SELECT *,
    unix_micros(taken_at) AS first_us,
    unix_micros(taken_at) + bigint(round(minutes * 6e7)) AS after_us
  FROM moments
), pieces AS (
  SELECT participant_id, day, timestamp_seconds(slot * 300) AS started_at, utc_offset_minutes,
    photo_id, interaction_id,
    (least(after_us, (slot + 1) * 300000000) - greatest(first_us, slot * 300000000)) / 6e7 AS minutes
  FROM spans
  LATERAL VIEW explode(sequence(floor(first_us / 3e8), floor((after_us - 1) / 3e8))) AS slot
  WHERE after_us > first_us
)
SELECT participant_id, day, started_at, utc_offset_minutes, photo_id, minutes,
  if(interaction_id IS NULL, 0D, minutes) AS social_minutes
FROM pieces
