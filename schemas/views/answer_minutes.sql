/*
grain: day on which a question was answered, and answer to it that occurs in the study
meaning: Observed minutes indoors and outdoors, and of each answer to the study's own questions; 0
  where the day had none of it.
columns:
  participant_id: The wearer
  day: Local day
  question: setting, or the name of one of the study's questions
  answer: The answer, as a coder or else the model gave it
  minutes: Observed minutes with that answer
  social_minutes: Those in an interaction
  alone_minutes: The rest
*/
WITH seen AS (
  SELECT participant_id, day, question, answer,
    sum(minutes) AS minutes,
    sum(minutes) FILTER (WHERE interaction_id IS NOT NULL) AS social_minutes,
    sum(minutes) FILTER (WHERE interaction_id IS NULL) AS alone_minutes
  FROM moments JOIN (
    SELECT participant_id, photo_id, question, answer FROM answers
  ) USING (participant_id, photo_id)
  GROUP BY participant_id, day, question, answer
)
SELECT participant_id, day, question, answer,
  coalesce(minutes, 0) AS minutes,
  coalesce(social_minutes, 0) AS social_minutes,
  coalesce(alone_minutes, 0) AS alone_minutes
FROM (SELECT DISTINCT participant_id, day, question FROM seen)
JOIN (SELECT DISTINCT question, answer FROM answers) USING (question)
LEFT JOIN seen USING (participant_id, day, question, answer)
