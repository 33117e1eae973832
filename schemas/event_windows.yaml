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
    meaning: Its first photo
  ended_at:
    type: timestamp
    meaning: Its last photo
  photo_ids:
    type: strings
    meaning: The photo of each step
  scene:
    type: floats
    sensitive: image
    meaning: Scene features, one step after another
  expressions:
    type: floats
    meaning: The faces' mean eight expression probabilities, one step after another; NaN with no face or when switched off
