grain: window of an event's time series that starts and ends on a tracked face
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
    meaning: The window
  started_at:
    type: timestamp
    meaning: When its first photo was taken
  ended_at:
    type: timestamp
    meaning: When its last photo was taken
  photo_ids:
    type: strings
    meaning: The photo of each time step
  scene:
    type: floats
    sensitive: image
    meaning: The scene features of all time steps, concatenated
  expressions:
    type: floats
    meaning: For each time step, the eight expression probabilities averaged over its faces, concatenated; NaN with no face or when expression analysis is off
