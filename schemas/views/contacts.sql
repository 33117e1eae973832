/*
grain: participant and person ever met
meaning: Everyone whom a wearer interacted with, on any day, valid or not.
columns:
  participant_id: The wearer
  person_id: The person, within this wearer only
  contact_rank: 1 for the person met most often; ties go to the longer time together
  n_interactions: Interactions in which they took part
  days_met: Days on which they met
  minutes_together: Observed minutes together, as in `encounters`
  first_day: Day of their first interaction
  last_day: Day of their latest interaction
  relationship: What they are to the wearer, as in `people`; NULL if nobody has entered it
*/
SELECT participant_id, person_id,
  row_number() OVER (
    PARTITION BY participant_id ORDER BY count(*) DESC, sum(minutes) DESC, person_id
  ) AS contact_rank,
  count(*) AS n_interactions,
  count(DISTINCT day) AS days_met,
  sum(minutes) AS minutes_together,
  min(day) AS first_day,
  max(day) AS last_day,
  max(relationship) AS relationship
FROM encounters LEFT JOIN people USING (participant_id, person_id)
GROUP BY participant_id, person_id
