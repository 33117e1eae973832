/*
grain: participant and epoch of a day with some observed time
meaning: The whole day in epochs of five minutes, or of `--epoch-seconds`. Time that was not
  observed is NULL, never 0. Each of the study's own questions adds a column with its main answer.
columns:
  participant_id: The wearer
  day: Local day
  started_at: Start of the epoch
  utc_offset_minutes: Add to a UTC time for the wearer's local time
  observed_minutes: Observed time, from 0 to the epoch's length
  social_minutes: Observed time in an interaction; NULL when nothing was observed
  activity: The activity with the most time; NULL when none is named
  eating_minutes: Time in activities of the group eating; NULL when no activity has a group
  drinking_minutes: The same for drinking
  resting_minutes: The same for resting
  sedentary_minutes: The same for sedentary activities
  moving_minutes: The same for moving
  screen_minutes: Time in the activity screen, which is also sedentary; NULL when none is named
  outdoor_minutes: Time outdoors; NULL when the setting is not known
  accompanied_minutes: Time with a companion, but outside interactions
  among_others_minutes: Time with only strangers near
  alone_minutes: Time with nobody near
  social_context: interacting, accompanied, among_others or alone, whichever has the most time
  n_people: The head count of the largest interaction that falls in the epoch; 0 with none
  person_ids: The recognised people with whom the wearer interacted, separated by spaces
  place: The answer to the question `place` with the most time
*/
WITH worn AS (
  SELECT participant_id, day, min(started_at) AS worn_at, max(ended_at) AS worn_until,
    min_by(utc_offset_minutes, started_at) AS first_offset,
    max_by(utc_offset_minutes, started_at) AS last_offset
  FROM wear_periods
  GROUP BY participant_id, day
), day_starts AS (
  SELECT participant_id,
    int(substr(day_starts_at, 1, 2)) * 60 + int(substr(day_starts_at, 4, 2)) AS minute_of_day
  FROM participants
), days AS (
  SELECT *, unix_date(day) * 1440L + coalesce(minute_of_day, 240) AS start_minute,
    epoch_seconds() * 1e6 AS epoch_us
  FROM worn LEFT JOIN day_starts USING (participant_id)
), every_epoch AS (
  -- Where the clock is changed, two days can share an epoch. The later day gets it.
  SELECT participant_id, timestamp_seconds(slot * epoch_seconds()) AS started_at, max(day) AS day,
    max_by(if(slot * epoch_seconds() < unix_seconds(worn_at), first_offset, last_offset), day)
      AS utc_offset_minutes
  FROM days
  LATERAL VIEW explode(sequence(
    floor(least((start_minute - first_offset) * 6e7, unix_micros(worn_at)) / epoch_us),
    ceil(greatest((start_minute + 1440 - last_offset) * 6e7, unix_micros(worn_until)) / epoch_us) - 1
  )) AS slot
  GROUP BY participant_id, slot
), by_activity AS (
  SELECT participant_id, started_at, activity, activity_group,
    max(day) AS day, max(utc_offset_minutes) AS utc_offset_minutes,
    sum(minutes) AS minutes, sum(social_minutes) AS social_minutes,
    sum(accompanied_minutes) AS accompanied_minutes,
    sum(among_others_minutes) AS among_others_minutes, sum(alone_minutes) AS alone_minutes
  FROM epoch_moments
  LEFT JOIN (
    SELECT participant_id, photo_id, activity, activity_group FROM activities
  ) USING (participant_id, photo_id)
  GROUP BY participant_id, started_at, activity, activity_group
), observed AS (
  SELECT participant_id, started_at, max(day) AS day, max(utc_offset_minutes) AS utc_offset_minutes,
    round(sum(minutes), 9) AS minutes,
    round(sum(social_minutes), 9) AS social_minutes,
    max_by(activity, struct(if(activity IS NULL, NULL, round(minutes, 6)), activity)) AS activity,
    round(sum(minutes * int(activity_group = 'eating')), 9) AS eating_minutes,
    round(sum(minutes * int(activity_group = 'drinking')), 9) AS drinking_minutes,
    round(sum(minutes * int(activity_group = 'resting')), 9) AS resting_minutes,
    round(sum(minutes * int(activity_group = 'sedentary')), 9) AS sedentary_minutes,
    round(sum(minutes * int(activity_group = 'moving')), 9) AS moving_minutes,
    round(sum(minutes * int(activity = 'screen')), 9) AS screen_minutes,
    round(sum(accompanied_minutes), 9) AS accompanied_minutes,
    round(sum(among_others_minutes), 9) AS among_others_minutes,
    round(sum(alone_minutes), 9) AS alone_minutes
  FROM by_activity
  GROUP BY participant_id, started_at
), head_counts AS (
  SELECT participant_id, m.started_at, max(n_people) AS most_people
  FROM epoch_moments m JOIN interactions USING (participant_id, interaction_id)
  WHERE m.interaction_id IS NOT NULL
  GROUP BY participant_id, m.started_at
), recognised AS (
  SELECT participant_id, started_at,
    listagg(person_id, ' ') WITHIN GROUP (ORDER BY person_id) AS person_ids
  FROM epoch_people
  GROUP BY participant_id, started_at
), places AS (
  SELECT participant_id, started_at,
    round(sum(if(question = 'setting', minutes * int(answer = 'outdoors'), NULL)), 9)
      AS outdoor_minutes,
    max_by(answer, struct(round(minutes, 6), answer)) FILTER (WHERE question = 'place') AS place
  FROM epoch_answers
  WHERE question IN ('setting', 'place')
  GROUP BY participant_id, started_at
)
SELECT participant_id, coalesce(o.day, e.day) AS day, started_at,
  coalesce(o.utc_offset_minutes, e.utc_offset_minutes) AS utc_offset_minutes,
  coalesce(minutes, 0) AS observed_minutes, social_minutes,
  activity, eating_minutes, drinking_minutes, resting_minutes, sedentary_minutes, moving_minutes,
  screen_minutes, outdoor_minutes, accompanied_minutes, among_others_minutes, alone_minutes,
  -- A tie goes to the more social context.
  CASE
    WHEN alone_minutes IS NULL THEN NULL
    WHEN social_minutes >= greatest(accompanied_minutes, among_others_minutes, alone_minutes)
      THEN 'interacting'
    WHEN accompanied_minutes >= greatest(among_others_minutes, alone_minutes) THEN 'accompanied'
    WHEN among_others_minutes >= alone_minutes THEN 'among_others'
    ELSE 'alone'
  END AS social_context,
  CASE WHEN minutes > 0 THEN coalesce(most_people, 0) END AS n_people,
  person_ids, place
FROM every_epoch e
LEFT JOIN observed o USING (participant_id, started_at)
LEFT JOIN head_counts USING (participant_id, started_at)
LEFT JOIN recognised USING (participant_id, started_at)
LEFT JOIN places USING (participant_id, started_at)
