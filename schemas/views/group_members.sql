/*
grain: participant and column of participants.csv
meaning: The groups that are compared. A quantity, such as age, is split at its median. A column of
  numbers counts as a quantity if it has more than 12 different values, or if it has at least three
  and more than half as many as there are people with a value.
columns:
  participant_id: The wearer
  study_column: The column of participants.csv, or timezone or camera; NULL for the whole cohort
  study_group: The participant's value, or their side of the median; NULL for a blank cell
*/
WITH own AS (
  SELECT participant_id, timezone, camera, attributes FROM participants
), cells AS (
  SELECT participant_id, study_column, nullif(try_element_at(attributes, study_column), '') AS cell
  FROM own CROSS JOIN (
    SELECT DISTINCT study_column FROM own LATERAL VIEW explode(map_keys(attributes)) AS study_column
  )
), numbers AS (
  -- A leading zero marks a code.
  SELECT *, CASE WHEN cell RLIKE '^-?(0|[1-9][0-9]*)([.,][0-9]+)?$'
    THEN try_cast(replace(cell, ',', '.') AS DOUBLE)
  END AS number
  FROM cells
), medians AS (
  SELECT study_column, median(number) AS middle, max(number) AS highest
  FROM numbers
  GROUP BY study_column
  HAVING bool_and(number IS NOT NULL OR cell IS NULL OR cell RLIKE '^([nN]/?[aA]|[nN][aA][nN]|[.]|-)$')
    -- If every comma is followed by three digits, it may separate thousands.
    AND coalesce(bool_or(
      if(contains(cell, ','), NOT cell RLIKE '^-?[1-9][0-9]?[0-9]?,[0-9][0-9][0-9]$', NULL)
    ), true)
    AND count(DISTINCT number) > greatest(2, least(12, count(number) / 2))
), cuts AS (
  SELECT study_column, max(number) AS cut, max_by(cell, struct(number, cell)) AS written
  FROM numbers JOIN medians USING (study_column)
  WHERE number <= middle AND number < highest
  GROUP BY study_column
)
SELECT participant_id, study_column,
  CASE
    WHEN cut IS NULL THEN cell
    WHEN number <= cut THEN written || ' or less'
    WHEN number > cut THEN 'over ' || written
  END AS study_group
FROM numbers LEFT JOIN cuts USING (study_column)
UNION ALL
SELECT participant_id, study_column, study_group
FROM own LATERAL VIEW stack(3,
  'timezone', timezone,
  'camera', nullif(camera, ''),
  string(NULL), string(NULL)
) AS study_column, study_group
