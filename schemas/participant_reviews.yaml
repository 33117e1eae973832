grain: completed review by a participant of their own photos
key: [participant_id, finished_at]
columns:
  participant_id:
    type: string
    meaning: "The wearer: the name of their folder"
  finished_at:
    type: timestamp
    meaning: When they marked it as finished
  last_day:
    type: date
    meaning: The last day of the photos that they were shown
  n_photos:
    type: int
    meaning: The number of photos that they were shown
  n_excluded:
    type: int
    meaning: How many of those they had excluded
