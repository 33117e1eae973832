/*
grain: participant, epoch and person with whom the wearer interacted in it
meaning: Who was there in each epoch. People whose faces were never seen have no row.
columns:
  participant_id: The wearer
  day: Local day
  started_at: Start of the epoch
  person_id: The person, as in `people`
  minutes: Observed minutes together that fall in the epoch
*/
SELECT participant_id, max(m.day) AS day, m.started_at, person_id, sum(m.minutes) AS minutes
FROM epoch_moments m JOIN encounters e USING (participant_id, interaction_id)
WHERE m.interaction_id IS NOT NULL AND taken_at BETWEEN e.started_at AND e.ended_at
GROUP BY participant_id, m.started_at, person_id
