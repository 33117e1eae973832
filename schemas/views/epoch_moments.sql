/*
grain: observed photo and epoch that its time falls in
meaning: The table `moments`, with each photo's time divided among the epochs that it overlaps. The other epoch views add these up.
columns:
  participant_id: The wearer
  day: Local day
  started_at: Start of the epoch
  utc_offset_minutes: Add to a UTC time for the wearer's local time
  photo_id: The photo
  minutes: The part of the photo's observed time that falls in the epoch
  social_minutes: Of the observed minutes, those in an interaction
  accompanied_minutes: Observed minutes with a companion, but outside interactions
  among_others_minutes: Observed minutes with only strangers near
  alone_minutes: Observed minutes with nobody near
  taken_at: When the photo was taken
  interaction_id: As in `interactions`; NULL outside an interaction
*/
WITH spans AS (
  SELECT *,
    unix_micros(taken_at) AS first_us,
    unix_micros(taken_at) + bigint(floor(minutes * 6e7 + 0.5D)) AS after_us,
    epoch_seconds() * 1000000 AS epoch_us
  FROM moments
), pieces AS (
  SELECT participant_id, day, timestamp_micros(slot * epoch_us) AS started_at, utc_offset_minutes,
    photo_id, taken_at, interaction_id, social_context,
    (least(after_us, (slot + 1) * epoch_us) - greatest(first_us, slot * epoch_us)) / 6e7 AS minutes
  FROM spans
  LATERAL VIEW explode(sequence(floor(first_us / epoch_us), floor((after_us - 1) / epoch_us))) AS slot
  WHERE after_us > first_us
)
SELECT participant_id, day, started_at, utc_offset_minutes, photo_id, minutes,
  if(interaction_id IS NULL, 0D, minutes) AS social_minutes,
  minutes * int(social_context = 'accompanied') AS accompanied_minutes,
  minutes * int(social_context = 'among_others') AS among_others_minutes,
  minutes * int(social_context = 'alone') AS alone_minutes,
  taken_at, interaction_id
FROM pieces
