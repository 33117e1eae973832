grain: period of observed time with no long gap or exclusion in it
key: [participant_id, started_at]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  started_at:
    type: timestamp
    meaning: When it started
  ended_at:
    type: timestamp
    meaning: When it ended
  utc_offset_minutes:
    type: int
    unit: minutes
    meaning: Add to a UTC time for the wearer's local time
  usable_minutes:
    type: double
    unit: minutes
    meaning: Its length, minus brief losses of the view, such as a hand over the lens
