/*
grain: day on which a question was answered, and each answer to it that occurs in the study
meaning: Observed minutes indoors and outdoors, at each place, and with each answer to the study's
  own questions, by social context. An answer that the day did not have gets 0 minutes.
columns:
  participant_id: The wearer
  day: Local day
  question: setting, place, or the name of one of the study's questions
  answer: The answer, from a label if there is one, and otherwise from the model
  minutes: Observed minutes with that answer
  social_minutes: Of the observed minutes, those in an interaction
  alone_minutes: Observed minutes with nobody near
  accompanied_minutes: Observed minutes with a companion, but outside interactions
  among_others_minutes: Observed minutes with only strangers near
*/
WITH seen AS (
  SELECT * FROM daily_totals WHERE question <> 'activity'
), days AS (
  SELECT participant_id, day, question, 0 * max(alone_minutes) AS zero_if_known
  FROM seen
  GROUP BY participant_id, day, question
)
SELECT participant_id, day, question, answer,
  coalesce(minutes, 0) AS minutes,
  coalesce(social_minutes, 0) AS social_minutes,
  coalesce(alone_minutes, zero_if_known) AS alone_minutes,
  coalesce(accompanied_minutes, zero_if_known) AS accompanied_minutes,
  coalesce(among_others_minutes, zero_if_known) AS among_others_minutes
FROM days
JOIN (SELECT DISTINCT question, answer FROM seen) USING (question)
LEFT JOIN seen USING (participant_id, day, question, answer)
