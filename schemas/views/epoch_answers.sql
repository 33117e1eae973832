/*
grain: participant, epoch, and answer to a question that was observed in it
meaning: Minutes with each answer in each epoch. `epochs` has only the answer with the most time.
columns:
  participant_id: The wearer
  day: Local day
  started_at: Start of the epoch
  question: setting, place, or the name of one of the study's questions
  answer: The answer, from a label if there is one, and otherwise from the model
  minutes: Observed minutes with that answer
*/
SELECT participant_id, max(day) AS day, started_at, question, answer, sum(minutes) AS minutes
FROM epoch_moments
JOIN (SELECT participant_id, photo_id, question, answer FROM answers) USING (participant_id, photo_id)
GROUP BY participant_id, started_at, question, answer
