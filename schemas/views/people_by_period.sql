/*
grain: participant and calendar day, week or month that was observed
meaning: How many different people a wearer met, and how many for the first time, on any observed day.
columns:
  participant_id: The wearer
  period: day, week or month
  first_day: The period's first day; a week starts on Monday
  n_days: Days in it with some observed time
  n_people: Different identified people met
  n_new: Those first met in this period; in the first period everyone is new
  n_recurring: Those also met in an earlier period
  n_unidentified: People who were counted in its interactions but not identified, and are not in `n_people`. One person can count in several interactions
*/
-- A person counts once a period, at the meeting that is their first ever or their first in the period.
WITH daily AS (
  SELECT participant_id, day,
    count_if(last_met IS NULL) AS n_new,
    count_if(last_met < day) AS back_this_day,
    count_if(last_met < trunc(day, 'week')) AS back_this_week,
    count_if(last_met < trunc(day, 'month')) AS back_this_month
  FROM (
    SELECT participant_id, day,
      lag(day) OVER (PARTITION BY participant_id, person_id ORDER BY day) AS last_met
    FROM encounters
  )
  GROUP BY participant_id, day
), unknown AS (
  SELECT participant_id, day, sum(n_unidentified) AS n_unidentified
  FROM interactions
  GROUP BY participant_id, day
), totals AS (
  SELECT participant_id, period, first_day,
    count(*) AS n_days,
    coalesce(sum(n_new), 0) AS n_new,
    coalesce(sum(n_back), 0) AS n_recurring,
    sum(CASE WHEN n_interactions = 0 THEN 0 ELSE n_unidentified END) AS n_unidentified
  FROM participant_days
  LEFT JOIN daily USING (participant_id, day)
  LEFT JOIN unknown USING (participant_id, day)
  LATERAL VIEW stack(3,
    'day', day, back_this_day,
    'week', trunc(day, 'week'), back_this_week,
    'month', trunc(day, 'month'), back_this_month
  ) AS period, first_day, n_back
  WHERE usable_hours > 0
  GROUP BY participant_id, period, first_day
)
SELECT participant_id, period, first_day, n_days,
  n_new + n_recurring AS n_people, n_new, n_recurring, n_unidentified
FROM totals
