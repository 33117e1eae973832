/*
grain: participant, and activity or answer to a question
meaning: Observed minutes a day, with others and alone, over `counted_days`.
columns:
  participant_id: The wearer
  question: activity, setting, or the name of one of the study's questions
  answer: The activity's name, indoors or outdoors, or the answer
  n_days: Counted days on which the question was answered
  is_provisional: True when no day was valid, so that the figures rest on short days
  minutes_per_day: Mean observed minutes with this answer
  social_minutes_per_day: Those in an interaction
  alone_minutes_per_day: The rest
  share: This answer's share of the time for which the question was answered
*/
WITH daily AS (
  SELECT participant_id, day, 'activity' AS question, activity AS answer,
    minutes, social_minutes, alone_minutes
  FROM activity_minutes
  UNION ALL
  SELECT participant_id, day, question, answer, minutes, social_minutes, alone_minutes
  FROM answer_minutes
), means AS (
  SELECT participant_id, question, answer,
    count(*) AS n_days,
    NOT bool_or(is_valid) AS is_provisional,
    avg(minutes) AS minutes_per_day,
    avg(social_minutes) AS social_minutes_per_day,
    avg(alone_minutes) AS alone_minutes_per_day
  FROM daily JOIN counted_days USING (participant_id, day)
  GROUP BY participant_id, question, answer
)
SELECT *,
  try_divide(
    minutes_per_day, sum(minutes_per_day) OVER (PARTITION BY participant_id, question)
  ) AS share
FROM means
