/*
grain: participant, and activity or answer to a question
meaning: Mean observed minutes a day, by social context, over the days in `counted_days`.
columns:
  participant_id: The wearer
  question: activity, setting, place, or the name of one of the study's questions
  answer: The activity's name, or the answer to the question
  n_days: Counted days on which the question was answered
  is_provisional: True when no day was valid, so that the figures come from short days
  minutes_per_day: Mean observed minutes a day with this answer
  social_minutes_per_day: Mean minutes a day with this answer, in an interaction
  alone_minutes_per_day: Mean minutes a day with this answer, with nobody near
  share: This answer's share of the time for which the question was answered
  accompanied_minutes_per_day: Mean minutes a day with this answer, with a companion, but outside interactions
  among_others_minutes_per_day: Mean minutes a day with this answer, with only strangers near
*/
WITH daily AS (
  SELECT participant_id, day, 'activity' AS question, activity AS answer,
    minutes, social_minutes, alone_minutes, accompanied_minutes, among_others_minutes
  FROM activity_minutes
  UNION ALL
  SELECT participant_id, day, question, answer,
    minutes, social_minutes, alone_minutes, accompanied_minutes, among_others_minutes
  FROM answer_minutes
)
SELECT participant_id, question, answer,
  count(*) AS n_days,
  NOT bool_or(is_valid) AS is_provisional,
  avg(minutes) AS minutes_per_day,
  avg(social_minutes) AS social_minutes_per_day,
  avg(alone_minutes) AS alone_minutes_per_day,
  try_divide(avg(minutes), sum(avg(minutes)) OVER (PARTITION BY participant_id, question)) AS share,
  avg(accompanied_minutes) AS accompanied_minutes_per_day,
  avg(among_others_minutes) AS among_others_minutes_per_day
FROM daily JOIN counted_days USING (participant_id, day)
GROUP BY participant_id, question, answer
