/*
grain: participant
meaning: How often and how long each participant interacts, and how much of that is formal, over
  the days in `counted_days`.
columns:
  participant_id: The wearer
  n_days: The days that these figures come from. They are the valid days or, if there is none, every observed day
  is_provisional: True when no day was valid, so that the figures come from short days
  n_interactions: Interactions on those days; NULL when nothing was observed
  f_formal: Formal interactions per day. An interaction is formal at a place of work or study, such as
    in a meeting
  f_informal: Informal interactions per day, such as a meal with friends
  a_formal: Share of the interactions that were formal, 0 to 1, also called the social trend; NULL
    without an interaction
  a_informal: Share of the interactions that were informal, 0 to 1; NULL without an interaction
  diversity: How evenly the interactions are split between formal and informal, from 0.5 (all of one
    kind) to 1 (half of each). It is half the exponential of the Shannon entropy of the two shares
  mean_minutes: Mean length of an interaction, in minutes
  median_minutes: Median length of an interaction, in minutes
  sd_minutes: Standard deviation of the length, in minutes; NULL for a single interaction
*/
WITH totals AS (
  SELECT participant_id,
    int(count(DISTINCT day)) AS n_days,
    NOT bool_or(is_valid) AS is_provisional,
    count(interaction_id) AS n_interactions,
    count_if(category = 'formal') AS n_formal,
    count_if(category = 'informal') AS n_informal,
    avg(minutes) AS mean_minutes,
    median(minutes) AS median_minutes,
    stddev(minutes) AS sd_minutes
  FROM counted_days LEFT JOIN interactions USING (participant_id, day)
  GROUP BY participant_id
)
SELECT participant_id,
  coalesce(totals.n_days, 0) AS n_days,
  totals.is_provisional,
  totals.n_interactions,
  totals.n_formal / totals.n_days AS f_formal,
  totals.n_informal / totals.n_days AS f_informal,
  try_divide(totals.n_formal, totals.n_interactions) AS a_formal,
  try_divide(totals.n_informal, totals.n_interactions) AS a_informal,
  diversity_of(totals.n_formal, totals.n_informal) AS diversity,
  totals.mean_minutes,
  totals.median_minutes,
  totals.sd_minutes
FROM (SELECT participant_id FROM participants) FULL JOIN totals USING (participant_id)
