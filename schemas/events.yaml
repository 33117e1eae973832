grain: run of consecutive photos with a similar scene
key: [participant_id, event_id]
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
  started_at:
    type: timestamp
    meaning: When its first photo was taken
  ended_at:
    type: timestamp
    meaning: When its last photo was taken
  n_photos:
    type: int
    meaning: The number of its usable photos
