/*
grain: participant and person whom they met on a day of `counted_days`
meaning: The figures of `social_patterns`, for the interactions in which one person took part.
columns:
  participant_id: The wearer
  person_id: The person, within this wearer only
  n_days: The wearer's valid days or, if there is none, every observed day, whether or not they met
  days_met: Those of `n_days` on which they met
  n_interactions: Their interactions on those days
  f_formal: Formal interactions with this person, such as work meetings, per day of `n_days`
  f_informal: Informal interactions with this person, per day of `n_days`
  a_formal: Share of the interactions with this person that were formal, 0 to 1
  a_informal: Share of the interactions with this person that were informal, 0 to 1
  diversity: How evenly the interactions are split between formal and informal, from 0.5 (all of one
    kind) to 1 (half of each). It is half the exponential of the Shannon entropy of the two shares
  mean_minutes: Mean length of those interactions, in minutes
  sd_minutes: Standard deviation of the length, in minutes; NULL for a single interaction
  f_formal_when_met: Formal interactions per day on which they met
  f_informal_when_met: Informal interactions per day on which they met
  median_minutes: Median length of those interactions, in minutes
*/
WITH days AS (
  SELECT participant_id, day, count(*) OVER (PARTITION BY participant_id) AS n_days
  FROM counted_days
), totals AS (
  SELECT participant_id, person_id, n_days,
    count(DISTINCT day) AS days_met,
    count(*) AS n_interactions,
    count_if(category = 'formal') AS n_formal,
    count_if(category = 'informal') AS n_informal,
    avg(interactions.minutes) AS mean_minutes,
    median(interactions.minutes) AS median_minutes,
    stddev(interactions.minutes) AS sd_minutes
  FROM days
  JOIN interactions USING (participant_id, day)
  JOIN encounters USING (participant_id, day, interaction_id)
  GROUP BY participant_id, person_id, n_days
)
SELECT participant_id, person_id, n_days, days_met, n_interactions,
  n_formal / n_days AS f_formal,
  n_informal / n_days AS f_informal,
  n_formal / n_interactions AS a_formal,
  n_informal / n_interactions AS a_informal,
  diversity_of(n_formal, n_informal) AS diversity,
  mean_minutes, sd_minutes,
  n_formal / days_met AS f_formal_when_met,
  n_informal / days_met AS f_informal_when_met,
  median_minutes
FROM totals
