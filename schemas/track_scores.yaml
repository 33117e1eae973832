grain: scored window of a track
key: [participant_id, window_id]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  day:
    type: date
    meaning: Local day, which starts at the participant's `day_starts_at`
  track_id:
    type: string
    meaning: The track
  window_id:
    type: string
    meaning: "The window, as in `track_windows`"
  started_at:
    type: timestamp
    meaning: When its first photo was taken
  ended_at:
    type: timestamp
    meaning: When its last photo was taken
  probability:
    type: double
    meaning: The probability that the person is interacting with the wearer
  is_interacting:
    type: boolean
    meaning: The model's decision
  model_version:
    type: int
    meaning: Registry version of the detection model
