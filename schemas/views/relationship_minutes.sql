/*
grain: participant, day and relationship with some time
meaning: Time in interactions, by what the others are to the wearer, on any day. An hour with three
  friends is 60 minutes with friends. An hour with a friend and a carer counts for both.
columns:
  participant_id: The wearer
  day: Local day
  relationship: As in `people`; not_given for people who have none; unidentified for time with nobody who was identified
  minutes: Observed minutes with at least one such person
  n_interactions: Interactions with such time
  n_contacts: Different people; NULL for unidentified
*/
-- Each encounter is a range of its interaction's observed minutes. So that overlaps count once, it
-- adds only the part after the end of all earlier ranges.
WITH ranges AS (
  SELECT participant_id, day, interaction_id, person_id,
    coalesce(relationship, 'not_given') AS relationship,
    coalesce(minutes_before, 0D) AS first_minute,
    coalesce(minutes_before, 0D) + minutes AS last_minute
  FROM encounters LEFT JOIN people USING (participant_id, person_id)
), added AS (
  SELECT participant_id, day, interaction_id, person_id, relationship,
    greatest(0D, last_minute - greatest(first_minute, max(last_minute) OVER (
      PARTITION BY participant_id, interaction_id, relationship ORDER BY first_minute, person_id
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ))) AS minutes,
    greatest(0D, last_minute - greatest(first_minute, max(last_minute) OVER (
      PARTITION BY participant_id, interaction_id ORDER BY first_minute, person_id
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ))) AS with_anyone
  FROM ranges
), left_over AS (
  SELECT participant_id, day, minutes - coalesce(identified, 0D) AS minutes
  FROM interactions LEFT JOIN (
    SELECT participant_id, interaction_id, sum(with_anyone) AS identified
    FROM added
    GROUP BY participant_id, interaction_id
  ) USING (participant_id, interaction_id)
)
SELECT participant_id, day, relationship,
  sum(minutes) AS minutes,
  count(DISTINCT interaction_id) AS n_interactions,
  count(DISTINCT person_id) AS n_contacts
FROM added
GROUP BY participant_id, day, relationship
UNION ALL
SELECT participant_id, day, 'unidentified', sum(minutes), count(*), bigint(NULL)
FROM left_over
WHERE minutes > 0.001D
GROUP BY participant_id, day
