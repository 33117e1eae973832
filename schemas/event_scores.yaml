grain: scored window of an event
key: [participant_id, window_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  event_id:
    type: string
    meaning: The event
  window_id:
    type: string
    meaning: "The window; one that shows a face is in `event_windows`"
  started_at:
    type: timestamp
    meaning: When its first photo was taken
  ended_at:
    type: timestamp
    meaning: When its last photo was taken
  formal_probability:
    type: double
    meaning: The probability that an interaction here is formal. It counts as formal at 0.5 or more
  model_version:
    type: int
    meaning: Registry version of the category model
